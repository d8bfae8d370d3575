"""Speech to timed words, by faster-whisper."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.utils import _MODELS
from faster_whisper.vad import VadOptions, get_speech_timestamps
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from dialact.audio.sound import RATE, Samples
from dialact.core.errors import DialactError
from dialact.core.words import Word

DEFAULT = "small"

# Whisper leaves out what subtitles do, unless it seems to be going on with a verbatim transcript.
_VERBATIM = {"en": "Mm-hmm. Um, so, yeah. Uh-huh. Okay, right. Uh, well, I, I mean, hmm."}
_SPEECH = VadOptions(max_speech_duration_s=28, min_silence_duration_ms=300, speech_pad_ms=250)
_FILES = ["config.json", "preprocessor_config.json", "model.bin", "tokenizer.json", "vocabulary.*"]
_LOOPING = 2.4  # how far a text compresses when the decoder has got stuck
_SHORT_WORD = 0.15  # seconds
_BATCH = 4
_CONVERT = "Convert a Whisper model with ct2-transformers-converter, and give its folder."


class Recogniser:
    """For one recording, whose language it keeps once it has heard it."""

    def __init__(self, name: str | None, language: str | None, threads: int) -> None:
        self._model, self.language = _loaded(name or DEFAULT, threads), language
        if language and language not in self._model.supported_languages:
            raise DialactError(f"the recogniser does not know the language {language!r:.20}")

    def __call__(self, samples: Samples, offset: float) -> list[Word]:
        """Only what holds speech is heard, since Whisper invents words for silence."""
        if not (spans := speech_in(samples)):
            return []
        if not self.language:
            first = samples[round(spans[0][0] * RATE) :][: 90 * RATE]
            one = not self._model.model.is_multilingual
            self.language = "en" if one else self._model.detect_language(first, vad_filter=True)[0]
        how = {"language": self.language, "word_timestamps": True, "beam_size": 1}
        segments, _ = BatchedInferencePipeline(self._model).transcribe(
            samples,
            vad_parameters=_SPEECH,
            initial_prompt=_VERBATIM.get(self.language or ""),
            batch_size=_BATCH,
            **how,
        )
        words: list[Word] = []
        for segment in list(segments):
            if segment.compression_ratio <= _LOOPING:
                words += _words([segment], offset)
                continue
            # Unlike the batched decoder, this one tries again until it is no longer stuck.
            start = max((words[-1].end or 0) - offset if words else 0, segment.start - 1)
            stop = next((end for _, end in spans if end >= segment.end), segment.end)
            part = samples[round(start * RATE) : round(stop * RATE)]
            again, _ = self._model.transcribe(part, vad_filter=True, **how)
            words += _words(again, offset + start)
        return _placed(words, [(offset + start, offset + end) for start, end in spans])


def speech_in(samples: Samples, options: VadOptions = _SPEECH) -> list[tuple[float, float]]:
    """The starts and ends of speech, in seconds."""
    return [(s["start"] / RATE, s["end"] / RATE) for s in get_speech_timestamps(samples, options)]


def _placed(words: list[Word], spans: list[tuple[float, float]]) -> list[Word]:
    """With the silences cut out, Whisper often puts a sentence's first word before one of them."""
    ends = [end for _, end in spans]

    def span_of(word: Word) -> int:
        return min(bisect_left(ends, ((word.start or 0) + (word.end or 0)) / 2), len(ends) - 1)

    placed: list[Word] = []
    for word, following in zip_longest(words, words[1:]):
        own, start, end = span_of(word), word.start or 0, word.end or 0
        before = placed[-1] if placed and span_of(placed[-1]) == own else None
        opens = before and before.text[-1] in ".?!" and word.text[-1] not in ".?!"
        if opens and following and span_of(following) > own:
            own, end = span_of(following), following.start or 0
            start = end - _SHORT_WORD
        start = round(max(start, min(spans[own][0], end)), 2)
        placed.append(replace(word, start=start, end=end))
    return placed


def _words(segments: Iterable[Any], offset: float) -> Iterator[Word]:
    """Whisper's pieces begin with a space where they begin a word."""
    for segment in segments:
        words: list[Word] = []
        for piece in segment.words:
            start, end = (round(offset + float(time), 2) for time in (piece.start, piece.end))
            if words and not piece.word[:1].isspace():
                words[-1] = replace(words[-1], text=words[-1].text + piece.word, end=end)
            elif text := piece.word.strip():
                words.append(Word(text, "", start, max(start, end)))
        yield from (word for word in words if re.search(r"\w", word.text))


@lru_cache(maxsize=1)
def _loaded(name: str, threads: int) -> Any:
    folder = Path(name) if Path(name).is_dir() else _downloaded(name)
    if not (folder / "model.bin").is_file():
        raise DialactError(f"the recogniser {name} is not a faster-whisper model. {_CONVERT}")
    try:
        return WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=threads)
    except RuntimeError as error:
        raise DialactError(f"the recogniser {name} is damaged ({error}). {_CONVERT}") from None


def _downloaded(name: str) -> Path:
    """The hub is asked only for a model that is not on this machine yet."""
    if name not in _MODELS and name.count("/") != 1:
        raise DialactError(
            f"the recogniser {name} is not a folder, nor one of {', '.join(_MODELS)}."
        )
    repository = _MODELS.get(name, name)
    try:
        try:
            folder = Path(
                snapshot_download(repository, allow_patterns=_FILES, local_files_only=True)
            )
            if (folder / "model.bin").is_file():
                return folder
        except LocalEntryNotFoundError:
            pass
        return Path(snapshot_download(repository, allow_patterns=_FILES))
    except (OSError, HFValidationError) as error:
        raise DialactError(
            f"cannot download the recogniser {repository} ({type(error).__name__}). Check the name "
            "and the connection, or give a folder with --recogniser."
        ) from None
