"""The joint model with its data: what the loop trains and the exporter writes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dialact.bundle.manifest import GRAPH, TOKENIZER, Head, Joint
from dialact.core.conversation import Conversation
from dialact.metrics.counts import count
from dialact.metrics.scores import scores
from dialact.runtime.predict import ACTS, Predictor
from dialact.text.tokens import Encoder, Floats, Ints
from dialact.text.windows import FRAME, overlapping, stack, window
from dialact.training.batches import Example, epoch_batches
from dialact.training.data import Group, Task, first_words
from dialact.training.devices import autocast
from dialact.training.export import Sample, export_joint_graph
from dialact.training.fused import can_fuse
from dialact.training.loop import Scores
from dialact.training.loss import joint_loss
from dialact.training.model import build
from dialact.training.settings import JointSettings


class JointJob:
    def __init__(self, groups: list[Group], settings: JointSettings, device: torch.device) -> None:
        self.groups, self.settings, self.device = groups, settings, device
        self.tasks = [task for group in groups for task in group]
        edges = [0, *accumulate(ACTS + len(task.names) for task in self.tasks)]
        self.columns = {
            task.tagset: slice(*span)
            for task, span in zip(self.tasks, pairwise(edges), strict=True)
        }
        self.heads = {
            t.tagset: Head(t.names, self.columns[t.tagset].start, t.style) for t in self.tasks
        }
        self.overlap = int((settings.window - FRAME) * settings.overlap)
        torch.manual_seed(settings.seed)
        words = (word.text for group in groups for c in group[0].train for word in c.words)
        self.model, self.tokenizer, self.vocabulary = build(
            settings.base, edges[-1], settings.window, words, settings.whole_words,
            on_cpu=device.type == "cpu",
        )  # fmt: skip
        self.model.to(device)
        self._encoders = [Encoder(self.tokenizer, self.vocabulary, g[0].style) for g in groups]
        self._words_a_batch = 1.0

    def prepare(self) -> None:
        """Each epoch tokenises for itself."""

    def batches(self, epoch: int) -> list[list[Example]]:
        batches = epoch_batches(self.groups, self._encoders, self.settings, epoch)
        self._words_a_batch = sum(len(e.chains) for b in batches for e in b) / max(1, len(batches))
        return batches

    def loss(self, batch: list[Example]) -> Tensor:
        inputs = np.zeros((3, len(batch), max(len(e.window.ids) for e in batch)), np.int64)
        for row, part in enumerate(example.window for example in batch):
            inputs[:, row, : len(part.ids)] = part.ids, part.features, np.ones_like(part.ids)
        ids, features, mask = torch.from_numpy(inputs).to(self.device)
        with autocast(self.device):
            output = self.model(ids, features, None if inputs[2].all() else mask)
        columns = [[self.columns[task.tagset] for task in group] for group in self.groups]
        total = joint_loss(output.float(), batch, columns, self.settings.boundary_weight)
        return total / self._words_a_batch

    def validate(self) -> Scores:
        """Score each group's first head on the start of its validation data."""
        results = {}
        for (task, *_), encoder in zip(self.groups, self._encoders, strict=True):
            predictor = self._predictor(task, encoder)
            sample = first_words(task.val, self.settings.validation_words)
            for text, references in task.conditions(sample).items():
                name = task.tagset if text == "original" else f"{task.tagset} {text}"
                results[name] = scores([count(c, predictor(c)) for c in references])
        return results

    def describe(self, scores: Scores) -> str:
        figures = (f"{name} {s['dser']:.1f} / {s['der']:.1f}" for name, s in scores.items())
        return f"DSER / DER: {', '.join(figures)}"

    def predict(self, task: Task, conversations: Sequence[Conversation]) -> list[Conversation]:
        predictor = self._predictor(task, Encoder(self.tokenizer, self.vocabulary, task.style))
        return list(map(replace(predictor, threshold=self.settings.threshold), conversations))

    def export(self, folder: Path, quantise: bool) -> Joint:
        window = self.settings.window
        graph = export_joint_graph(self.model, window, self._samples(), quantise)
        self.model.to(self.device)
        (folder / GRAPH).write_bytes(graph)
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        return Joint(self.vocabulary, window, self.overlap, self.settings.threshold)

    @property
    def export_may_fail(self) -> bool:
        return not can_fuse(self.model)

    def _samples(self) -> list[Sample]:
        """Some validation windows, long and short, on which to check an export."""
        samples: list[Sample] = []
        for (task, *_), encoder in zip(self.groups, self._encoders, strict=True):
            for words in (task.val[0].words, task.val[0].words[:5]):
                tokens = encoder(words)
                spans = overlapping(len(tokens), self.settings.window, self.overlap)[:4]
                ids, features = stack([window(tokens, *span, self.vocabulary) for span in spans])
                samples.append({"ids": ids, "features": features})
        return samples

    def _predictor(self, task: Task, encoder: Encoder) -> Predictor:
        def network(ids: Ints, features: Ints) -> Floats:
            inputs = (torch.from_numpy(array).long().to(self.device) for array in (ids, features))
            with torch.no_grad(), autocast(self.device):
                output: Tensor = self.model(*inputs)
            return output[..., self.columns[task.tagset]].float().cpu().numpy()

        settings = self.settings
        return Predictor(
            encoder, network, task.names, settings.window, self.overlap, settings.batch
        )
