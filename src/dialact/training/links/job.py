"""The scorer with its data: what the loop trains, and its export."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, repeat
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.analysis.scorer.passages import WINDOW, Passage, passages
from dialact.analysis.scorer.scores import ABOUT, PAIRS, VECTOR, WHEN, About
from dialact.bundle.manifest import GRAPH, TOKENIZER
from dialact.text.normalise import Style
from dialact.text.tokens import Featuriser
from dialact.training.devices import autocast, best_device
from dialact.training.export import Sample, export_joint_graph
from dialact.training.joint.int8 import check_int8, int8_states
from dialact.training.joint.packing import fill_rows, pack
from dialact.training.joint.shrink import shrink
from dialact.training.links.losses import Example, Outputs, example_of, lesson_losses, marks_losses
from dialact.training.links.model import LinkModel, LinkSettings
from dialact.training.links.targets import Taught
from dialact.training.links.teacher import Lesson, Teacher
from dialact.training.loop import Scores as Losses
from dialact.training.traced import exported

_WEIGHTS = {"outcome": 1.0, "stance": 0.7, "follow-up": 1.0, "when": 0.3}
_TOKENS_A_LOSS = 40  # a batch's summed loss is divided by its size, so that each mark counts alike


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
        if settings.keep_units:
            shrink(model.reader, 0, settings.keep_units, _samples(self._some_passages()))
        self._teacher = Teacher(settings.teacher) if settings.teacher else None
        if self._teacher:
            model.state_map = nn.Linear(model.reader.width, self._teacher.width)
        model.to(self.device)

    def prepare(self, fresh: bool) -> None:
        pass

    def batches(self, epoch: int) -> list[list[Example]]:
        forms, chance = list(self._forms(epoch)), random.Random(f"{self.settings.seed} {epoch}")
        lessons = self._teacher([own.acts for own in forms]) if self._teacher else repeat(None)
        pairs = zip(forms, lessons, strict=False)
        examples = [example for pair in pairs for example in self._varied(*pair, chance)]
        chance.shuffle(examples)
        return self._batched(examples, chance)

    def _forms(self, epoch: int) -> Iterator[Taught]:
        """An epoch's conversations, with the changes that a teacher must see too."""
        settings = self.settings
        for name, conversations in self.train.items():
            times = (settings.mix or {}).get(name, 1) * len(conversations)
            for at in range(round(times * epoch), round(times * (epoch + 1))):
                visit, number = divmod(at, len(conversations))
                own, form = conversations[number], visit % (settings.forms or visit + 1)
                chance = random.Random(f"{settings.seed} {name} {number} {form}")
                short = own.cropped(chance) if chance.random() < settings.cropped else None
                for one in filter(None, (own, short)):
                    timed = one.acts[0].start is not None
                    yield one if timed else one.spliced(settings.spliced, chance)

    def _batched(self, examples: list[Example], chance: random.Random) -> list[list[Example]]:
        rows, size = fill_rows(examples, lambda e: len(e.passage.ids), WINDOW), self.settings.batch
        chance.shuffle(rows)
        return [[e for row in rows[i : i + size] for e in row] for i in range(0, len(rows), size)]

    def _varied(
        self, own: Taught, lesson: Lesson | None, chance: random.Random
    ) -> Iterator[Example]:
        settings = self.settings
        if own.acts[0].start is not None and chance.random() < settings.untimed:
            own = own.untimed()
        if chance.random() < settings.groups_alone:
            own = own.by_groups()
        if own.acts[0].start is None and chance.random() < settings.misattributed:
            own, lesson = own.misattributed(chance), None
        lower, reads = chance.random() < settings.lower, chance.random() >= settings.unread
        return self._examples(own, lesson, lower, reads, chance.randrange(WINDOW // 3))

    def _examples(
        self,
        own: Taught,
        lesson: Lesson | None = None,
        lower: bool = False,
        reads: bool = True,
        lead: int = 0,
    ) -> Iterator[Example]:
        for passage in passages(own.acts, self._spells[lower], self.model.vocabulary, reads, lead):
            if (example := example_of(own, passage, reads, lesson)).teaches:
                yield example

    def loss(self, batch: list[Example]) -> Tensor:
        settings, outputs = self.settings, self._outputs([e.passage for e in batch])
        losses = marks_losses(outputs, batch)
        total = torch.stack([weight * losses[key].sum() for key, weight in _WEIGHTS.items()]).sum()
        if any(example.lesson for example in batch):
            answers, states = lesson_losses(outputs, batch, self.model.state_map)
            total = total.lerp(answers, settings.teacher_weight) + settings.state_weight * states
        return total * _TOKENS_A_LOSS / (settings.batch * WINDOW)

    def _outputs(self, batch: Sequence[Passage]) -> Outputs:
        reader, packed = self.model.reader, pack(batch, WINDOW, self.device)
        full = packed.ids.shape == (self.settings.batch, WINDOW)
        if self.settings.matmul_precision == "int8" and full and reader.training:
            embedded = reader.embed(packed.ids, packed.features)
            states = int8_states(reader.encoder, embedded, packed)[-1]
        else:
            with autocast(self.device):
                states = reader.states(packed.ids, packed.features, packed).float()
        means, own, later, relations = _pairs(batch, packed.apart(states))
        vectors = reader.score(means)[:, VECTOR:]
        pairs = self.model.pairs(vectors[own], functional.embedding(later, vectors), relations)
        return Outputs(means[own], packed.apart(reader.score(states)[:, :, WHEN:VECTOR]), *pairs)

    def validate(self) -> Losses:
        scores = {}
        for name, conversations in self.val.items():
            examples = [example for own in conversations for example in self._examples(own)]
            batches = self._batched(examples, random.Random(0))
            found = [marks_losses(self._outputs([e.passage for e in own]), own) for own in batches]
            means = {key: torch.cat([own[key] for own in found]).mean().item() for key in _WEIGHTS}
            scores[name] = means | {"loss": means["outcome"]}
        return scores

    def describe(self, scores: Losses) -> str:
        losses = (
            f"{name} {' / '.join(f'{own[key]:.3f}' for key in _WEIGHTS)}"
            for name, own in scores.items()
        )
        return f"loss for {' / '.join(_WEIGHTS)}: {', '.join(losses)}"

    def _some_passages(self) -> list[Passage]:
        examples = [e for own in self.val.values() for one in own[:3] for e in self._examples(one)]
        return [example.passage for example in examples[:: max(1, len(examples) // 16)]]

    def export(self, folder: Path) -> None:
        model, settings, found = self.model.cpu().eval(), self.settings, self._some_passages()
        graph = export_joint_graph(model.reader, WINDOW, _samples(found), settings.quantise)
        (folder / GRAPH).write_bytes(graph)
        width = model.reader.head.out_features - VECTOR
        means, own, later, relations = _pairs(found, torch.zeros(len(found), WINDOW, width))
        inputs = {"own": means[own], "later": means[later], "relations": relations}
        sample = {name: tensor.numpy() for name, tensor in inputs.items()}
        pairs = exported(model.pairs, sample, [0], ("outcomes", "stances", "follow_ups"))
        (folder / PAIRS).write_bytes(pairs.SerializeToString())
        (folder / TOKENIZER).write_text(model.tokenizer.to_str(), "utf-8")
        about = About(model.vocabulary, settings.response, settings.unanswered, settings.follow_up)
        (folder / ABOUT).write_bytes(msgspec.json.encode(about) + b"\n")


def _samples(found: Sequence[Passage]) -> list[Sample]:
    return [{"ids": own.ids[None], "features": own.features[None]} for own in found]


def _pairs(batch: Sequence[Passage], vectors: Tensor) -> tuple[Tensor, ...]:
    """Acts' means of each passage's [tokens, width], and the inputs of `Pairs` as rows of those."""
    most = max(len(passage.edges) for passage in batch)
    shares, own, later = np.zeros((len(batch), most, WINDOW), np.float32), [], []
    for number, passage in enumerate(batch):
        for act, (start, stop) in enumerate(pairwise(passage.edges.tolist())):
            shares[number, act, start:stop] = 1 / (stop - start)
        own.append(np.arange(len(passage.acts)) + number * most)
        later.append(passage.later + number * most)
    relations = [passage.relations for passage in batch]
    parts = shares, np.concatenate(own), np.concatenate(later), np.concatenate(relations)
    weights, *rows = (torch.as_tensor(part, device=vectors.device) for part in parts)
    return (weights @ vectors).flatten(0, 1), *rows
