"""The scorer with its data: what the loop trains, and its export."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from dialact.analysis.roles import QUESTIONS
from dialact.analysis.scorer.passages import WINDOW, Passage, passages
from dialact.analysis.scorer.relations import OTHERS, REACH
from dialact.analysis.scorer.scores import (
    ABOUT,
    NEEDS_NONE,
    PAIRS,
    RESPONSES,
    UNANSWERED,
    VECTOR,
    WHEN,
    About,
)
from dialact.bundle.manifest import GRAPH, TOKENIZER
from dialact.text.normalise import Style
from dialact.text.tokens import Featuriser, Floats, Ints
from dialact.training.devices import autocast, best_device
from dialact.training.export import export_joint_graph
from dialact.training.joint.int8 import check_int8, int8_states
from dialact.training.joint.packing import fill_rows, pack
from dialact.training.links.model import LinkModel, LinkSettings
from dialact.training.links.targets import Outcome, Taught
from dialact.training.loop import Scores as Losses
from dialact.training.traced import exported

_UNKNOWN = -1
_WEIGHTS = {"outcome": 1.0, "stance": 0.7, "follow-up": 1.0, "when": 0.3}
_TOKENS_A_LOSS = 40  # a batch's summed loss is divided by its size, so that each mark counts alike


class Example(NamedTuple):
    """A passage, and what is right for its acts and tokens."""

    passage: Passage
    allowed: np.ndarray  # [acts, outcomes]; all, where nothing is known
    stances: Ints  # [acts, reach]
    follow_ups: Floats
    when: Floats


class LinkJob:
    def __init__(
        self,
        train: Mapping[str, Sequence[Taught]],
        val: Mapping[str, Sequence[Taught]],
        settings: LinkSettings,
    ) -> None:
        self.train, self.val, self.settings = train, val, settings
        self.device = best_device()
        words = Counter(
            w.text for own in train.values() for one in own for act in one.acts for w in act.said
        )
        torch.manual_seed(settings.seed)
        self.model = model = LinkModel(settings, words, self.device.type == "cpu")
        styles = Style(), Style(cased=False, marks="")
        self._spells = [Featuriser(model.tokenizer, model.vocabulary, s).spell for s in styles]
        if settings.matmul_precision == "int8":
            check_int8(model.reader, self.device)
        model.to(self.device)

    def prepare(self, fresh: bool) -> None:
        pass

    def batches(self, epoch: int) -> list[list[Example]]:
        chance, examples = random.Random(f"{self.settings.seed} {epoch}"), list[Example]()
        for name, conversations in self.train.items():
            times = (self.settings.mix or {}).get(name, 1) * len(conversations)
            for at in range(round(times * epoch), round(times * (epoch + 1))):
                examples += self._varied(own := conversations[at % len(conversations)], chance)
                if chance.random() < self.settings.cropped and (short := own.cropped(chance)):
                    examples += self._varied(short, chance)
        chance.shuffle(examples)
        return self._batched(examples, chance)

    def _batched(self, examples: list[Example], chance: random.Random) -> list[list[Example]]:
        rows, size = fill_rows(examples, lambda e: len(e.passage.ids), WINDOW), self.settings.batch
        chance.shuffle(rows)
        return [[e for row in rows[i : i + size] for e in row] for i in range(0, len(rows), size)]

    def _varied(self, own: Taught, chance: random.Random) -> Iterator[Example]:
        settings = self.settings
        if own.acts[0].start is None:
            own = own.spliced(settings.spliced, chance)
        elif chance.random() < settings.untimed:
            own = own.untimed()
        if chance.random() < settings.groups_alone:
            own = own.by_groups()
        lower, reads = chance.random() < settings.lower, chance.random() >= settings.unread
        return self._examples(own, lower, reads, chance.randrange(WINDOW // 3))

    def _examples(
        self, own: Taught, lower: bool = False, reads: bool = True, lead: int = 0
    ) -> Iterator[Example]:
        for passage in passages(own.acts, self._spells[lower], self.model.vocabulary, reads, lead):
            example = _example(own, passage, reads)
            if not example.allowed.all() or (example.follow_ups != _UNKNOWN).any():
                yield example

    def loss(self, batch: list[Example]) -> Tensor:
        losses = self._losses(batch)
        total = torch.stack([weight * losses[name].sum() for name, weight in _WEIGHTS.items()])
        return total.sum() * _TOKENS_A_LOSS / (self.settings.batch * WINDOW)

    def _outputs(self, batch: Sequence[Passage]) -> tuple[Tensor, ...]:
        """Each passage's tokens' odds of saying when, and then those of `Pairs` for all acts."""
        reader, packed = self.model.reader, pack(batch, WINDOW, self.device)
        full = packed.ids.shape == (self.settings.batch, WINDOW)
        if self.settings.matmul_precision == "int8" and full and reader.training:
            embedded = reader.embed(packed.ids, packed.features)
            states = int8_states(reader.encoder, embedded, packed)[-1]
        else:
            with autocast(self.device):
                states = reader.states(packed.ids, packed.features, packed)
        columns = packed.apart(reader.score(states.float()))
        return columns[:, :, WHEN], *self.model.pairs(*_pairs(batch, columns[:, :, VECTOR:]))

    def _losses(self, batch: list[Example]) -> dict[str, Tensor]:
        """One for each thing that is known."""
        whens, outcomes, stances, follow_ups = self._outputs([e.passage for e in batch])
        allowed, stance, follow_up, when = (
            torch.as_tensor(np.concatenate(own), device=self.device)
            for own in list(zip(*batch, strict=True))[1:]
        )
        asked, said = ~allowed.all(dim=1), stance != _UNKNOWN
        marked = outcomes.masked_fill(~allowed, -torch.inf).logsumexp(dim=1)
        return {
            "outcome": -marked[asked],
            "stance": functional.cross_entropy(
                stances[said], stance[said].long(), reduction="none"
            ),
            "follow-up": _binary(follow_ups, follow_up),
            "when": _binary(whens.flatten(), when),
        }

    def validate(self) -> Losses:
        scores = {}
        for name, conversations in self.val.items():
            examples = [example for own in conversations for example in self._examples(own)]
            found = list(map(self._losses, self._batched(examples, random.Random(0))))
            means = {key: torch.cat([own[key] for own in found]).mean().item() for key in _WEIGHTS}
            scores[name] = means | {"loss": means["outcome"]}
        return scores

    def describe(self, scores: Losses) -> str:
        losses = (
            f"{name} {' / '.join(f'{own[key]:.3f}' for key in _WEIGHTS)}"
            for name, own in scores.items()
        )
        return f"loss for {' / '.join(_WEIGHTS)}: {', '.join(losses)}"

    def export(self, folder: Path) -> None:
        model, settings = self.model.cpu().eval(), self.settings
        examples = [e for own in self.val.values() for one in own[:3] for e in self._examples(one)]
        found = [example.passage for example in examples[:: max(1, len(examples) // 16)]]
        samples = [{"ids": own.ids[None], "features": own.features[None]} for own in found]
        graph = export_joint_graph(model.reader, WINDOW, samples, settings.quantise)
        (folder / GRAPH).write_bytes(graph)
        vectors = torch.zeros(len(found), WINDOW, model.reader.head.out_features - VECTOR)
        inputs = (tensor.numpy() for tensor in _pairs(found, vectors))
        sample = dict(zip(("own", "later", "relations"), inputs, strict=True))
        pairs = exported(model.pairs, sample, [0], ("outcomes", "stances", "follow_ups"))
        (folder / PAIRS).write_bytes(pairs.SerializeToString())
        (folder / TOKENIZER).write_text(model.tokenizer.to_str(), "utf-8")
        about = About(model.vocabulary, settings.response, settings.unanswered, settings.follow_up)
        (folder / ABOUT).write_bytes(msgspec.json.encode(about) + b"\n")


def _pairs(batch: Sequence[Passage], vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The inputs of `Pairs`, from each passage's [tokens, width]."""
    most = max(len(passage.edges) for passage in batch)
    shares, own, later = np.zeros((len(batch), most, WINDOW), np.float32), [], []
    for number, passage in enumerate(batch):
        for act, (start, stop) in enumerate(pairwise(passage.edges.tolist())):
            shares[number, act, start:stop] = 1 / (stop - start)
        own.append(np.arange(len(passage.acts)) + number * most)
        later.append(passage.later + number * most)
    relations = [passage.relations for passage in batch]
    parts = shares, np.concatenate(own), np.concatenate(later), np.concatenate(relations)
    weights, acts, others, rows = (torch.as_tensor(p, device=vectors.device) for p in parts)
    means = (weights @ vectors).flatten(0, 1)
    return functional.embedding(acts, means), functional.embedding(others, means), rows


