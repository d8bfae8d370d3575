"""Speech to timed words, by faster-whisper."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby, pairwise, product
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from faster_whisper import BatchedInferencePipeline, WhisperModel
from faster_whisper.utils import _MODELS
from faster_whisper.vad import VadOptions, get_speech_timestamps
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, LocalEntryNotFoundError

from dialact.audio.sound import RATE, Samples
from dialact.core.errors import DialactError
from dialact.core.words import SENTENCE_ENDS, Word, touch

DEFAULT = "small"

Span = tuple[float, float]  # in seconds

# Whisper leaves out what subtitles do, unless it seems to be going on with a verbatim transcript.
_VERBATIM = {"en": "Mm-hmm. Um, so, yeah. Uh-huh. Okay, right. Uh, well, I, I mean, hmm."}
_SPEECH = VadOptions(max_speech_duration_s=28, min_silence_duration_ms=300, speech_pad_ms=250)
_FILES = ["config.json", "preprocessor_config.json", "model.bin", "tokenizer.json", "vocabulary.*"]
_WINDOW, _LONG_GAP = 29, 1.5  # seconds
_MORE_TRIES, _WORTH_ANOTHER = 2, 10  # the second in words that a try found
_SURE = -1.0  # a mean log probability
_LONGEST_LOOP, _REPEATS, _LONGEST_WORD = 12, 4, 80
_BATCH = 8
_CONVERT = "Convert a Whisper model with ct2-transformers-converter, and give its folder."


class Recogniser:
    """For one recording, whose language it keeps once it has heard it."""

    def __init__(self, name: str | None, language: str | None, threads: int, workers: int) -> None:
        """Up to `workers` calls share the threads, which is faster than one with them all."""
        self._deciding = Lock()
        self._batch = _BATCH if threads > 1 else 1  # one of many processes must spare memory
        self._model, self.language = _loaded(name or DEFAULT, threads // workers, workers), language
        if language and language not in self._model.supported_languages:
            raise DialactError(f"the recogniser does not know the language {language!r:.20}")

    def __call__(self, samples: Samples, offset: float) -> list[Word]:
        """Only what holds speech is heard, since Whisper invents words for silence."""
        if not (spans := speech_in(samples)):
            return []
        with self._deciding:
            self.language = self.language or self._language_of(samples, spans)
        words = self._heard(samples, spans)
        # Whisper may skip a backchannel, or stop halfway through what it is given.
        for _ in range(_MORE_TRIES):
            if not (missed := _unheard(spans, words)):
                break
            more = self._heard(samples, missed, again=True)
            words = sorted(words + more, key=lambda word: word.start or 0)
            if len(more) < _WORTH_ANOTHER:
                break
        return [_moved(word, offset) for word in words]

    def _language_of(self, samples: Samples, spans: list[Span]) -> str:
        if not self._model.model.is_multilingual:
            return "en"
        speech = np.concatenate(_parts(samples, spans))[: 3 * _WINDOW * RATE]
        return str(self._model.detect_language(speech, language_detection_segments=3)[0])

    def _heard(self, samples: Samples, spans: list[Span], again: bool = False) -> list[Word]:
        """The spans are put end to end, to fill Whisper's windows."""
        parts = _parts(samples, spans)
        edges = [0.0, *accumulate(len(part) / RATE for part in parts)]
        cuts = [0.0]
        for start, end in pairwise(edges):
            cuts += [start] * (end - cuts[-1] > _WINDOW and start > cuts[-1])
        windows = [{"start": start, "end": end} for start, end in pairwise([*cuts, edges[-1]])]
        segments, _ = BatchedInferencePipeline(self._model).transcribe(
            np.concatenate(parts),
            clip_timestamps=windows,
            language=self.language,
            initial_prompt=None if again else _VERBATIM.get(self.language or ""),
            without_timestamps=False,  # or it skips whole sentences
            word_timestamps=True,
            beam_size=1,
            batch_size=self._batch,
        )
        # What was passed over once may be only noise.
        sure = (segment for segment in segments if not again or segment.avg_logprob > _SURE)
        each = ([w for s in own for w in _words(s)] for _, own in groupby(sure, lambda s: s.seek))
        return _placed([word for window in each for word in _unstuck(window)], spans, edges)


