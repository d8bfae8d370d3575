"""The JSON of speech recognisers."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby
from typing import Any

from dialact.core.errors import DialactError
from dialact.formats.rows import Row, parse_row
from dialact.formats.timing import Spoken, by_time, filled, row_of, seconds, utterances

NAMES = "Whisper, WhisperX, AWS Transcribe, Deepgram, AssemblyAI or Rev"


def read(value: Any) -> list[Row] | None:
    """The rows of a recogniser's result, or None if `value` is not one."""
    if (found := _recogniser(value)) is None:
        return None
    name, reader = found
    try:
        return list(reader(value))
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
        detail = f"{error} is missing" if isinstance(error, KeyError) else error
        raise DialactError(
            f"it looks like the output of {name}, but not all of it does ({detail!s:.100}). "
            "Export it again, unedited."
        ) from None


def _recogniser(value: Any) -> tuple[str, Callable[[Any], Iterator[Row]]] | None:
    if not isinstance(value, dict) or "speaker" in value:
        return None
    results = value["results"] if isinstance(value.get("results"), dict) else {}
    if "channels" in results:
        return "Deepgram", _deepgram
    if results.keys() & {"items", "transcripts"}:
        return "AWS Transcribe", _aws
    if "monologues" in value:
        return "Rev", _rev
    if value.keys() & {"utterances", "audio_url", "audio_duration"}:
        return "AssemblyAI", _assemblyai
    plain = "text" in value and value.keys() <= {"text", "usage"}
    if plain or value.keys() & {"segments", "words", "word_segments"}:
        return "Whisper", _whisper
    return None


def _label(value: object, prefix: str = "") -> str:
    return "" if value is None else f"{prefix}{value}"


def _whisper(result: Any) -> Iterator[Row]:
    loose = result.get("words") or result.get("word_segments") or []
    segments = result.get("segments") or [{"text": result.get("text"), "words": loose}]
    if loose and not any(segment.get("words") for segment in segments):
        segments = _deal(loose, segments)
    for segment in segments:
        row = parse_row(0, {**segment, "speaker": segment.get("speaker"), "confidence": None})
        words = _spell_as(row.text, list(_whisper_words(segment, row.speaker)))
        if not words:
            yield row
        for _, turn in groupby(filled(words, row.start, row.end), lambda word: word.speaker):
            yield row_of(list(turn))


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


def _whisper_words(segment: Any, speaker: str) -> Iterator[Spoken]:
    words = segment.get("words") or []
    # WhisperX gives numerals neither times nor a speaker: they go with their neighbour.
    speaker = next((_label(w["speaker"]) for w in words if w.get("speaker") is not None), speaker)
    for word in words:
        speaker = _label(word.get("speaker")) or speaker
        text = (word["word"] if "word" in word else word["text"]).strip()
        if text and text != "[*]":  # whisper-timestamped's mark for a hesitation
            yield Spoken(text, speaker, seconds(word.get("start")), seconds(word.get("end")))


def _spell_as(text: str, pieces: list[Spoken]) -> list[Spoken]:
    """The words of `text`, timed by pieces that may be cut or punctuated otherwise.

    If the letters differ, the text was corrected: it wins, unless only the pieces say who spoke.
    """

    def letters(word: str) -> str:
        return word if word.isalnum() else "".join(filter(str.isalnum, word))

    words = text.split()
    if not words or words == [piece.text for piece in pieces]:
        return pieces
    ours, theirs = [letters(word) for word in words], [letters(piece.text) for piece in pieces]
    if not pieces or "".join(ours).lower() != "".join(theirs).lower():
        speakers = {piece.speaker for piece in pieces}
        if len(speakers) > 1:
            return pieces
        return [Spoken(word, speaker, None, None) for speaker in speakers for word in words]
    stops = list(accumulate(map(len, theirs)))
    spelled = []
    for word, stop, own in zip(words, accumulate(map(len, ours)), ours, strict=True):
        first, last = (
            pieces[min(bisect_right(stops, at), len(pieces) - 1)]
            for at in (stop - max(len(own), 1), stop - 1)
        )
        spelled.append(Spoken(word, first.speaker, first.start, last.end))
    return spelled


