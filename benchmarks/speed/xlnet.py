"""Times the whole `dialact tag` command beside Żelasko et al.'s architectures. Run it when idle."""

import argparse
import os
import statistics
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.shared.timing import Taken, scratch, show, timed, timed_command
from benchmarks.shared.workload import add_inputs, count_words, saved, workload
from dialact import Conversation
from dialact.bundle.bundled import BUNDLED, bundled_folder

EXAMPLE = Path(__file__).parents[2] / "examples" / "call.csv"
TAGS = 43


def time_tagging(path: Path, threads: int, model: str = "swda") -> Taken:
    return timed_command("tag", path, "--format=jsonl", f"--threads={threads}", "--model", model)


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
        return timed(lambda: deque(map(run, inputs))).seconds

    times = {"XLNet with memory": seconds(run_xlnet)}
    return times | {"Longformer": seconds(run_longformer)} if longformer else times


def compare_bundled(options: argparse.Namespace, work: Path) -> None:
    """The models take turns, so that a change in the machine's speed falls on both."""
    path = saved(calls := workload(options.inputs), work / "in.jsonl")
    rounds = [
        {name: time_tagging(path, options.threads, name).seconds for name in BUNDLED}
        for _ in range(3)
    ]
    best, words = {name: min(own[name] for own in rounds) for name in BUNDLED}, count_words(calls)
    for name, seconds in best.items():
        ratio = best["swda"] / seconds
        print(f"{name}: {words / seconds:,.0f} words a second, {ratio:.2f} times swda's")


def run(options: argparse.Namespace, work: Path) -> None:
    calls = workload(options.inputs)
    threads, rows = options.threads, dict[str, tuple[int, Taken]]()
    start_up = statistics.median(time_tagging(EXAMPLE, threads).seconds for _ in range(5))
    for name, copies in (("dialact tag", 1), ("dialact tag, ten times the input", 10)):
        many = (replace(c, id=f"{c.id}/{i}") for i in range(copies) for c in calls)
        taken = time_tagging(saved(many, work / "in.jsonl"), threads)
        rows[name] = copies * count_words(calls), taken
    sample: list[Conversation] = []
    for call in calls:
        if count_words(sample) < options.baseline_words:
            sample.append(call)
    for name, seconds in time_baselines(sample, threads).items():
        rows[name] = count_words(sample), Taken(seconds)

    rates = {name: words / taken.seconds for name, (words, taken) in rows.items()}
    show(
        ("System", "Words", "Seconds", "Words a second", "Times XLNet", "Peak MB"),
        (
            (
                *(name, f"{words:,}", f"{taken.seconds:.1f}", f"{rates[name]:,.0f}"),
                f"{rates[name] / rates['XLNet with memory']:.1f}",
                f"{taken.megabytes:.0f}" if taken.megabytes else "",
            )
            for name, (words, taken) in rows.items()
        ),
    )
    print(f"The six-turn example takes {start_up:.2f} s (median of five). Threads: {threads}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add_inputs(parser)
    add("--threads", type=int, default=min(os.cpu_count() or 1, 8), help="for every system")
    add("--baseline-words", type=int, default=10_000, help="time the baselines on this many words")
    add("--bundled", action="store_true", help="only time the bundled models beside each other")
    parsed = parser.parse_args()
    with scratch() as work:
        (compare_bundled if parsed.bundled else run)(parsed, work)
