"""Trains on from a dialact model, by default a bundled one, with heads for the new tags."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import nn

from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import GRAPH, TOKENIZER, Joint, open_model
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.runtime.predict import ACTS, WEIGHT
from dialact.runtime.tagger import load
from dialact.text.language import ANY
from dialact.text.tokens import Vocabulary
from dialact.training.about import Origin
from dialact.training.checks import inner_cuts
from dialact.training.data import Dataset, Group, first_words
from dialact.training.joint.batches import Epochs
from dialact.training.joint.job import JointJob
from dialact.training.joint.loss import Chains, at_words
from dialact.training.joint.model import JointModel, word_table
from dialact.training.joint.probe import fit_probe
from dialact.training.joint.targets import Guides, Segmenter
from dialact.training.joint.unfused import unfuse
from dialact.training.loop import say
from dialact.training.partial import IGNORED
from dialact.training.settings import AdaptedSettings

_WORDS_TO_JUDGE = 10_000
_WORDS_TO_PROBE, _PROBED_COPIES = 30_000, 3
_LEAST_SHARE_OF_CUTS = 0.25
_ROWS_A_STRING = 12


class AdaptedJob(JointJob):
    settings: AdaptedSettings

    def __init__(
        self, groups: list[Group], settings: AdaptedSettings, device: torch.device
    ) -> None:
        others = {language for first, *_ in groups for language in first.languages} - {"en"}
        folder = find_model(settings.base or None, language=min(others, default=None))
        self._base, self._files = open_model(folder)
        self._tagger, self._name = load(folder, threads=1), folder.resolve().name
        super().__init__(
            [tuple(map(_with_lone_rows_as_talks, group)) for group in groups], settings, device
        )
        self.origin = Origin(self._name, self._base.sources, self._base.languages)
        self.guides = [
            own._replace(segmenter=self._segmenter(group[0]))
            for own, group in zip(self.guides, groups, strict=True)
        ]

    def prepare(self, fresh: bool) -> None:
        super().prepare(fresh)
        if any(own.segmenter for own in self.guides):
            say("The rows are hardly ever cut inside a turn, so the base model's cuts are kept.")
        for number, group in enumerate(self.groups if fresh else ()):
            for place, dataset in enumerate(group):
                known = self._base.heads.get(dataset.tagset)
                # Few rows may use a known tag set's names in another sense, and train too briefly.
                few = len(first_words(dataset.train, _WORDS_TO_PROBE)) == len(dataset.train)
                if few or not (known and dataset.names.keys() <= known.names.keys()):
                    self._start_head(number, place)

    def _start_head(self, number: int, place: int) -> None:
        """Fit one head's acts to the encoder as it is, on several forms of the text."""
        group, head, featuriser = self.groups[number], self.model.head, self._featurisers[number]
        columns = self.columns[group[place].tagset]
        size = len(first_words(group[0].train, _WORDS_TO_PROBE))
        sample = tuple(replace(dataset, train=dataset.train[:size]) for dataset in group)
        epochs, pooled = Epochs([sample], [featuriser], [Guides()], self.settings), []
        self.model.eval()
        with torch.no_grad():
            for batch in (own for copy in range(_PROBED_COPIES) for own in epochs.batches(copy)):
                states = self.model.head_input(self.model.states(*self._inputs(batch)))
                words = at_words(states, {row: e.window.positions for row, e in enumerate(batch)})
                chains = Chains([example.chains for example in batch], self.device)
                tags = np.concatenate([example.acts for example in batch])[chains.firsts]
                means = chains.mean(words, head(words)[:, columns][:, WEIGHT])
                pooled.append((means, torch.as_tensor(tags, device=self.device).long()))
            states, acts = map(torch.cat, zip(*pooled, strict=True))
            known = acts[:, place] != IGNORED
            states, acts = states[known], acts[known]
            before = head(states)[:, columns][:, ACTS:]
        changes = fit_probe(states, before, acts[:, place], _PROBED_COPIES)
        for rows, change in zip((head.weight, head.bias), changes, strict=True):
            rows.data[columns][ACTS:] += change

    def _build(self, columns: int, words: Counter[str]) -> tuple[JointModel, Tokenizer, Vocabulary]:
        base, name = self._base, self.settings.base or self._name
        model = unfuse(self._files[GRAPH], self.device.type == "cpu")
        if model is None or not isinstance(base.task, Joint) or base.task.coding != "pooled":
            raise DialactError(
                f"{name} cannot be adapted. Give a model of the architecture transformer or "
                "adapted, on a BERT or RoBERTa, with the coding pooled."
            )
        if self.settings.window > base.task.windows.size:
            raise DialactError(
                f"{name} has {base.task.windows.size} positions. Set a window of at most that."
            )
        old, model.head = model.head, nn.Linear(model.head.in_features, columns)
        for new_rows, old_rows in zip(model.head.parameters(), old.parameters(), strict=True):
            new_rows.data.zero_()
            for new, known in self._shared_columns().items():
                new_rows.data[new] = old_rows.data[known]
        word_table(model.encoder).requires_grad_(self.settings.freeze == "nothing")
        if self.settings.freeze == "all":
            model.encoder.requires_grad_(False)
            model.features.requires_grad_(False)
        return model, Tokenizer.from_buffer(self._files[TOKENIZER]), base.task.vocabulary

    def _shared_columns(self) -> dict[int, int]:
        """A head starts as the base's of its name, or else with the boundaries of its first."""
        shared: dict[int, int] = {}
        for name, head in self.heads.items():
            old = self._base.heads[self._nearest(name)]
            shared |= {head.column + i: old.column + i for i in range(ACTS)}
            known = {act: i for i, act in enumerate(old.names, old.column + ACTS)}
            for i, act in enumerate(head.names, head.column + ACTS):
                if act in known and name in self._base.heads:
                    shared[i] = known[act]
        return shared

    def _nearest(self, tagset: str) -> str:
        return tagset if tagset in self._base.heads else next(iter(self._base.heads))

    def _segmenter(self, dataset: Dataset) -> Segmenter | None:
        """The base's boundaries, where the data has too few inside turns to learn from."""

        def cut(conversation: Conversation) -> Conversation:
            bound = replace(conversation, rows_bind=True, language=ANY)
            return self._tagger.tag(
                bound, tagset=self._nearest(dataset.tagset), ignore_checked=True
            )

        borrowed = self.settings.boundaries == "base"
        if self.settings.boundaries == "auto":
            sample = first_words(dataset.train, _WORDS_TO_JUDGE)
            own, theirs = (sum(map(inner_cuts, side)) for side in (sample, map(cut, sample)))
            borrowed = own <= _LEAST_SHARE_OF_CUTS * theirs
        return cut if borrowed else None


def _with_lone_rows_as_talks(dataset: Dataset) -> Dataset:
    """String lone segments into talks, or the model would unlearn that a turn can hold several."""
    chance = random.Random(0)
    lone = [c[0] for c in dataset.train if len(c) == 1]
    if 2 * len(lone) <= len(dataset.train):
        return dataset
    chance.shuffle(lone)
    rows = [
        replace(segment, words=tuple(replace(word, speaker=speaker) for word in segment.words))
        for segment, speaker in zip(lone, chance.choices("AB", k=len(lone)), strict=True)
    ]
    starts = range(0, len(rows), _ROWS_A_STRING)
    talks = [Conversation(f"{i}", tuple(rows[i : i + _ROWS_A_STRING])) for i in starts]
    return replace(dataset, train=[*(c for c in dataset.train if len(c) > 1), *talks])
