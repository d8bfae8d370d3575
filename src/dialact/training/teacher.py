"""A larger model, from which a smaller one learns."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from dialact.bundle.bundled import find_model
from dialact.bundle.credits import Credit
from dialact.bundle.manifest import GRAPH, Joint, fingerprint, open_model, read_manifest
from dialact.core.errors import DialactError
from dialact.core.machine import cores
from dialact.runtime.models import load_model
from dialact.runtime.predict import ACTS, Predictor
from dialact.runtime.session import Session
from dialact.text.windows import Window
from dialact.training.data import Dataset
from dialact.training.devices import best_device, bfloat16_pays
from dialact.training.joint.fused import giving_states
from dialact.training.joint.model import JointModel
from dialact.training.joint.packing import pack
from dialact.training.joint.unfused import unfuse


class Teacher:
    """It runs in torch on a GPU, and otherwise as it was exported. `width` is its states'."""

    def __init__(self, model: str, with_states: bool = False) -> None:
        self.folder, self.device = find_model(model), best_device()
        self._manifest, files = open_model(self.folder)
        self.fingerprint, self._graph, self.width = fingerprint(self.folder), files[GRAPH], 0
        if with_states:
            if not (widened := giving_states(self._graph)):
                raise DialactError("state_weight needs a teacher with a BERT or RoBERTa encoder")
            self._graph, self.width = widened
        heads = load_model(self.folder).items()
        self.heads = {name: head for name, head in heads if type(head) is Predictor}

    def teaching(self, datasets: Sequence[Dataset]) -> dict[str, slice]:
        """Its columns for each of these tag sets that it has. It must have one."""
        columns = {}
        for dataset in (dataset for dataset in datasets if dataset.tagset in self.heads):
            names = self.heads[dataset.tagset].acts.names
            if list(names) != list(dataset.names):
                differing = ", ".join(sorted(names.keys() ^ dataset.names.keys()))
                raise DialactError(
                    f"the teacher and the labelled data differ in the acts {differing}"
                )
            columns[dataset.tagset] = self.columns(dataset.tagset)
        if not columns:
            raise DialactError(
                f"the teacher {self.folder} must be a model that finds segments, with the coding "
                f"pooled and the tag set {' or '.join(d.tagset for d in datasets)}. "
                "Train one on the same labels."
            )
        return columns

    def columns(self, tagset: str) -> slice:
        head = self._manifest.heads[tagset]
        return slice(head.column, head.column + ACTS + len(head.names))

    @cached_property
    def model(self) -> JointModel | None:
        if self.device.type == "cpu" or not (model := unfuse(self._graph, on_cpu=False)):
            return None
        kind = torch.bfloat16 if bfloat16_pays(self.device.type) else torch.float32
        return model.to(self.device, kind).eval()

    @torch.no_grad()
    def read(self, windows: Sequence[Window]) -> tuple[Tensor, list[Tensor]]:
        """All heads' scores, and any states. Each is [windows, tokens, values]."""
        task = self._manifest.task
        assert isinstance(task, Joint)
        if model := self.model:
            packed = pack(windows, task.windows.size, self.device)
            with model.watched() as states:
                scores = model.score(model.states(packed.ids, packed.features, packed))
            return packed.apart(scores).float(), [*map(packed.apart, states * bool(self.width))]
        layers, width = task.memory or (0, 0)
        session, memory = self._session, np.zeros((layers, 0, width), np.float32)

        def run(window: Window) -> list[Tensor]:
            inputs = {"ids": window.ids[None], "features": window.features[None]}
            outputs = session.outputs(**inputs, memory=memory)[: None if self.width else 1]
            return [torch.from_numpy(own[0]) for own in outputs]

        with ThreadPoolExecutor(cores()) as threads:
            kinds = zip(*threads.map(run, windows), strict=True)
            scores, *states = (pad_sequence([*own], True).to(self.device) for own in kinds)
        return scores, states

    @cached_property
    def _session(self) -> Session:
        return Session(self._graph)


def teacher_credits(model: str) -> list[Credit]:
    sources = read_manifest(find_model(model)).sources
    return [replace(c, role="teacher") if c.role == "encoder" else c for c in sources]
