"""Loads a model folder and tags conversations with it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from threading import Lock

from dialact.bundle.bundled import AUTO, bundled_with, find_model, goes_by_language, reachable
from dialact.core.ahead import Map, ahead
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.machine import default_threads
from dialact.runtime.checked import with_checked
from dialact.runtime.models import Labeller, load_model
from dialact.runtime.stream import Stream
from dialact.text.language import language_of, refuse_foreign


def load(model: str | os.PathLike[str] | None = None, *, threads: int | None = None) -> "Tagger":
    """Load the bundled model "general", "multilingual" or "swda", or a model folder.

    The default is `DIALACT_MODEL`. Without that, each conversation's language chooses between
    the first two, and swda's tag sets are in reach. `threads` defaults to the cores, up to eight.

    >>> dialact.load("general").tagsets
    ('general',)
    """
    return Tagger(model, threads=threads)


class Tagger:
    """A loaded model, made by `dialact.load`. Several threads may share one.

    >>> tagger = dialact.load("swda")
    >>> talk = dialact.Conversation.from_turns([("A", "Do you have a car?")])
    >>> [segment.act_name for segment in tagger.tag(talk)]
    ['Yes-no question']
    """

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, threads: int | None = None
    ) -> None:
        if threads is not None and threads < 1:
            raise DialactError(f"threads is {threads}, but must be at least 1")
        self._threads = threads or default_threads()
        self._choice, self._load, self._lock = model, cache(load_model), Lock()
        self._goes_by_language = goes_by_language(model)
        self._predictors = self._load(find_model(model))

    @property
    def tagsets(self) -> tuple[str, ...]:
        """The names of the model's tag sets. The first is the default."""
        return tuple(self._predictors)

    def tag(
        self,
        conversation: Conversation,
        *,
        tagset: str | None = None,
        keep_segments: bool = False,
        ignore_checked: bool = False,
    ) -> Conversation:
        """The same words, cut into labelled segments.

        With `keep_segments`, the conversation's own segments are labelled instead. Segments that
        a person has checked stay as they are, unless you give `ignore_checked`.

        >>> talk = dialact.Conversation.from_turns([("A", "Thank you. Where do you live?")])
        >>> [(segment.text, segment.act) for segment in dialact.load("general").tag(talk)]
        [('Thank you.', 'thanks'), ('Where do you live?', 'wh_question')]
        """
        [tagged] = self.pipe(
            [conversation],
            tagset=tagset,
            keep_segments=keep_segments,
            ignore_checked=ignore_checked,
        )
        return tagged

    def pipe(
        self,
        conversations: Iterable[Conversation],
        *,
        tagset: str | None = None,
        keep_segments: bool = False,
        ignore_checked: bool = False,
    ) -> Iterator[Conversation]:
        """Tag many conversations in order, reading one ahead for each thread.

        >>> calls = dialact.read_all("examples/call.csv")
        >>> [tagged.id for tagged in dialact.load("general").pipe(calls)]
        ['call']
        """
        self._labeller(tagset)  # an unknown tag set is refused at once
        return self._pipe(conversations, tagset, keep_segments, ignore_checked)

    def stream(
        self,
        *,
        tagset: str | None = None,
        keep_segments: bool = False,
        rows_bind: bool = False,
        language: str | None = None,
    ) -> Stream:
        """Start to tag one conversation live.

        With `keep_segments`, each added turn is one segment. With `rows_bind`, as in chat, no
        segment runs from one into the next. `language` is as in a `Conversation`.

        >>> stream = dialact.load("general").stream(keep_segments=True)
        >>> stream.add("A", "Thank you very much.")
        ()
        >>> [segment.act for segment in stream.close()]
        ['thanks']
        """
        return Stream(partial(self._labeller, tagset), keep_segments, rows_bind, language)

    def _labeller(self, tagset: str | None, talk: Conversation | None = None) -> Labeller:
        if talk is not None and self._goes_by_language and tagset in (None, *self._predictors):
            with self._lock:
                [labeller] = self._load(find_model(AUTO, None, language_of(talk))).values()
            return labeller
        if tagset is None or tagset in self._predictors:
            return self._predictors[tagset or self.tagsets[0]]
        if tagset in (heads := self._load(find_model(self._choice, tagset))):
            return heads[tagset]
        owner = bundled_with(tagset)
        raise DialactError(
            f"unknown tag set {tagset!r} for this model. "
            f"Choose from {', '.join(reachable(self._choice))}."
            + (f" The bundled model {owner} has it: give --model {owner}." if owner else "")
        )

    def _pipe(
        self,
        conversations: Iterable[Conversation],
        tagset: str | None,
        keep_segments: bool,
        ignore_checked: bool,
    ) -> Iterator[Conversation]:
        def tag(given: Conversation, map: Map) -> Conversation:
            if not isinstance(given, Conversation):
                raise TypeError(
                    f"expected a Conversation, not {type(given).__name__}. "
                    "Make one with dialact.read or dialact.Conversation.from_turns."
                )
            predictor = self._labeller(tagset, given)
            if ignore_checked or not all(segment.checked for segment in given):
                refuse_foreign(given, predictor.acts.languages, predictor.acts.model)
            found = replace(predictor, map=map)(given, keep_segments)
            return found if ignore_checked else with_checked(given, found, predictor.acts)

        return ahead(tag, conversations, self._threads)
