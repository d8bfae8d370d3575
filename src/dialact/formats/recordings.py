"""Reads a recording as its transcript, which is made if none is kept."""

import io
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.core.machine import default_threads
from dialact.formats import kept
from dialact.formats.catalogue import is_recording
from dialact.formats.markup import printable
from dialact.formats.rows import Row, conversation_of
from dialact.formats.source import Document, Options, Source
from dialact.formats.tables import separated
from dialact.formats.timing import by_time, utterances
from dialact.text.language import detect, language_code

_ROWS_TO_TELL_BY = 100
_LAYOUT = "Recording"
_MID_SENTENCE = 2.0  # seconds that a speaker may pause for a backchannel, and keep the floor
_MOST_HOURS, _MOST_UPLOADED = 24, 3


def read(source: Source) -> Document:
    if not (path := source.path) or not path.is_file():
        return _document(*_heard(io.BytesIO(source.data), source, _MOST_UPLOADED, None))
    settings = _settings(source.options)
    if not (found := kept.find(path, settings)):
        title = printable(f"Recognising {path.name}") if source.shows_progress else None
        with path.open("rb") as file:
            rows, language = _heard(file, source, _MOST_HOURS, title)
        found = kept.keep(path, settings | {"language": language}, conversation_of(path.stem, rows))
        if source.shows_progress:
            print(
                printable(f"The transcript of {path.name} is kept in {found.path}"), file=sys.stderr
            )
    if not found.fits(settings):
        source.doubts.append(
            "its corrected transcript was used, though made with other settings. To recognise it "
            "again, first run dialact transcripts --delete on it."
        )
    with suppress(OSError):  # it may have been renamed, and the folder may be read-only
        found.remember(path)
    # A spreadsheet may translate `false`.
    reading = Options(columns={"resumed": ""}, encoding=source.options.encoding)
    try:
        rows = separated.read(Source(found.path, reading, source.doubts)).rows
        if not any(row.text for row in rows):
            raise DialactError("it has no words")
    except DialactError as error:
        raise DialactError(f"its transcript {found.path} cannot be read: {error}") from None
    # Word times that no longer fit a corrected row are estimated from the row's.
    own = [row._replace(line=0, conversation="", doubt=None) for row in rows]
    return _document(own, found.about.get("language"))


def _document(rows: list[Row], language: str | None) -> Document:
    """A recogniser may name another language for a few words that it then writes in English."""
    english = detect([row.text for row in rows[:_ROWS_TO_TELL_BY]]) == "en"
    return Document(rows, layout=_LAYOUT, language=None if english else language)


def is_unheard(path: Path) -> bool:
    """Whether this is a recording of which no transcript is kept."""
    return is_recording(path) and path.is_file() and not kept.find(path, {})


def corrections(path: Path) -> str:
    """Changes whenever someone corrects the transcript, if this is a recording that has one."""
    found = is_recording(path) and path.is_file() and kept.find(path, {})
    return found.corrections if found else ""


def _settings(options: Options) -> dict[str, object]:
    return {
        "recogniser": options.recogniser,
        "voices": options.voices,
        "language": language_code(options.language),
    }


def _heard(
    file: IO[bytes], source: Source, most_hours: float, title: str | None
) -> tuple[list[Row], str | None]:
    require("audio", "reading a recording")
    from dialact.audio.hearing import hear

    options, threads = source.options, source.threads or default_threads()
    how = options.recogniser, options.voices, language_code(options.language)
    streams, language = hear(file, *how, threads, most_hours, title)
    rows = [row for words in streams for row in utterances(words, pause=_MID_SENTENCE)]
    return by_time(rows) if streams[1:] else rows, language
