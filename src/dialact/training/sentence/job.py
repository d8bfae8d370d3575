"""A sentence model with its data: what the loop trains and the exporter writes."""

import random
import shutil
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from dialact.bundle.manifest import ENCODER, GRAPH, TOKENIZER, Head, Sentences
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.core.tagsets import UNCHECKED
from dialact.corpora.download import cache, cache_key
from dialact.runtime.classify import Classifier, decode
from dialact.runtime.segments import Acts
from dialact.text.sentences import encode, sentences
from dialact.text.tokens import Floats
from dialact.training.about import Origin
from dialact.training.architectures import ARCHITECTURES
from dialact.training.data import Dataset, Group
from dialact.training.devices import autocast
from dialact.training.export import export_sentence_graph
from dialact.training.loop import Scores
from dialact.training.sentence.encoders import WordEncoder
from dialact.training.sentence.language import Outside, Pooled, identity, language_model
from dialact.training.sentence.model import SentenceModel
from dialact.training.sentence.words import vocabulary
from dialact.training.settings import LanguageSettings, SentenceSettings, WordSettings

Batch = NDArray[np.int64]  # [2, sentences]: their rows among the distinct texts, and their acts

_AT_ONCE = 64
_UNSEEN = -1


class SentenceJob:
    """Each distinct text is tokenised once and, if the encoder is frozen, encoded once."""

    def __init__(
        self, groups: list[Group], settings: SentenceSettings, device: torch.device
    ) -> None:
        dataset, self.origin = groups[0][0], Origin.of(settings)
        self.learned_cuts: set[str] = set()
        self.datasets, self.settings, self.device = [dataset], settings, device
        self.heads = {dataset.tagset: dataset.head(0)}
        self._rows: dict[str, int] = {}
        self._train, self._val, _ = (
            [run for c in split for run in self._numbered(c, dataset)]
            for split in (dataset.train, dataset.val, dataset.test)
        )
        self._texts = list(self._rows)
        trained = [self._texts[row] for rows, _ in self._train for row in rows.tolist()]
        body = ARCHITECTURES[settings.architecture].body
        torch.manual_seed(settings.seed)
        self.encoder: nn.Module
        if isinstance(settings, WordSettings):
            self.tokenizer, table = vocabulary(trained, settings)
            self.encoder = encoder = WordEncoder(body, table, settings)
            width = encoder.width
        else:
            assert isinstance(settings, LanguageSettings)
            self.tokenizer, pretrained = language_model(
                body, trained, settings, device.type == "cpu"
            )
            self.encoder, width = pretrained, pretrained.width
        self.model = SentenceModel(self.encoder, width, len(dataset.names), settings).to(device)
        self._outside = self.encoder.saved if isinstance(self.encoder, Outside) else None
        self._frozen = not any(p.requires_grad for p in self.encoder.parameters())
        self._tokens: tuple[Tensor, ...] = ()
        self._features: Floats | None = None

    def prepare(self, fresh: bool) -> None:
        """The slow part of setting up, which a mere check of the settings skips."""
        self._tokens = tuple(map(torch.from_numpy, encode(self.tokenizer, self._texts)))
        self.model.eval()
        if outside := self._outside:
            self._features = self._cached(lambda rows: outside([self._texts[r] for r in rows]))
        elif self._frozen:
            self._features = self._cached(lambda r: self.encoder(*self._inputs(r)).cpu().numpy())

    def batches(self, epoch: int) -> list[Batch]:
        """Shuffled sentences, or for a CRF shuffled stretches of conversations."""
        chance, size = random.Random(f"{self.settings.seed}/{epoch}"), self.settings.batch
        runs = self._train
        if not self.settings.crf:
            joined = np.hstack(runs)
            runs = [joined[:, chance.sample(range(joined.shape[1]), joined.shape[1])]]
        batches = [
            run[:, start:stop]
            for run in runs
            for first in [chance.randint(1, size) if self.settings.crf else size]
            for start, stop in pairwise([0, *range(first, run.shape[1], size), run.shape[1]])
        ]
        chance.shuffle(batches)
        return batches

    def loss(self, batch: Batch) -> Tensor:
        rows, acts = batch
        total: Tensor = self.model.loss(self._scores(rows), torch.from_numpy(acts).to(self.device))
        return total / self.settings.batch

    def validate(self) -> Scores:
        rows, acts = np.hstack(self._val)
        scores = torch.from_numpy(self._scored(rows)).to(self.device)
        loss = right = 0.0
        for start, stop in pairwise(np.cumsum([0, *(part.shape[1] for part in self._val)])):
            own, wanted = scores[start:stop], torch.from_numpy(acts[start:stop]).to(self.device)
            if (seen := wanted != _UNSEEN).any():
                loss += self.model.loss(own[seen], wanted[seen]).item()
            right += (decode(own.cpu().numpy(), self._transitions())[0] == acts[start:stop]).sum()
        if not np.isfinite(loss):
            raise DialactError("training has diverged. Set a lower learning_rate.")
        return {"val": {"loss": loss / len(acts), "accuracy": 100 * float(right) / len(acts)}}

    def describe(self, scores: Scores) -> str:
        return "accuracy: {accuracy:.1f}, loss: {loss:.3f}".format(**scores["val"])

    def predict(
        self, dataset: Dataset, conversations: Sequence[Conversation]
    ) -> list[Conversation]:
        classify = Classifier(
            lambda texts: self._scored(np.array([self._rows[text] for text in texts])),
            Acts(dataset.names),
            self._transitions(),
        )
        return [classify(conversation, keep_segments=True) for conversation in conversations]

    def calibrate(self) -> dict[str, float]:
        """No temperature is fitted: these models stay as their paper has them."""
        return {}

    def calibrate_given(self, folder: Path) -> dict[str, Head]:
        return self.heads

    def export(self, folder: Path, quantise: bool) -> Sentences:
        rows = np.unique(np.hstack(self._val)[0])[:_AT_ONCE]
        samples = []
        for some in (np.resize(rows, max(2, len(rows))), rows[:1]):
            texts = [self._texts[row] for row in some]
            inputs = dict(zip(("ids", "mask"), encode(self.tokenizer, texts), strict=True))
            samples.append(inputs | ({"features": self._outside(texts)} if self._outside else {}))
        graph = export_sentence_graph(
            self.model, samples, isinstance(self.encoder, Pooled), quantise
        )
        self.model.to(self.device)
        (folder / GRAPH).write_bytes(graph)
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        if self._outside:
            shutil.copytree(self._outside.folder, folder / ENCODER, copy_function=shutil.copyfile)
        transitions = self._transitions()
        return Sentences(
            None if transitions is None else transitions.tolist(),
            "tensorflow" if self._outside else None,
        )

    @property
    def export_may_fail(self) -> bool:
        return isinstance(self.encoder, Pooled)

    def _numbered(self, conversation: Conversation, dataset: Dataset) -> list[Batch]:
        """Each run of neighbouring sentences that have labels."""
        texts, pieces = sentences(conversation)
        columns = {act: column for column, act in enumerate(dataset.names)}
        acts = {piece.chain: s.act or "" for piece, s in zip(pieces, conversation, strict=True)}
        rows = [self._rows.setdefault(text, len(self._rows)) for text in texts]
        runs = groupby(zip(rows, acts.values(), strict=True), lambda pair: pair[1] != UNCHECKED)
        return [
            np.array([(row, columns.get(act, _UNSEEN)) for row, act in run], np.int64).T.copy()
            for labelled, run in runs
            if labelled
        ]

    def _inputs(self, rows: Batch) -> list[Tensor]:
        return [part[rows].to(self.device) for part in self._tokens]

    def _scores(self, rows: Batch) -> Tensor:
        if self._features is None:
            with autocast(self.device, isinstance(self.encoder, Pooled)):
                scores = self.model(*self._inputs(rows))
        else:
            features = torch.from_numpy(self._features[rows]).to(self.device)
            if self._outside:
                features = self.encoder(*self._inputs(rows), features)
            scores = self.model.head(features)
        return torch.as_tensor(scores, dtype=torch.float32)

    @torch.no_grad()
    def _scored(self, rows: Batch) -> Floats:
        distinct, places = np.unique(rows, return_inverse=True)
        order = self._by_length(distinct)
        parts = [self._scores(distinct[part]).cpu().numpy() for part in order]
        scores: Floats = np.concatenate(parts)[np.concatenate(order).argsort()][places]
        return scores

    def _by_length(self, rows: Batch) -> list[Batch]:
        """Batches of places in `rows`, of like lengths."""
        order = self._tokens[1][rows].sum(1).argsort(stable=True).numpy()
        return np.split(order, range(_AT_ONCE, len(order), _AT_ONCE))

    @torch.no_grad()
    def _cached(self, compute: Callable[[Batch], Floats]) -> Floats:
        """Every text's features, from the user's cache if another run has computed them."""
        assert isinstance(self.settings, LanguageSettings)
        path = cache() / "features" / f"{cache_key(identity(self.settings), self._texts)}.npy"
        if not path.exists():
            parts = self._by_length(np.arange(len(self._texts)))
            shape = len(self._texts), *compute(parts[0][:1]).shape[1:]
            with staged(path) as scratch:
                table = np.lib.format.open_memmap(scratch, "w+", np.float32, shape)
                for rows in tqdm(parts, desc="Features", unit="batch", delay=2, mininterval=1):
                    table[rows] = compute(rows)
                table.flush()
                del table
        features: Floats = np.load(path, mmap_mode="r")
        return features

    def _transitions(self) -> Floats | None:
        learned = self.model.transitions
        return None if learned is None else learned.detach().cpu().numpy()
