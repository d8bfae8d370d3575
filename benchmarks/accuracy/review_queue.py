"""Accuracy against the number of segments checked, for both orders of the review queue.

python -m benchmarks.accuracy.review_queue DATA      # a folder of prepared splits

The labels of the training and validation rows stand in for a coder, who works through a real
workspace's queue. After each round a model is fitted to what is checked, and tags the rest again.
To keep this cheap, that model is only the first step of `dialact train`: a logistic regression on
the frozen encoder. Both orders start with the same random round, since no model knows the tags.
"""

import argparse
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import torch
from torch import Tensor

import dialact
from benchmarks.shared.timing import show
from dialact import Conversation
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import GRAPH
from dialact.formats import jsonl
from dialact.formats.tree import WORKSPACE
from dialact.review.desk import sign_in
from dialact.review.edits import Edit
from dialact.review.intake import Choices, retag, update
from dialact.review.schema import create
from dialact.review.spans import Span
from dialact.review.store import Store
from dialact.runtime.models import load_model
from dialact.runtime.predict import ACTS, pool
from dialact.text.coding import given_pieces
from dialact.training.joint.probe import fit_probe
from dialact.training.joint.unfused import unfuse

ROUNDS = 25, 50, 100, 150, 200, 300, 400
ORDERS = {"random": "Random", "confidence": "Least confident"}


@torch.no_grad()
def states_of(conversations: list[Conversation], folder: Path) -> Tensor:
    """Each row's encoder states in context, pooled as a head's scores are."""
    model = unfuse((folder / GRAPH).read_bytes(), on_cpu=True).eval()

    def network(*inputs):
        states = model.head_input(model.states(*map(torch.from_numpy, inputs), None))
        return torch.cat([model.head(states)[..., :ACTS], states], dim=-1).numpy()

    first, *_ = load_model(folder).values()
    predictor = replace(first, network=network, names=dict.fromkeys(range(model.head.in_features)))
    rows = []
    for conversation in conversations:
        pieces = given_pieces(conversation)
        tokens = predictor.featuriser(conversation.words, [piece.stop for piece in pieces])
        rows.append(torch.from_numpy(pool(predictor.scores(tokens), pieces)))
    return torch.cat(rows)


@dataclass
class Fitted:
    """Stands where a workspace expects a model."""

    key: str
    guesses: dict[tuple[str, int], tuple[str, float]]

    def __call__(self, conversation: Conversation) -> list[Span]:
        return [
            Span(start, stop, segment.speaker, *self.guesses[conversation.id, start])
            for segment, (start, stop, *_) in zip(
                conversation, given_pieces(conversation), strict=True
            )
        ]


class Simulation:
    def __init__(self, data: Path, model: str) -> None:
        self.project = [c for s in ("train", "val") for c in dialact.read_all(data / f"{s}.jsonl")]
        sides = self.project, list(dialact.read_all(data / "test.jsonl"))
        self.tags = sorted({s.act for side in sides for c in side for s in c})
        self.states, self.test_states = (states_of(side, find_model(model)) for side in sides)
        self.acts, self.test_acts = (
            torch.tensor([self.tags.index(s.act) for c in side for s in c]) for side in sides
        )

    def run(self, order: str, seed: int, folder: Path) -> Iterator[tuple[float, float]]:
        """After each round, the percentage of right acts in the test set and in the project."""
        project = [replace(c, id=f"{seed} {c.id}") for c in self.project]  # ids seed the order
        places = [(c.id, piece.start) for c in project for piece in given_pieces(c)]
        rows, checked = {place: row for row, place in enumerate(places)}, []
        with self._workspace(project, folder) as store:
            desk = sign_in(store, "coder")
            for size in ROUNDS:
                while len(checked) < size:
                    [(id, at)] = desk.queue("random" if size == ROUNDS[0] else order, 1)
                    checked.append(row := rows[store.name(id), at])
                    answer = Edit("act", at, self.tags[self.acts[row]])
                    desk.edit(id, store.revision(id, desk.layer), answer)
                nothing = torch.zeros(size, len(self.tags))
                weights, biases = fit_probe(self.states[checked], nothing, self.acts[checked], 1)
                sure, best = (self.states @ weights.T + biases).softmax(dim=1).max(dim=1)
                guesses = zip((self.tags[i] for i in best), sure.tolist(), strict=True)
                retag(store, Fitted(str(size), dict(zip(places, guesses, strict=True))))
                held = [span.act for c in desk.progress() for span in desk.spans(c["id"])]
                found = (self.test_states @ weights.T + biases).argmax(dim=1)
                yield (
                    100 * (found == self.test_acts).double().mean().item(),
                    100 * mean(a == self.tags[i] for a, i in zip(held, self.acts, strict=True)),
                )

    def _workspace(self, project: list[Conversation], folder: Path) -> Store:
        """Its rows all have the same act, as if from a model that knows nothing."""
        (codebook := folder / "codebook.csv").write_text("\n".join(["tag", *self.tags]))
        blank = {"act": self.tags[0], "confidence": 0.0}
        with (folder / "talk.jsonl").open("w", encoding="utf-8") as stream:
            stream.writelines(jsonl.line_of(r | blank) for c in project for r in c.records())
        create(folder / WORKSPACE)
        store = Store(folder / WORKSPACE)
        store.run("PRAGMA synchronous = OFF")
        update(store, ["talk.jsonl"], Choices(codebook=codebook))
        return store


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="swda")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    torch.set_num_threads(1)

    logging.getLogger("dialact").setLevel("ERROR")  # that the base model does not know the tags
    simulation = Simulation(options.data, options.model)
    runs = {order: [] for order in ORDERS}
    for order, own in runs.items():
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                own.append(list(simulation.run(order, seed, Path(folder))))
    print(f"{len(simulation.acts):,} segments to check, {len(simulation.test_acts):,} to test on\n")
    titles = [f"{what}: {name.lower()}" for what in ("Test", "Project") for name in ORDERS.values()]
    rows = []
    for number, size in enumerate(ROUNDS):
        cells = ([run[number][side] for run in own] for side in (0, 1) for own in runs.values())
        rows.append((size, *(f"{mean(c):.1f} ± {stdev(c):.1f}" for c in cells)))
    show(("Checked", *titles), rows)


if __name__ == "__main__":
    main()
