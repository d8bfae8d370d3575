"""Small workspaces, and `dialact review` as a process of its own."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

from processes import start, until

from dialact.formats.tree import WORKSPACE
from dialact.review.edits import Edit
from dialact.review.intake import Choices, update
from dialact.review.schema import create
from dialact.review.settling import listing
from dialact.review.store import Store

TINY = Path(__file__).parent / "stored" / "model-v1"
TEA = [
    ("Ann", "Do you like tea?", "qy", 0.95),
    ("Bo", "I think", "sd", 0.6),
    ("Ann", "Uh-huh.", "b", 0.4),
    ("Bo", "I do. Do you?", "sd", 0.7),
    ("Bo", "Tell me.", "ad", 0.8),
]
RAIN = [("Cy", "It rains.", "sd", 0.5), ("Di", "Yes.", "aa", 0.3)]


def write_records(path, rows, **fields):
    """Rows of speaker, text, and perhaps act, confidence and checked."""
    keys = "speaker", "text", "act", "confidence", "checked"
    records = (dict(zip(keys, row, strict=False)) | fields for row in rows)
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return Path(path)


def read_records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def study(folder):
    """Two transcripts that are tagged already. Rain is conversation 1, and tea is 2."""
    write_records(Path(folder, "rain.jsonl"), RAIN)
    write_records(Path(folder, "tea.jsonl"), TEA)
    return Path(folder)


def opened(folder, **choices):
    if not (path := Path(folder, WORKSPACE)).exists():
        create(path)
    store = Store(path)
    update(store, sorted(p.name for p in Path(folder).iterdir() if p != path), Choices(**choices))
    return store


def edit(desk, conversation, kind, at, value=""):
    revision = desk.store.revision(conversation, desk.layer)
    return desk.edit(conversation, revision, Edit(kind, at, value))


def take(desk, coder):
    """Settle the first disagreement with this coder's version."""
    dispute = listing(desk.store, 1)["disputes"][0]
    [theirs] = (own["revision"] for own in dispute["versions"] if own["coder"] == coder)
    words = range(dispute["start"], dispute["stop"])
    desk.settling().take(dispute["conversation"], dispute["revision"], words, coder, theirs)


def exported(cli, *flags, name="tea"):
    result = cli("review", "study", "--export", "out", "--format", "jsonl", *flags)
    assert result.status == 0, result.err
    return read_records(f"out/{name}.jsonl")


@contextmanager
def review(folder, *flags, port=0):
    """The running command's process, with its page's `url` and `port`."""
    log = Path(folder).with_name("review.log")
    with log.open("w") as stream:
        process = start("review", folder, "--port", port, *flags, stdout=stream, stderr=stream)
    try:
        until(lambda: "Serving on" in log.read_text() or process.poll() is not None)
        found = re.search(r"Serving on (http://127\.0\.0\.1:(\d+)/\?token=\S+)", log.read_text())
        assert found, log.read_text()
        process.url, process.port = found.groups()
        yield process
    finally:
        process.kill()
        process.wait()


def press(page, *keys):
    """Press keys in the editing view, each once the one before has been dealt with."""
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("#desk:not([aria-busy=true])")


def current(page):
    return page.locator("#desk-rows [aria-current] .text")


def shown(page, part="does"):
    page.wait_for_selector("#desk:not([aria-busy=true]) #desk-rows li")
    return page.locator(f"#desk-rows .{part}").all_inner_texts()