def speech_in(samples: Samples, options: VadOptions = _SPEECH) -> list[Span]:
    return [(s["start"] / RATE, s["end"] / RATE) for s in get_speech_timestamps(samples, options)]


def _parts(samples: Samples, spans: list[Span]) -> list[Samples]:
    return [samples[round(start * RATE) : round(end * RATE)] for start, end in spans]


def _unheard(spans: list[Span], words: list[Word]) -> list[Span]:
    """The spans without a word, and the long stretches without one in the others."""
    missed: list[Span] = []
    for start, end in spans:
        inside = [(w.start or 0, w.end or 0) for w in words if start <= _middle(w) <= end]
        gaps = zip([start, *(b for _, b in inside)], [*(a for a, _ in inside), end], strict=True)
        missed += ((a, b) for a, b in gaps if not inside or b - a > _LONG_GAP)
    return missed


def _middle(word: Word) -> float:
    return ((word.start or 0) + (word.end or 0)) / 2


def _moved(word: Word, by: float) -> Word:
    return replace(word, start=round((word.start or 0) + by, 2), end=round((word.end or 0) + by, 2))


def _placed(words: list[Word], spans: list[Span], edges: list[float]) -> list[Word]:
    """With their times in the recording, from those in the spans put end to end."""
    owners = [min(bisect_right(edges, _middle(word)), len(spans)) - 1 for word in words]
    # Whisper often starts a sentence's first word in the silence before it.
    for at in range(1, len(words) - 1):
        opens = words[at - 1].text[-1] in SENTENCE_ENDS and words[at].text[-1] not in SENTENCE_ENDS
        if opens and owners[at - 1] == owners[at]:
            owners[at] = owners[at + 1]
    placed = []
    for word, own in zip(words, owners, strict=True):
        start, end = (min(max(t or 0, edges[own]), edges[own + 1]) for t in (word.start, word.end))
        placed.append(_moved(replace(word, start=start, end=end), spans[own][0] - edges[own]))
    return placed


def _words(segment: Any) -> list[Word]:
    """Whisper's pieces begin with a space where they begin a word, if the script has spaces."""
    words: list[Word] = []
    for piece in segment.words:
        if words and not (piece.word[:1].isspace() or touch(words[-1].text, piece.word)):
            words[-1] = replace(words[-1], text=words[-1].text + piece.word, end=float(piece.end))
        elif text := piece.word.strip():
            words.append(Word(text, "", float(piece.start), float(piece.end)))
    return [word for word in words if re.search(r"\w", word.text)]


def _unstuck(words: list[Word]) -> list[Word]:
    """A stuck decoder says a phrase again and again, in no time. What follows is heard afresh."""
    texts = [word.text.lower() for word in words]
    for at, size in product(range(len(words)), range(1, _LONGEST_LOOP)):
        times = _REPEATS if size > 1 else 2 * _REPEATS
        if texts[at : at + size] * times == texts[at : at + size * times]:
            return words[: at + size]
    return [word for word in words if len(word.text) < _LONGEST_WORD or not word.text.isascii()]


def folder_of(name: str) -> Path:
    folder = Path(name) if Path(name).is_dir() else _downloaded(name)
    if not (folder / "model.bin").is_file():
        raise DialactError(f"the recogniser {name} is not a faster-whisper model. {_CONVERT}")
    return folder


@lru_cache(maxsize=1)
def _loaded(name: str, threads: int, workers: int) -> Any:
    folder = folder_of(name)
    try:
        return WhisperModel(
            str(folder), "cpu", compute_type="int8", cpu_threads=threads, num_workers=workers
        )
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
