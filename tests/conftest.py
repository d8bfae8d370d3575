import gc
import io
import json
import os
import shutil
import sys
import threading
import uuid
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import dialact
from dialact.cli.main import main

ROOT = Path(__file__).parents[1]
SLOW_FOLDERS = {"audio", "batch", "study", "training"}

# Tiny models gain nothing from threads, which on a busy machine slow them a hundredfold.
os.environ["OMP_NUM_THREADS"] = "1"
# Or torch.compile would first build a trial program for each instruction set.
os.environ["TORCHINDUCTOR_VEC_ISA_OK"] = "1"
# With torch loaded, collecting garbage after every 700 objects takes up to a sixth of the time.
gc.set_threshold(100_000)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked slow")


def pytest_collection_modifyitems(config, items):
    """Slow files go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)
    for item in items:
        if item.path.parent.name in SLOW_FOLDERS or {"browser", "shared"} & {*item.fixturenames}:
            item.add_marker("slow")
    if config.getoption("--quick"):
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_ignore_collect(collection_path, config):
    """Importing torch for them would take a quarter of a quick run."""
    return (config.getoption("--quick") and collection_path.name in SLOW_FOLDERS) or None


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    def assert_refused(self, *phrases):
        """One message with these phrases ends the run, and nothing is printed as a result."""
        assert (self.status, self.out) == (1, "")
        [message] = [line for line in self.err.splitlines() if line.startswith("dialact: ")]
        assert self.err.endswith(message + "\n")
        for phrase in phrases:
            assert phrase in message


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path_factory):
    """A folder that does not exist yet, as for a new user."""
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid.uuid4().hex
    monkeypatch.setenv("DIALACT_CACHE", str(folder))


@pytest.fixture
def site(tmp_path_factory, monkeypatch):
    """A folder, and the address on this machine at which its files can be downloaded."""
    folder = tmp_path_factory.mktemp("site")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        capsys.readouterr()
        return Result(main([str(argument) for argument in arguments]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def shared():
    folder = Path(os.environ.get("DIALACT_TEST_DATA", ROOT.parent / "shared"))
    if not (folder / "corpora").is_dir():
        pytest.skip("needs the published corpora and reference files: see docs/development.md")
    return folder.resolve()


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "call.csv"


@pytest.fixture(scope="session")
def tiny_model():
    return ROOT / "tests" / "stored" / "model-v1"


@pytest.fixture(scope="session")
def tagger():
    return dialact.load()


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium or google-chrome on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab with empty storage. An error in a script fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes under a name, and reads the one conversation in it."""

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return dialact.read(tmp_path / name, **options)

    return read