def _aws(job: Any) -> Iterator[Row]:
    results = job["results"]
    speakers = {
        (item["start_time"], item["end_time"]): item.get("speaker_label") or part["speaker_label"]
        for part in (results.get("speaker_labels") or {}).get("segments") or []
        for item in part.get("items") or []
    }

    def words(items: Any, channel: str) -> list[Spoken]:
        spoken: list[Spoken] = []
        for item in items:
            text = item["alternatives"][0]["content"].strip()
            if item.get("type") == "punctuation" and spoken:
                spoken[-1] = spoken[-1]._replace(text=spoken[-1].text + text)
                continue
            times = item.get("start_time"), item.get("end_time")
            speaker = channel or item.get("speaker_label") or speakers.get(times)
            spoken.append(Spoken(text, _label(speaker), seconds(times[0]), seconds(times[1])))
        return spoken

    if channels := (results.get("channel_labels") or {}).get("channels"):
        several = len(channels) > 1
        streams = (words(c["items"] or [], c["channel_label"] * several) for c in channels)
        yield from by_time(row for stream in streams for row in utterances(stream))
    elif results.get("items"):
        yield from utterances(words(results["items"], ""))
    else:
        yield from (parse_row(0, {"text": part["transcript"]}) for part in results["transcripts"])


def _deepgram(response: Any) -> Iterator[Row]:
    channels = response["results"]["channels"]
    rows: list[Row] = []
    for number, channel in enumerate(channels):
        best = (channel["alternatives"] or [{}])[0]
        side = f"Channel {number}" if len(channels) > 1 else ""
        rows += utterances(
            Spoken(
                word.get("punctuated_word") or word["word"],
                f"{side} {_label(word.get('speaker'), 'Speaker ')}".strip(),
                seconds(word.get("start")),
                seconds(word.get("end")),
            )
            for word in best.get("words") or []
        )
        if not best.get("words"):
            rows.append(parse_row(0, {"speaker": side, "text": best.get("transcript")}))
    yield from by_time(rows) if len(channels) > 1 else rows


def _assemblyai(transcript: Any) -> Iterator[Row]:
    def spoken(part: Any, turn: Any) -> Spoken:
        labels = (source.get(key) for source in (turn, part) for key in ("speaker", "channel"))
        speaker = next((_label(label) for label in labels if label is not None), "")
        times = (seconds(part.get(key), per_second=1000) for key in ("start", "end"))
        return Spoken(part["text"] or "", speaker, *times)

    if transcript.get("error"):
        raise DialactError(f"the recogniser failed: {transcript['error']!s:.200}")
    if turns := transcript.get("utterances"):
        for turn in turns:
            whole = spoken(turn, turn)
            words = _spell_as(whole.text, [spoken(word, turn) for word in turn.get("words") or []])
            yield row_of(words) if words else parse_row(0, whole._asdict())
    elif transcript.get("words"):
        yield from utterances(spoken(word, {}) for word in transcript["words"])
    else:
        yield parse_row(0, {"text": transcript.get("text")})


def _rev(transcript: Any) -> Iterator[Row]:
    for monologue in transcript["monologues"]:
        name = monologue.get("speaker_name") or (monologue.get("speaker_info") or {}).get(
            "display_name"
        )
        speaker = _label(name) or _label(monologue.get("speaker"), "Speaker ")
        text, pieces = "", []
        after_word = False
        for element in monologue["elements"] or []:
            is_word = element["type"] != "punct"
            text += " " * (is_word and (after_word or text[-1:] in ",.?!")) + element["value"]
            after_word = is_word
            if is_word:
                start = element.get("ts", element.get("timestamp"))
                end = element.get("end_ts", element.get("end_timestamp"))
                times = (
                    None if isinstance(t, str) and ":" in t else seconds(t) for t in (start, end)
                )
                pieces.append(Spoken(element["value"].strip(), speaker, *times))
        if words := _spell_as(text, pieces):
            yield row_of(words)
