"""The joint model with its data: what the loop trains and the exporter writes."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from dialact.bundle.manifest import GRAPH, TOKENIZER, Head, Joint
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.metrics.counts import count
from dialact.metrics.scores import scores
from dialact.runtime.models import load_model
from dialact.runtime.predict import ACTS, CODINGS, Network, Predictor, Remembering
from dialact.runtime.segments import Acts
from dialact.text.tokens import Featuriser, Floats, Ints, Vocabulary
from dialact.text.windows import FRAME, Windows, overlapping, stack, window
from dialact.training.about import Origin
from dialact.training.checks import inner_cuts
from dialact.training.data import Dataset, Group, first_words
from dialact.training.devices import autocast
from dialact.training.export import Sample, export_joint_graph
from dialact.training.joint.batches import Epochs
from dialact.training.joint.build import build
from dialact.training.joint.calibrate import temperature, validation_sample
from dialact.training.joint.codings import LEARNING
from dialact.training.joint.example import Example
from dialact.training.joint.fused import can_fuse
from dialact.training.joint.int8 import check_int8, int8_states
from dialact.training.joint.lessons import Lessons
from dialact.training.joint.masking import choose_hidden, guessing_loss
from dialact.training.joint.model import JointModel, WithMemory
from dialact.training.joint.packing import Packed, pack
from dialact.training.joint.shrink import shrink
from dialact.training.joint.targets import Guides
from dialact.training.loop import Scores
from dialact.training.settings import BigruSettings, JointSettings, XlnetSettings
from dialact.training.teacher import Teacher
from dialact.training.workers import workers_for

_TOKENS_A_SAMPLE, _TOKENS_TO_SHRINK_BY = 512, 4096


class JointJob:
    def __init__(self, groups: list[Group], settings: JointSettings, device: torch.device) -> None:
        groups = [tuple(dataset.under(settings) for dataset in group) for group in groups]
        self.groups, self.settings, self.device = groups, settings, device
        self.datasets = [dataset for group in groups for dataset in group]
        self.origin = Origin.of(settings)
        self._coding, self._learning = CODINGS[settings.coding], LEARNING[settings.coding]
        edges = [0, *accumulate(ACTS + len(dataset.names) for dataset in self.datasets)]
        self.columns = {
            dataset.tagset: slice(*span)
            for dataset, span in zip(self.datasets, pairwise(edges), strict=True)
        }
        self.heads = {t.tagset: t.head(self.columns[t.tagset].start) for t in self.datasets}
        overlap = int((settings.window - FRAME) * settings.overlap)
        self.windows = Windows(settings.window, overlap, not overlap, settings.context == "turn")
        torch.manual_seed(settings.seed)
        words = Counter(word.text for group in groups for c in group[0].train for word in c.words)
        self.model, self.tokenizer, self.vocabulary = self._build(edges[-1], words)
        self._featurisers = [self._featuriser(group[0]) for group in groups]
        if settings.keep_layers or settings.keep_units:
            samples = self._samples(_TOKENS_TO_SHRINK_BY)
            shrink(self.model, settings.keep_layers, settings.keep_units, samples)
        if settings.guess_weight:
            self.model.add_guesser()
        if settings.matmul_precision == "int8":
            check_int8(self.model, device)
        if settings.pack and not can_fuse(self.model):
            raise DialactError("pack needs a BERT or RoBERTa encoder. Set pack = false.")
        self.guides, self._taught = [Guides()] * len(groups), dict[str, slice]()
        if settings.teacher_weight:
            self._meet(Teacher(settings.teacher, with_states=bool(settings.state_weight)))
        self.model.to(device)
        remembers = isinstance(settings, XlnetSettings) and settings.remembers
        self._with_memory = WithMemory(self.model, settings.window) if remembers else None
        self._words_a_batch = 1.0

    def _meet(self, teacher: Teacher) -> None:
        self._teacher, self._taught = teacher, teacher.teaching(self.datasets)
        for number, group in enumerate(self.groups):
            known = (teacher.heads[d.tagset] for d in group if d.tagset in self._taught)
            self.guides[number] = Guides(teacher=next(known, None))
        if self.settings.state_weight:
            if not can_fuse(self.model):
                raise DialactError("state_weight needs a BERT or RoBERTa encoder")
            self.model.add_state_maps(teacher.width)

    @property
    def learned_cuts(self) -> set[str]:
        """The tag sets whose heads learn to cut as their data does."""
        pairs = zip(self.groups, self.guides, strict=True)
        return {dataset.tagset for group, own in pairs for dataset in group if not own.segmenter}

    def prepare(self, fresh: bool) -> None:
        for dataset, *_ in self.groups:
            if dataset.tagset in self.learned_cuts and not any(map(inner_cuts, dataset.train)):
                warn(
                    f"no turn in the {dataset.tagset} data has two segments, so the model cannot "
                    "learn where to cut. Tag with --keep-segments, or adapt the bundled model."
                )

    @cached_property
    def _epochs(self) -> Epochs:
        workers = workers_for(self.device)
        return Epochs(self.groups, self._featurisers, self.guides, self.settings, workers)

    def batches(self, epoch: int) -> list[list[Example]]:
        batches = self._epochs.batches(epoch)
        self._words_a_batch = sum(len(e.chains) for b in batches for e in b) / max(1, len(batches))
        return batches

    def loss(self, batch: list[Example]) -> Tensor:
        settings, model = self.settings, self.model
        mask: Tensor | Packed | None
        if settings.pack:
            mask = pack([example.window for example in batch], settings.window, self.device)
            ids, features = mask.ids, mask.features
        else:
            ids, features, mask = self._inputs(batch)
        shown, hidden = ids, None
        if settings.masked:
            present = mask.owners if isinstance(mask, Packed) else mask
            hidden = choose_hidden(ids, present, settings.masked, self.vocabulary)
            shown = ids.masked_fill(hidden, self.vocabulary.unknown)
        lessons = Lessons(batch, self._teacher) if any(e.lesson for e in batch) else None
        # Each shape would take a minute to compile, so the few short batches stay in float.
        int8 = settings.matmul_precision == "int8" and ids.shape == (
            settings.batch,
            settings.window,
        )
        with ExitStack() as hooks:
            matched = hooks.enter_context(model.watched()) if settings.state_weight else []
            if int8:
                layers = int8_states(model.encoder, model.embed(shown, features), mask)
                matched += (layers[at] for at in model.matched_layers if settings.state_weight)
                output = model.score(states := layers[-1])
            else:
                with self._autocast():
                    output = model.score(states := model.states(shown, features, mask))
        if isinstance(mask, Packed):
            output, matched = mask.apart(output), list(map(mask.apart, matched))
        total = self._heads_loss(output.float(), batch, lessons)
        if lessons and settings.state_weight:
            with self._autocast():
                total = total + settings.state_weight * lessons.state_loss(matched, model)
        if hidden is not None and model.guesser:
            guesses = model.guesser(states[hidden].float())
            words = model.encoder.get_input_embeddings()
            total = total + settings.guess_weight * guessing_loss(guesses, ids, hidden, words)
        return total / self._words_a_batch

    def _heads_loss(self, scores: Tensor, batch: list[Example], lessons: Lessons | None) -> Tensor:
        """A group's heads share its loss, and a teacher takes its share of those that it has."""
        settings, total = self.settings, scores.new_zeros(())
        for number in sorted({example.group for example in batch}):
            names = [dataset.tagset for dataset in self.groups[number]]
            examples = {row: e for row, e in enumerate(batch) if e.group == number}
            heads = [self.columns[name] for name in names]
            losses = self._learning.loss(scores, examples, heads, settings, self.vocabulary)
            for name, loss in zip(names, losses, strict=True):
                share = settings.teacher_weight * (name in self._taught)
                total = total + (1 - share) / len(names) * loss
            taught = [(self.columns[n], self._taught[n]) for n in names if n in self._taught]
            if lessons and taught:
                loss = lessons.loss(scores, number, taught, settings.boundary_weight)
                total = total + settings.teacher_weight / len(names) * loss
        return total

    def validate(self) -> Scores:
        """Score each group's first head on the start of its validation data."""
        results = {}
        for dataset, *_ in self.groups:
            predictor, given = self.predictor(dataset), dataset.tagset not in self.learned_cuts
            sample = first_words(dataset.val, self.settings.validation_words)
            for text, references in dataset.conditions(sample, self.settings).items():
                name = dataset.tagset if text == "original" else f"{dataset.tagset} {text}"
                results[name] = scores([count(c, predictor(c, given)) for c in references])
        return results

    def describe(self, scores: Scores) -> str:
        if not self.learned_cuts:
            figures = (f"{name} {s['accuracy']:.1f}" for name, s in scores.items())
            return f"accuracy: {', '.join(figures)}"
        figures = (f"{name} {s['dser']:.1f} / {s['der']:.1f}" for name, s in scores.items())
        return f"DSER / DER: {', '.join(figures)}"

    def predict(
        self, dataset: Dataset, conversations: Sequence[Conversation]
    ) -> list[Conversation]:
        predictor = replace(self.predictor(dataset), threshold=self.settings.threshold)
        return [predictor(c, dataset.tagset not in self.learned_cuts) for c in conversations]

    def calibrate(self) -> dict[str, float]:
        """Divide each head's act scores by its temperature, which changes no label."""
        found: dict[str, float] = {}
        for dataset in self.datasets if self._learning.calibrated else ():
            references = validation_sample(dataset, self.settings)
            predictor = replace(self.predictor(dataset), threshold=self.settings.threshold)
            value = temperature(predictor, references, dataset.tagset not in self.learned_cuts)
            for rows in self.model.head.parameters():
                rows.data[self.columns[dataset.tagset]][ACTS:] /= value
            found[dataset.tagset] = round(value, 3)
        return found

    def calibrate_given(self, folder: Path) -> dict[str, Head]:
        """The heads, with temperatures fitted to given segments on the exported model.

        Those are easier to label than the found ones, to which the graph's scores are fitted.
        """
        heads, exported = dict(self.heads), cache(lambda: load_model(folder))
        for dataset in self.datasets if self._learning.calibrated else ():
            if dataset.tagset in self.learned_cuts:
                predictor = exported()[dataset.tagset]
                assert isinstance(predictor, Predictor)
                value = temperature(
                    predictor, validation_sample(dataset, self.settings), given=True
                )
                heads[dataset.tagset] = replace(
                    heads[dataset.tagset], given_temperature=round(value, 3)
                )
        return heads

    def predictor(self, dataset: Dataset) -> Predictor:
        """The model as it is now, in torch."""
        columns, with_memory = self.columns[dataset.tagset], self._with_memory

        def run(*arrays: Ints | Floats) -> list[Floats]:
            inputs = (torch.from_numpy(array).to(self.device) for array in arrays)
            with torch.no_grad(), self._autocast():
                first, *rest = with_memory(*inputs) if with_memory else [self.model(*inputs)]
            return [output.float().cpu().numpy() for output in (first[..., columns], *rest)]

        network: Network | Remembering = lambda *inputs: run(*inputs)[0]  # noqa: E731
        if with_memory:
            network = Remembering(run, with_memory.layers, with_memory.width)
        return self._coding.predictor(
            self._featuriser(dataset),
            network,
            Acts(dataset.names),
            self.windows,
            self.settings.batch,
        )

    def export(self, folder: Path, quantise: bool) -> Joint:
        settings, with_memory = self.settings, self._with_memory
        samples, shape = self._samples(), None
        if with_memory:  # check it with an empty memory, and with the one that this leaves
            shape = with_memory.layers, with_memory.width
            first = {name: batch[:1] for name, batch in samples[0].items()}
            empty = first | {"memory": np.zeros((shape[0], 0, shape[1]), np.float32)}
            with torch.no_grad():
                _, memory = with_memory.cpu().eval()(*map(torch.from_numpy, empty.values()))
            samples = [empty, *(one | {"memory": memory.numpy()} for one in (samples[1], first))]
        graph = export_joint_graph(with_memory or self.model, settings.window, samples, quantise)
        self.model.to(self.device)
        (folder / GRAPH).write_bytes(graph)
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        return Joint(
            self.vocabulary,
            self.windows,
            settings.threshold,
            settings.coding,
            shape,
            settings.pause_weight,
        )

    @property
    def export_may_fail(self) -> bool:
        """Whether the base is of a kind whose export dialact's tests have not tried."""
        model = self.model
        return not (model.own_encoder or can_fuse(model) or type(self.settings) is XlnetSettings)

    def _inputs(self, batch: list[Example]) -> tuple[Tensor, Tensor, Tensor | None]:
        """Ids, features and, if any window is padded, a mask."""
        inputs = np.zeros((3, len(batch), max(len(e.window.ids) for e in batch)), np.int64)
        for row, part in enumerate(example.window for example in batch):
            inputs[:, row, : len(part.ids)] = part.ids, part.features, np.ones_like(part.ids)
        ids, features, mask = torch.from_numpy(inputs).to(self.device)
        return ids, features, None if inputs[2].all() else mask

    def _build(self, columns: int, words: Counter[str]) -> tuple[JointModel, Tokenizer, Vocabulary]:
        return build(self.settings, columns, words, on_cpu=self.device.type == "cpu")

    def _samples(self, length: int = _TOKENS_A_SAMPLE) -> list[Sample]:
        """Some windows, long and short, on which to round an export and check it."""
        samples: list[Sample] = []
        size = self.windows.size
        for (dataset, *_), featuriser in zip(self.groups, self._featurisers, strict=True):
            first = first_words([*dataset.val, *dataset.train], length)
            enough = [word for conversation in first for word in conversation.words]
            for words in (enough, enough[:5]):
                tokens = featuriser(words)
                spans = overlapping(len(tokens), size, self.windows.overlap)
                spans = spans[: max(1, length // size)]
                ids, features = stack([window(tokens, *span, self.vocabulary) for span in spans])
                samples.append({"ids": ids, "features": features})
        return samples

    def _featuriser(self, dataset: Dataset) -> Featuriser:
        return self._coding.featuriser(self.tokenizer, self.vocabulary, dataset.style)

    def _autocast(self) -> torch.autocast:
        return autocast(self.device, not isinstance(self.settings, BigruSettings))
