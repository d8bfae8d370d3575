"""How soon an edit shows in a long transcript, and how soon a large workspace opens.

python -m benchmarks.speed.editing [edits]

It drives `chromium` against the real commands, with made-up transcripts that have acts already.
"""

import json
import random
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.shared.timing import running, scratch, show
from dialact.core.tagsets import get_tagset

LONG, MANY, WORDS_EACH = 50_000, 1_000, 1_000
STEPS = [
    ("set an act", ["ArrowDown", "Shift+Enter"]),
    ("undo", ["Control+z"]),
    ("cut", ["ArrowRight", "Enter"]),
    ("undo", ["Control+z"]),
    ("accept and show the next", ["Enter"]),
]
# From the key's own time stamp to the first frame after the edit is saved and all is drawn.
WATCH = """() => addEventListener("keydown", (event) => {
    const desk = document.getElementById("desk");
    window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
        if (desk.ariaBusy === "true") return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
    }).observe(desk, { attributeFilter: ["aria-busy"] }));
}, true)"""


def write_transcript(path: Path, words: int) -> Path:
    chance = random.Random(path.name)
    tags = [tag for tag in get_tagset("swda").tags if " " in tag.example]
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as stream:
        said = 0
        while said < words:
            tag = chance.choice(tags)
            start, said = said, said + len(tag.example.split())
            record = {"speaker": chance.choice("AB"), "text": tag.example, "act": tag.tag}
            record |= {"confidence": round(chance.random(), 4), "start": start, "end": said}
            stream.write(json.dumps(record) + "\n")
    return path


def time_edits(page: Page, where: str) -> None:
    page.wait_for_selector("#desk-rows li")
    page.evaluate(WATCH)
    times = {name: [] for name, _ in STEPS}
    for _ in range(15):
        for name, keys in STEPS:
            for key in keys:
                page.keyboard.press(key)
            times[name].append(page.evaluate("window.shown"))
            assert page.inner_text("#desk-saved") == "Saved"
    rows = ((name, f"{median(own):.0f}", f"{max(own):.0f}") for name, own in times.items())
    show((where, "Median ms", "Slowest ms"), rows)


def time_opening(page: Page, folder: Path) -> None:
    started = time.perf_counter()
    with running("review", folder, "--coder", "Ann") as url:
        listening = time.perf_counter()
        page.goto(url)
        page.wait_for_selector(f"#transcripts tr:nth-child({MANY})")
        done = time.perf_counter()
        print(
            f"{MANY:,} transcripts of {WORDS_EACH:,} words: listed {done - started:.2f} s after "
            f"the command's start, of which the page took {done - listening:.2f} s"
        )
        page.click("#queue-confidence")
        time_edits(page, f"review, {MANY:,} transcripts")


def main() -> None:
    """With the argument `edits`, it leaves out the large workspace."""
    with scratch() as work, sync_playwright() as playwright:
        browser = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=browser).new_page()
        long = write_transcript(work / "long/talk.jsonl", LONG)
        with running("review", long.parent, "--coder", "Ann") as url:
            page.goto(url)
            page.click("#queue-confidence")
            time_edits(page, f"review, {LONG:,} words")
        with running("serve") as url:
            page.goto(url)
            page.set_input_files("#file", long)
            time_edits(page, f"serve, {LONG:,} words")
        if sys.argv[1:] == ["edits"]:
            return
        for number in range(MANY):
            write_transcript(work / "many" / f"{number}.jsonl", WORDS_EACH)
        started = time.perf_counter()
        with running("review", work / "many"):
            print(f"Taking them in, once: {time.perf_counter() - started:.0f} s")
        time_opening(page, work / "many")


if __name__ == "__main__":
    main()
