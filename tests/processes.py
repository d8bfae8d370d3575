"""The command as a process of its own, for tests that signal it or talk to it."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


def start(*arguments, **options):
    return subprocess.Popen([sys.executable, "-m", "dialact", *map(str, arguments)], **options)


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return result


@contextmanager
def service(folder, *flags):
    """A client of a running service, with the service's `process` and the path of its `log`."""
    log = folder / "service.log"
    with log.open("w") as stream:
        process = start("serve", "--port", 0, *flags, stdout=stream, stderr=stream)
    try:
        until(lambda: "Serving on" in log.read_text() or process.poll() is not None)
        url = re.search(r"Serving on (http://127\.0\.0\.1:\d+)", log.read_text())
        assert url, log.read_text()
        with httpx.Client(base_url=url[1], timeout=120, trust_env=False) as client:
            client.process, client.log = process, log
            yield client
    finally:
        process.kill()
        process.wait()


def without_extras(*arguments):
    """The command's output, where importing a library of an extra fails."""
    script = (
        "import sys; sys.modules.update(dict.fromkeys(sys.argv[1].split()));"
        "from dialact.cli.main import main; sys.exit(main(sys.argv[2:]))"
    )
    barred = "torch transformers onnx safetensors scipy pandas matplotlib tensorflow"
    command = [sys.executable, "-c", script, barred, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout if done.returncode == 0 else done.stderr
