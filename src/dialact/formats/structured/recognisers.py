"""The recognisers whose JSON takes more than a shape's paths to read."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from dialact.core.errors import DialactError
from dialact.core.record import FIELDS
from dialact.core.words import Word
from dialact.formats.checks.units import SLOWEST
from dialact.formats.rows import Row, other_keys, parse_row
from dialact.formats.structured.records import field_keys, has
from dialact.formats.structured.spelling import label, spell_as, timed_rows
from dialact.formats.timing import by_time, row_of, seconds, utterances

_OF_WHISPER = {
    "text", "speaker", "start", "end", "words", "chars", "seek", "tokens", "temperature",
    "avg_logprob", "compression_ratio", "no_speech_prob", "confidence",
}  # fmt: skip
_OF_ASSEMBLYAI = ("utterances", "sentences", "paragraphs")


def read(value: Any) -> tuple[str, list[Row]] | None:
    """The recogniser's name and the rows of its result, or None if `value` is not one."""
    if (found := _recogniser(value)) is None:
        return None
    name, reader = found
    with unedited(name):
        return name, list(reader(value))


@contextmanager
def unedited(name: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DialactError(
            f"it looks like the output of {name}, but not all of it does ({detail!s:.100}). "
            "Export it again, unedited."
        ) from None


def _recogniser(value: Any) -> tuple[str, Callable[[Any], Iterator[Row]]] | None:
    if isinstance(value, list) and value and isinstance(first := value[0], dict):
        if first.keys() & {"words", "confidence"} and _in_milliseconds(value):
            return "AssemblyAI", lambda turns: _assemblyai({"utterances": turns})
        unnamed = any(isinstance(item, dict) and not has(item, "speaker") for item in value)
        bare = unnamed and {"start", "text"} <= first.keys()
        return ("Whisper", lambda segments: _whisper({"segments": segments})) if bare else None
    if not isinstance(value, dict) or "speaker" in value:
        return None
    results = value["results"] if isinstance(value.get("results"), dict) else {}
    if "channels" in results:
        return "Deepgram", _deepgram
    if results.keys() & {"items", "transcripts"}:
        return "AWS Transcribe", _aws
    if "monologues" in value:
        return "Rev", _rev
    if value.keys() & {"audio_url", "audio_duration"} or {"utterances", "words"} <= value.keys():
        return "AssemblyAI", _assemblyai
    if any(_in_milliseconds(value.get(key)) for key in _OF_ASSEMBLYAI):
        return "AssemblyAI", _assemblyai
    plain = "text" in value and value.keys() <= {"text", "usage"}
    if plain or value.keys() & {"segments", "words", "word_segments"}:
        return "Whisper", _whisper
    return None


def _in_milliseconds(turns: Any) -> bool:
    """Whether these are turns whose times are whole numbers that cannot be seconds."""
    try:
        top = turns[:50]
        whole = all(turn["start"] % 1 == turn["end"] % 1 == 0 and "act" not in turn for turn in top)
        paces = sorted(
            (turn["end"] - turn["start"]) / (turn["text"].count(" ") + 1) for turn in top
        )
        return bool(whole and paces[len(paces) // 2] > SLOWEST)
    except (LookupError, TypeError, AttributeError, OverflowError):
        return False


def _whisper(result: Any) -> Iterator[Row]:
    loose = result.get("words") or result.get("word_segments") or []
    segments = result.get("segments") or [{"text": result.get("text"), "words": loose}]
    if loose and not any(segment.get("words") for segment in segments):
        segments = _deal(loose, segments)
    for segment in segments:
        key = field_keys(segment).get("speaker", "speaker")
        row = parse_row(0, {**segment, "speaker": segment.get(key), "confidence": None})
        if not _OF_WHISPER.issuperset(segment):
            own = {key, "id" if segment.keys() & {"seek", "tokens"} else "", *FIELDS}
            row = row._replace(extra=other_keys(segment, _OF_WHISPER | own))
        yield from timed_rows(row, _whisper_words(segment, row.speaker))


def _deal(words: list[Any], segments: list[Any]) -> list[Any]:
    """Give each segment the words of a separate list that start in it."""
    starts = [seconds(segment.get("start")) or 0 for segment in segments]
    dealt = [{**segment, "words": []} for segment in segments]
    at = 0
    for word in words:
        if (start := seconds(word.get("start"))) is not None:
            at = max(0, bisect_right(starts, start + 1e-3) - 1)
        dealt[at]["words"].append(word)
    return dealt


def _whisper_words(segment: Any, speaker: str) -> list[Word]:
    words = segment.get("words") or []
    # WhisperX gives numerals neither times nor a speaker: they go with their neighbour.
    speaker = next((label(w["speaker"]) for w in words if w.get("speaker") is not None), speaker)
    heard = []
    for word in words:
        if (own := word.get("speaker", word.get("speaker_id"))) != speaker:
            speaker = label(own) or speaker
        text = (word["word"] if "word" in word else word["text"]).strip()
        if text and text != "[*]":  # whisper-timestamped's mark for a hesitation
            heard.append(Word(text, speaker, seconds(word.get("start")), seconds(word.get("end"))))
    return heard


def _aws(job: Any) -> Iterator[Row]:
    results = job["results"]
    labels = results.get("speaker_labels") or []
    speakers: dict[tuple[Any, ...], str] = {}  # by times, and by channel and times
    for group in labels if isinstance(labels, list) else [labels]:
        for part in group.get("segments") or []:
            for item in part.get("items") or []:
                span, who = (item["start_time"], item["end_time"]), item.get("speaker_label")
                channel = part.get("channel_label") or group.get("channel_label")
                speakers[span] = speakers[channel, *span] = who or part["speaker_label"]
    streams = {
        channel["channel_label"]: channel["items"] or []
        for channel in (results.get("channel_labels") or {}).get("channels") or []
    }
    listed = bool(streams)
    channel = ""
    for item in results.get("items") or []:
        channel = item.get("channel_label", channel)
        if not listed:
            streams.setdefault(channel, []).append(item)
        elif who := item.get("speaker_label"):
            speakers[channel, item.get("start_time"), item.get("end_time")] = who
    if not streams:
        yield from (parse_row(0, {"text": part["transcript"]}) for part in results["transcripts"])
        return
    heard = {name: _aws_words(items, name, speakers) for name, items in streams.items()}
    if len(heard) == 1:
        yield from utterances(next(iter(heard.values())))
        return
    rows: list[Row] = []
    for name, words in heard.items():  # a channel is one person, unless its speakers differ
        crowded = len({word.speaker for word in words} - {""}) > 1
        rows += utterances(
            Word(w.text, f"{name} {w.speaker}" if crowded else name, w.start, w.end) for w in words
        )
    yield from by_time(rows)


def _aws_words(items: Any, channel: str, speakers: dict[tuple[Any, ...], str]) -> list[Word]:
    heard: list[Word] = []
    for item in items:
        text = item["alternatives"][0]["content"]
        if item.get("type") == "punctuation" and heard:
            heard[-1] = replace(heard[-1], text=heard[-1].text + text)
            continue
        start, end = item.get("start_time"), item.get("end_time")
        speaker = item.get("speaker_label") or (
            speakers.get((channel, start, end)) or speakers.get((start, end), "")
        )
        heard.append(Word(text, speaker, seconds(start), seconds(end)))
    return heard


def _deepgram(response: Any) -> Iterator[Row]:
    channels = response["results"]["channels"]
    rows: list[Row] = []
    for number, channel in enumerate(channels):
        best = (channel["alternatives"] or [{}])[0]
        side = f"Channel {number}" if len(channels) > 1 else ""
        words = best.get("words") or []
        keys = {word.get("speaker") for word in words}
        names = {key: f"{side} {label(key, 'Speaker ')}".strip() for key in keys}
        rows += utterances(
            Word(
                word.get("punctuated_word") or word["word"],
                names[word.get("speaker")],
                seconds(word.get("start")),
                seconds(word.get("end")),
            )
            for word in words
        )
        if not words:
            rows.append(parse_row(0, {"speaker": side, "text": best.get("transcript")}))
    yield from by_time(rows) if len(channels) > 1 else rows


def _assemblyai(transcript: Any) -> Iterator[Row]:
    def spoken(part: Any, turn: Any) -> Word:
        speaker = turn.get("speaker") or part.get("speaker") or part.get("channel") or ""
        start, end = seconds(part.get("start"), 1000), seconds(part.get("end"), 1000)
        return Word(part["text"] or "", str(speaker), start, end)

    if transcript.get("error"):
        raise DialactError(f"the recogniser failed: {transcript['error']!s:.200}")
    if turns := next(filter(None, map(transcript.get, _OF_ASSEMBLYAI)), None):
        for turn in turns:
            whole = spoken(turn, turn)
            words = spell_as(whole.text, [spoken(word, turn) for word in turn.get("words") or []])
            yield row_of(words) if words else parse_row(0, asdict(whole))
    elif transcript.get("words"):
        yield from utterances(spoken(word, {}) for word in transcript["words"])
    else:
        yield parse_row(0, {"text": transcript.get("text")})


def _rev(transcript: Any) -> Iterator[Row]:
    for monologue in transcript["monologues"]:
        name = monologue.get("speaker_name") or (monologue.get("speaker_info") or {}).get(
            "display_name"
        )
        speaker = label(name) or label(monologue.get("speaker"), "Speaker ")
        text, pieces = "", []
        after_word = False
        for element in monologue["elements"] or []:
            is_word = element["type"] != "punct"
            text += " " * (is_word and (after_word or text[-1:] in ",.?!")) + element["value"]
            after_word = is_word
            if is_word:
                start = element.get("ts", element.get("timestamp"))
                end = element.get("end_ts", element.get("end_timestamp"))
                if isinstance(start, str) and ":" in start:  # a typist's rough clock time
                    start = end = None
                pieces.append(Word(element["value"].strip(), speaker, seconds(start), seconds(end)))
        if words := spell_as(text, pieces):
            yield row_of(words)