def _binary(logits: Tensor, wanted: Tensor) -> Tensor:
    known = wanted != _UNKNOWN
    return functional.binary_cross_entropy_with_logits(
        logits[known], wanted[known], reduction="none"
    )


def _example(own: Taught, passage: Passage, reads: bool) -> Example:
    size = len(passage.acts)
    allowed, stances = np.ones((size, RESPONSES + REACH), bool), np.full((size, REACH), _UNKNOWN)
    follow_ups, when = (np.full(n, _UNKNOWN, np.float32) for n in (size, WINDOW))
    for row, at in enumerate(passage.acts):
        index = own.acts[at].index
        if outcome := own.outcomes.get(index):
            later = [own.acts[passage.acts.start + k].index for k in passage.later[row].tolist()]
            others = passage.relations[row, :, 0] == OTHERS
            allowed[row] = _allowed(outcome, later, others, reads)
            if outcome.stance is not None and own.acts[at].role not in QUESTIONS:
                stances[row, allowed[row, RESPONSES:]] = outcome.stance
        if reads:
            follow_ups[row] = own.follow_ups.get(index, _UNKNOWN)
        if reads and (words := own.when.get(index)) is not None:
            tokens = slice(passage.edges[row] + 1, passage.edges[row + 1])
            when[tokens] = [word in words for word in passage.words[tokens].tolist()]
    return Example(passage, allowed, stances.astype(np.int32), follow_ups, when)


def _allowed(outcome: Outcome, later: list[int], others: np.ndarray, reads: bool) -> np.ndarray:
    allowed = np.zeros(RESPONSES + REACH, bool)
    allowed[list(outcome.kinds)] = True
    allowed[RESPONSES:] = others & [outcome.or_any or own in outcome.responses for own in later]
    if not allowed.any():  # the response is out of sight, so it should at least not be listed
        allowed[NEEDS_NONE] = True
    if not reads:
        allowed[[NEEDS_NONE, UNANSWERED]] = allowed[:RESPONSES].any()
    return allowed
