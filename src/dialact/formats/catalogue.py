"""The formats that dialact reads, and how a file's own is found."""

import os
import re
import zipfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path, PurePath
from typing import NamedTuple

from dialact.core.errors import DialactError
from dialact.core.record import FIELDS
from dialact.formats.decoding import check_encoding
from dialact.formats.source import Document, Options, Source
from dialact.formats.tables.names import IN_MILLISECONDS


class Format(NamedTuple):
    title: str
    reader: str  # "module.function", imported only when it is needed
    suffixes: tuple[str, ...] = ()
    opening: str | None = None  # what its text starts with, where that is unmistakable
    states_units: bool = True  # of its times

    def read(self, source: Source) -> Document:
        module, function = self.reader.rsplit(".", 1)
        read: Callable[[Source], Document] = getattr(
            import_module(f"dialact.formats.{module}"), function
        )
        return read(source)


FORMATS = {
    "csv": Format("Table", "tables.separated.read", (".csv", ".tsv"), states_units=False),
    "xlsx": Format("Workbook", "tables.workbook.read", (".xlsx",), states_units=False),
    "json": Format(
        "JSON",
        "structured.files.read",
        (".json", ".jsonl", ".ndjson"),
        r'(?:\[\s*){0,2}\{\s*"',
        states_units=False,
    ),
    "captions": Format(
        "Captions",
        "captions.files.read",
        (".vtt", ".srt", ".sbv"),
        r"WEBVTT|\d+\s+[\d:.,]+ ?-->|\d+:\d\d:\d\d\.\d{3},\d+:\d\d:\d\d\.\d{3}[^\S\n]*\n",
    ),
    "elan": Format(
        "ELAN", "annotation.elan.read", (".eaf",), r"(?:<\?xml[^>]*>\s*)?<ANNOTATION_DOCUMENT"
    ),
    "textgrid": Format(
        "TextGrid",
        "annotation.textgrid.read",
        (".textgrid",),
        r'File type = "ooTextFile|"Praat chronological',
    ),
    "chat": Format("CHAT", "annotation.talkbank.read", (".cha",), r"@UTF8|@Begin"),
    "stm": Format("STM", "annotation.nist.read_stm", (".stm",), states_units=False),
    "ctm": Format("CTM", "annotation.nist.read_ctm", (".ctm",), states_units=False),
    "docx": Format("Word document", "text.word.read", (".docx",)),
    "text": Format("Text", "text.turns.read_text", (".txt", ".text", ".md", "")),
    "plain": Format("Lines without speakers", "text.turns.read_plain"),
    "convokit": Format("ConvoKit", "structured.convokit.read"),
    "recording": Format(
        "Recording",
        "recordings.read",
        (".wav", ".mp3", ".m4a", ".flac", ".ogg", ".opus", ".mp4", ".webm", ".mov", ".mkv", ".aac"),
    ),
}
_MOST_VOICES = 30
_SOUND = re.compile(
    rb"RIFF....WAVE|fLaC[\0\x80]|OggS\0|ID3[\2-\4]|\x1aE\xdf\xa3|\0...ftyp", re.DOTALL
)
_COMMENTS = r"(?:;;.*\n\s*)*+"
_NIST = {
    "stm": re.compile(rf"\s*{_COMMENTS}(?:\S+ \S+ \S+ \d+\.\d+ \d+\.\d+(?: .*)?(?:\n|$)){{2}}"),
    "ctm": re.compile(rf"\s*{_COMMENTS}(?:\S+ \S+ \d+\.\d+ \d+\.\d+ \S.*(?:\n|$)){{2}}"),
}
_UNRELATED = re.compile(
    r"\s*(?:<[?!]|<html|%PDF|\{\\rtf|#!)|[^\x01-\x08\x0e-\x12]{0,500}[\x01-\x08\x0e-\x12]{2}",
    re.IGNORECASE,
)


def format_of_suffix(suffix: str) -> str | None:
    return next((name for name, f in FORMATS.items() if suffix.lower() in f.suffixes), None)


def is_recording(path: PurePath) -> bool:
    return path.suffix.lower() in FORMATS["recording"].suffixes


def recording_of(path: Path) -> Path | None:
    """The file itself, or the recording that lies beside a transcript under its name."""
    if is_recording(path):
        return path
    endings = FORMATS["recording"].suffixes if path.suffix else ()
    spelled = (*endings, *map(str.upper, endings))
    return next(filter(os.path.isfile, map(path.with_suffix, spelled)), None)


def check_options(options: Options) -> None:
    if options.format and options.format not in FORMATS:
        raise DialactError(f"unknown format {options.format!r}. Choose from {', '.join(FORMATS)}.")
    if options.voices is not None and not 0 < options.voices <= _MOST_VOICES:
        raise DialactError(f"the number of voices must be from 1 to {_MOST_VOICES}")
    if options.encoding:
        check_encoding(options.encoding)
    if unknown := options.columns.keys() - {*FIELDS, *IN_MILLISECONDS}:
        raise DialactError(f"unknown field {unknown.pop()!r}. Choose from {', '.join(FIELDS)}.")


def detect(source: Source) -> str:
    """The format that the user named, or else the one that the content and the name point to."""
    if named := source.options.format:
        return named
    if source.path and source.path.is_dir():
        return "convokit"
    if source.is_our_lines:
        return "json"
    by_name = format_of_suffix(source.name.suffix)
    if by_name == "recording" or (by_name in (None, "text") and _SOUND.match(source.data)):
        return "recording"
    if source.data.startswith(b"PK\x03\x04"):
        members = zipfile.ZipFile(source.package()).namelist()
        for name, folder in (("docx", "word/"), ("xlsx", "xl/")):
            if any(member.startswith(folder) for member in members):
                return name
    elif by_name in ("docx", "xlsx"):
        return by_name
    elif (by_name or not _is_binary(source.data)) and (found := _of_text(source, by_name)):
        return found
    raise DialactError(
        f"not a transcript in a format that dialact reads ({', '.join(FORMATS)}). "
        "Save it as one of these, or name its format with --input-format."
    )


def _is_binary(data: bytes) -> bool:
    return b"\0\0\0" in data[:4096] or data.startswith(b"%PDF")


def _of_text(source: Source, by_name: str | None) -> str | None:
    from dialact.formats.tables import separated
    from dialact.formats.text import choice, names, prefixes

    top = source.text[:20_000].lstrip()
    for name, known in FORMATS.items():
        if known.opening and re.match(known.opening, top):
            return name
    if by_name not in (None, "text"):
        return by_name
    if _UNRELATED.match(top):
        return None
    header = separated.find_header(source.lines, source.options)
    if header and not prefixes.find_prefix(source.lines[header[0].line - 1]):
        return "csv"
    for name, pattern in _NIST.items():
        if pattern.match(top):
            return name
    if by_name or ((first := prefixes.find_prefix(top)) and names.looks_like_name(first.name)):
        return "text"
    chosen = choice.choose(source.lines)
    return "text" if chosen and chosen.layout.weight > 2 else None
