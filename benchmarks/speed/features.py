"""Times every feature through the command, Python and the service. Run it when idle.

Each is timed on ten conversations and on a hundred, beside tagging them through the same interface.
"""

import argparse
import logging
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import httpx

import dialact
from benchmarks.shared.timing import Taken, running, scratch, show, timed, timed_command
from benchmarks.shared.workload import add_inputs, count_words, saved, workload
from dialact import Conversation

CLIENTS = 16
COMMANDS = {
    "tag": "tag {text} -o {work}/acts.jsonl",
    "tag --words": "tag {text} --words",
    "tag --links": "tag {text} --links --format csv",
    "tag to Excel": "tag {text} -o {work}/acts.xlsx",
    "tag to HTML": "tag {text} --format html",
    "tag a folder": "tag {work}/calls -o {work}/out",
    "tag --stream": "tag {text} --stream --format jsonl",
    "inspect": "inspect {text}",
    "summary": "summary {acts}",
    "summary --measures": "summary {acts} --measures",
    "summary --transitions": "summary {acts} --transitions",
    "summary --by": "summary {acts} --by arm",
    "find --unanswered": "find {acts} --unanswered",
    "report --by": "report {acts} --by arm -o {work}/report.html",
    "evaluate": "evaluate {acts} {acts}",
    "agreement": "agreement {acts} {acts}",
    "review, take in and export": "review {work}/calls --export {work}/export",
}

Timings = Iterator[tuple[str, Taken]]


def by_command(calls: list[Conversation], work: Path) -> Timings:
    (work / "calls").mkdir()
    for number, call in enumerate(calls):
        saved([call], work / "calls" / f"{number}.jsonl")
    paths = {"work": work, "text": saved(calls, work / "text.jsonl"), "acts": work / "acts.jsonl"}
    for name, command in COMMANDS.items():
        yield name, timed_command(*(word.format(**paths) for word in command.split()))


def by_python(calls: list[Conversation], work: Path) -> Timings:
    tagger, tagged = dialact.load(), list[Conversation]()

    def stream() -> None:
        for call in calls:
            live = tagger.stream()
            for turn in call:
                live.add(turn.speaker, turn.text)

    features: dict[str, Callable[[], object]] = {
        "pipe": lambda: tagged.extend(tagger.pipe(calls)),
        "read_all": lambda: list(dialact.read_all(work / "acts.jsonl")),
        "records": lambda: [list(call.records()) for call in tagged],
        "stream": stream,
        "link": lambda: list(map(dialact.link, tagged)),
        "summarise": lambda: dialact.summarise(tagged, "measures"),
        "compare": lambda: dialact.compare(tagged, "arm"),
        "find": lambda: dialact.find(tagged, unanswered=True),
        "write_report": lambda: dialact.write_report(tagged, work / "python.html"),
    }
    return ((name, timed(feature)) for name, feature in features.items())


def by_service(calls: list[Conversation], work: Path) -> Timings:
    with (
        running("serve", "--max-mb", 100) as address,
        httpx.Client(base_url=address, timeout=None, trust_env=False) as client,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):

        def turns(call: Conversation) -> None:
            body = {"turns": [{"speaker": turn.speaker, "text": turn.text} for turn in call]}
            client.post("/v1/tag", json=body).raise_for_status()

        def upload(route: str) -> None:
            file = {"file": ("text.jsonl", (work / "text.jsonl").read_bytes())}
            client.post(route, files=file).raise_for_status()

        yield f"/v1/tag, {CLIENTS} clients", timed(lambda: deque(clients.map(turns, calls)))
        yield "/v1/tag/file", timed(partial(upload, "/v1/tag/file"))
        yield "the page's upload", timed(partial(upload, "/page/open?tagset=general&keep=false"))


def sized(calls: list[Conversation], size: int) -> list[Conversation]:
    """So many of them, in two arms. Any that come round again have another id and another end."""
    found = []
    for number, call in enumerate(islice(cycle(calls), size)):
        turns = call.segments[: max(2, len(call) - number // len(calls))]
        own = (replace(turn, extra={"arm": "ab"[number % 2]}) for turn in turns)
        found.append(Conversation(f"call{number}", tuple(own)))
    return found


def run(calls: list[Conversation], usual: int, work: Path) -> None:
    sizes = [sized(calls, size) for size in (usual, 10 * usual)]
    print("Words: {:,} and {:,}\n".format(*map(count_words, sizes)))
    taken: dict[tuple[str, str], list[Taken]] = {}
    for some in sizes:
        (folder := work / "run").mkdir()
        for interface in (by_command, by_python, by_service):
            for name, own in interface(some, folder):
                taken.setdefault((interface.__name__[3:], name), []).append(own)
        shutil.rmtree(folder)
    tagging = {interface: own[1].seconds for (interface, _), own in reversed(taken.items())}
    show(
        ("Interface", "Feature", "Seconds", "Ten times as much", "Times tagging", "Peak MB"),
        (
            (
                *(interface, name, f"{small.seconds:.2f}", f"{large.seconds:.2f}"),
                f"{large.seconds / tagging[interface]:.2f}",
                f"{large.megabytes:.0f}" if large.megabytes else "",
            )
            for (interface, name), (small, large) in taken.items()
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_inputs(parser)
    parser.add_argument("--calls", type=int, default=10, help="the usual size")
    options = parser.parse_args()
    logging.getLogger("dialact").setLevel(logging.ERROR)
    with scratch() as work:
        run(workload(options.inputs), options.calls, work)
