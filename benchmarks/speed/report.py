"""Times writing and opening the report of many made-up, labelled calls. Run it when idle."""

import argparse
import json
import random
import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.shared.timing import scratch, timed_command
from dialact.core.tagsets import get_tagset

_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def write_calls(folder: Path, calls: int, segments: int) -> int:
    """A file for each call. Returns their number of words."""
    chance, tags, words = random.Random(0), get_tagset("general").tags, 0
    weights = [12 if tag.tag == "statement" else 1 for tag in tags]
    for call in range(calls):
        clock, lines = 0.0, []
        for tag in chance.choices(tags, weights, k=segments):
            text = " ".join([tag.example] * (3 if tag.tag == "statement" else 1))
            start, clock = clock + 0.25, clock + 0.25 + len(text.split()) / 4
            words += len(text.split())
            record = {
                "speaker": chance.choice(("Agent", "Customer")),
                "text": text,
                "act": tag.tag,
                "act_name": tag.name,
                "confidence": round(chance.random(), 4),
                "start": start,
                "end": clock,
                "act_group": tag.group,
                "team": ("north", "south")[call % 2],
            }
            lines.append(json.dumps(record) + "\n")
        (folder / f"call{call:04}.jsonl").write_text("".join(lines))
    return words


def run(calls: int, segments: int, work: Path) -> None:
    (folder := work / "acts").mkdir()
    words, report = write_calls(folder, calls, segments), work / "report.html"
    print(f"{calls:,} conversations of {segments} segments, {words:,} words in all")
    written = timed_command("report", folder, "--by", "team", "-o", report)
    print(f"Written in {written.seconds:.1f} s: {report.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        page = playwright.chromium.launch(executable_path=path).new_page()
        started = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("#comparison .dot")
        page.evaluate(_PAINTED)
        print(f"The overview opens in {time.perf_counter() - started:.2f} s")
        started = time.perf_counter()
        page.click("#conversations a")
        page.wait_for_selector("#segments li")
        page.evaluate(_PAINTED)
        print(f"A link into a transcript takes {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--segments", type=int, default=200, help="about ten minutes of talk")
    options = parser.parse_args()
    with scratch() as folder:
        run(options.calls, options.segments, folder)
