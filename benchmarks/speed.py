"""Times the whole `dialact tag` command beside Żelasko et al.'s architectures. Run it when idle."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from workload import count_words, workload

from dialact import Conversation
from dialact.bundle.bundled import BUNDLED, bundled_folder
from dialact.formats import jsonl

EXAMPLE = Path(__file__).parents[1] / "examples" / "call.csv"
TAGS = 43


def time_command(
    path: Path, output: Path, threads: int, model: str = "swda"
) -> tuple[float, float]:
    """Seconds from start-up to exit, and the peak resident memory in MB."""
    command = [sys.executable, "-m", "dialact", "tag", path, "-o", output, f"--threads={threads}"]
    command += "--model", model
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit("dialact tag failed")
    return time.perf_counter() - start, usage.ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    ) / 1e6


def time_baselines(
    calls: Sequence[Conversation], threads: int, longformer: bool = True
) -> dict[str, float]:
    """Seconds for each network's forward passes alone, with random weights, in float32."""
    import torch
    import transformers
    from tokenizers import Tokenizer

    torch.set_num_threads(threads)
    transformers.logging.set_verbosity_error()
    # BERT's subwords stand in for each model's own: only their number matters. One is TURN.
    tokenizer = Tokenizer.from_file(str(bundled_folder("swda") / "tokenizer.json"))
    inputs = [
        torch.tensor([[i for t in call for i in tokenizer.encode(t.text).ids[1:]]])
        for call in calls
    ]
    xlnet = transformers.XLNetForTokenClassification(
        transformers.XLNetConfig(
            d_model=768, n_layer=12, n_head=12, d_inner=3072, mem_len=512, num_labels=TAGS
        )
    ).eval()
    long = transformers.LongformerForTokenClassification(
        transformers.LongformerConfig(
            attention_window=512, max_position_embeddings=4098, num_labels=TAGS
        )
    ).eval()

    def run_xlnet(ids: torch.Tensor) -> None:
        memory = None
        for window in ids.split(512, dim=1):
            memory = xlnet(window, mems=memory, use_mems=True).mems

    def run_longformer(ids: torch.Tensor) -> None:
        for window in ids.split(4096, dim=1):
            long(window)

    @torch.inference_mode()
    def seconds(run: Callable[[torch.Tensor], None]) -> float:
        run(inputs[0][:, :512])
        start = time.perf_counter()
        for ids in inputs:
            run(ids)
        return time.perf_counter() - start

    times = {"XLNet with memory": seconds(run_xlnet)}
    return times | {"Longformer": seconds(run_longformer)} if longformer else times


def compare_bundled(options: argparse.Namespace, work: Path) -> None:
    """The models take turns, so that a change in the machine's speed falls on both."""
    calls, path = workload(options.inputs), work / "in.jsonl"
    with path.open("w", encoding="utf-8") as stream:
        jsonl.write(calls, stream)
    rounds = [
        {name: time_command(path, work / "out.jsonl", options.threads, name)[0] for name in BUNDLED}
        for _ in range(3)
    ]
    best, words = {name: min(own[name] for own in rounds) for name in BUNDLED}, count_words(calls)
    for name, seconds in best.items():
        ratio = best["swda"] / seconds
        print(f"{name}: {words / seconds:,.0f} words a second, {ratio:.2f} times swda's")


def run(options: argparse.Namespace, work: Path) -> None:
    calls = workload(options.inputs)
    output, threads = work / "out.jsonl", options.threads
    rows: dict[str, tuple[int, float, float | None]] = {}
    # The command goes first: a child's peak memory would include torch, were it loaded here.
    start_up = statistics.median(time_command(EXAMPLE, output, threads)[0] for _ in range(5))
    for name, copies in (("dialact tag", 1), ("dialact tag, ten times the input", 10)):
        with (path := work / "in.jsonl").open("w", encoding="utf-8") as stream:
            jsonl.write(
                (replace(c, id=f"{c.id}/{i}") for i in range(copies) for c in calls), stream
            )
        rows[name] = copies * count_words(calls), *time_command(path, output, threads)
    sample: list[Conversation] = []
    for call in calls:
        if count_words(sample) < options.baseline_words:
            sample.append(call)
    for name, seconds in time_baselines(sample, threads).items():
        rows[name] = count_words(sample), seconds, None

    xlnet = rows["XLNet with memory"]
    print("| System | Words | Seconds | Words a second | Times XLNet | Peak MB |")
    print("| --- " * 6 + "|")
    for name, (words, seconds, memory) in rows.items():
        rate, peak = words / seconds, f"{memory:.0f}" if memory else ""
        ratio = rate * xlnet[1] / xlnet[0]
        print(f"| {name} | {words:,} | {seconds:.1f} | {rate:,.0f} | {ratio:.1f} | {peak} |")
    (_, once, _), (_, tenfold, _), *_ = rows.values()
    print(f"\nTen times the input takes {tenfold / once:.1f} times as long.")
    print(f"The six-turn example takes {start_up:.2f} s (median of five). Threads: {threads}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("inputs", nargs="*", type=Path, help="transcripts; default: 150,000 made-up words")
    add("--threads", type=int, default=min(os.cpu_count() or 1, 8), help="for every system")
    add("--baseline-words", type=int, default=10_000, help="time the baselines on this many words")
    add("--bundled", action="store_true", help="only time the bundled models beside each other")
    parsed = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (compare_bundled if parsed.bundled else run)(parsed, Path(scratch))
