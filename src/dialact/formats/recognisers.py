"""The JSON of speech recognisers."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby
from typing import Any

from dialact.core.errors import DialactError
from dialact.formats.rows import Row, parse_row
from dialact.formats.timing import Heard, Spoken, by_time, filled, row_of, seconds, utterances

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
    if isinstance(value, list) and value and isinstance(first := value[0], dict):
        bare = "speaker" not in first and {"start", "text"} <= first.keys()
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
    plain = "text" in value and value.keys() <= {"text", "usage"}
    if plain or value.keys() & {"segments", "words", "word_segments"}:
        return "Whisper", _whisper
    return None


def _label(value: object, prefix: str = "") -> str:
    return "" if value is None else f"{prefix}{value}".removesuffix(".0")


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
        speaker = _label(word.get("speaker", word.get("speaker_id"))) or speaker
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
    if ours == theirs:
        return [Spoken(word, *piece[1:]) for word, piece in zip(words, pieces, strict=True)]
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

    def words(items: Any, channel: str) -> list[Heard]:
        heard: list[Heard] = []
        for item in items:
            text = item["alternatives"][0]["content"]
            if item.get("type") == "punctuation" and heard:
                heard[-1] = (heard[-1][0] + text, *heard[-1][1:])
                continue
            start, end = item.get("start_time"), item.get("end_time")
            speaker = channel or item.get("speaker_label") or speakers.get((start, end), "")
            heard.append((text, speaker, seconds(start), seconds(end)))
        return heard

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
        words = best.get("words") or []
        keys = {word.get("speaker") for word in words}
        names = {key: f"{side} {_label(key, 'Speaker ')}".strip() for key in keys}
        rows += utterances(
            (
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
    def spoken(part: Any, turn: Any) -> Spoken:
        speaker = turn.get("speaker") or part.get("speaker") or part.get("channel") or ""
        start, end = seconds(part.get("start"), 1000), seconds(part.get("end"), 1000)
        return Spoken(part["text"] or "", str(speaker), start, end)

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
                if isinstance(start, str) and ":" in start:  # a typist's rough clock time
                    start = end = None
                pieces.append(
                    Spoken(element["value"].strip(), speaker, seconds(start), seconds(end))
                )
        if words := _spell_as(text, pieces):
            yield row_of(words)
