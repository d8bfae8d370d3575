"""Rows and columns, whether from CSV, a workbook or a Word table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple

from dialact.core.errors import DialactError
from dialact.core.extra import Extra, as_text
from dialact.core.record import FIELDS, KNOWN
from dialact.core.tagsets import GROUPS
from dialact.core.words import squeezed
from dialact.formats.labels import SEPARATOR, Placed, with_label
from dialact.formats.rows import TYPED, Row, RowError, in_seconds, kept_name, parse_row, typed
from dialact.formats.source import Options, Source
from dialact.formats.stated import with_stated
from dialact.formats.tables.names import IN_MILLISECONDS, USUAL, is_in_milliseconds, names_of
from dialact.formats.timing import Calendar

Record = tuple[int, list[str]]  # a line's number and its cells
Cells = dict[int, str | float | None]  # by column, from 0

MOST_TITLE_LINES = 30
_SIGNATURE = ("act", "act_name", "confidence")  # which every release has written
ADDED = (*_SIGNATURE, "act_group")
_ABOUT = ("tagset", "tagged_with")
_PROBABILITY = re.compile(r"[01](?:[.,]\d+)?")
_OURS = "dialact_"  # goes before the added names, where a table has one of them already

_TIMES = ("start", "end")
WHISPER = {"start", "end", "text"}  # the one table that needs no speakers
_DISCORD = {"authorid", "author", "content", "attachments"}


class Header(NamedTuple):
    line: int
    names: list[str]
    fields: dict[str, int]  # the column of each field that the table has
    text_named: bool  # by the user
    titles: Sequence[str] = ()  # the names as they are spelled
    in_milliseconds: frozenset[str] = frozenset()  # of start and end

    @property
    def is_chat(self) -> bool:
        return _DISCORD.issubset(self.names)

    @property
    def layout(self) -> str:
        read = ", ".join(f"{key}={self.titles[at].strip()}" for key, at in self.fields.items())
        return f"{'Discord' if self.is_chat else 'Table'} with {read}"

    def other_columns(self) -> dict[str, int]:
        """Each named column that holds no field, under a name of its own."""
        columns: dict[str, int] = {}
        acts = self.names[self.fields["act"]] if "act" in self.fields else ""
        about = {_OURS * acts.startswith(_OURS) + key: key for key in _ABOUT}
        for at, (name, title) in enumerate(zip(self.names, self.titles, strict=False)):
            if name.removeprefix(_OURS) in _ABOUT:  # only those of the acts that are read
                columns[about.get(name) or (name if _OURS in name else f"input_{name}")] = at
            elif title.strip() and at not in self.fields.values():
                key = name if name in (*TYPED, *KNOWN) else kept_name(squeezed(title))
                columns[f"{key}_{at + 1}" if key in columns else key] = at
        return columns

    @property
    def written_by_us(self) -> bool:
        return all(field in self.fields for field in _SIGNATURE)

    @property
    def is_records(self) -> bool:
        return tuple(self.names[: len(FIELDS) - 1]) == FIELDS[:-1]

    @property
    def only_fields(self) -> bool:
        """Whether segment records would keep all that the table has."""
        lost = () if self.written_by_us else (*ADDED, *KNOWN)
        return self.line == 1 and set(self.names) <= {*FIELDS, *KNOWN, ""}.difference(lost)


def find_header(records: Iterable[Record], options: Options) -> Header | None:
    """The first row that names a speaker and a text column."""
    columns = {IN_MILLISECONDS.get(field, field): name for field, name in options.columns.items()}
    wanted: dict[str, Sequence[str]] = {**USUAL}
    wanted |= {field: names_of([name]) for field, name in columns.items()}
    needed = {"speaker", "text", *columns} - {field for field, name in columns.items() if not name}
    told = {IN_MILLISECONDS[field] for field in options.columns if field in IN_MILLISECONDS}
    for line, cells in islice(records, MOST_TITLE_LINES):
        names = names_of(cells)
        fields = {
            field: names.index(found[0])
            for field, choices in wanted.items()
            if (found := [name for name in choices if name and name in names])
        }
        if (
            needed - ({"speaker"} if {*names} - {""} == WHISPER and not columns else set())
            <= fields.keys()
        ):
            for column in fields.values():
                if names.count(names[column]) > 1:
                    raise RowError(line, f'two columns are named "{names[column]}". Rename one.')
            named = {
                key for key in _TIMES if key in fields and is_in_milliseconds(names[fields[key]])
            }
            return Header(line, names, fields, "text" in columns, cells, frozenset(told | named))
    return None


def no_header(records: Iterable[Record], options: Options) -> DialactError:
    """The error for a table without a header, about the row most like one."""
    wanted = {field: set(USUAL[field]) for field in ("speaker", "text")}
    wanted |= {field: set(names_of([name])) for field, name in options.columns.items() if name}

    def missing(cells: list[str]) -> list[str]:
        return [field for field, names in wanted.items() if names.isdisjoint(names_of(cells))]

    rows = (cells for _, cells in records if "".join(cells).strip())
    likeliest = min(rows, key=lambda cells: (len(missing(cells)), -len(cells)), default=[])
    lacking = " or ".join(f'"{options.columns.get(field, field)}"' for field in missing(likeliest))
    return DialactError(
        f"no {lacking} column among {likeliest!r:.120}. Start the table with a header, and name "
        "its columns so or give --column FIELD=NAME (--column speaker= if there are no speakers)."
    )


def rows(records: Iterable[Record], header: Header, source: Source) -> Iterator[Row]:
    doubts, calendar = source.doubts, Calendar()
    chosen = header.names[header.fields["text"]]
    rivals = sorted({*header.names} & {*USUAL["text"]} - {chosen})
    if rivals and chosen != "text" and not header.text_named:
        doubts.append(f"the words were read from {chosen!r}, not {rivals[0]!r}. See --column.")
    above = {"conversation": "", "speaker": ""}
    others = header.other_columns()
    typed_columns = [key for key in TYPED if key in others]
    for line, cells in records:
        cells = [cell.strip() for cell in cells]
        filled = len(cells) - cells.count("")
        if line < header.line and filled >= sum(map(bool, header.names)):
            doubts.append(
                f"line {line} was skipped as a title. If it is a row, move the header up."
            )
        if line == header.line or not filled:
            continue
        if line < header.line or _repeats(cells, header):
            source.set_aside(line, "heading", " | ".join(filter(None, cells)))
            continue
        record: dict[str, Any] = {
            key: cells[at] for key, at in header.fields.items() if at < len(cells)
        }
        # In a sheet, a blank or merged cell means "as above".
        if record.get("conversation", "") not in ("", above["conversation"]):
            above["speaker"] = ""
        above = {key: record.get(key) or value for key, value in above.items()}
        extra: dict[str, Any] = {
            key: cells[at] if at < len(cells) else "" for key, at in others.items()
        }
        extra |= {key: typed(key, extra[key]) for key in typed_columns}
        if not _PROBABILITY.fullmatch(rating := record.get("confidence", "")):
            record.pop("confidence", None)  # one for each of several segments, or "high"
            if rating and not header.written_by_us:
                extra["input_confidence"] = rating
        if SEPARATOR.strip() in (
            groups := record.get("act_group", "")
        ):  # one for each of several segments
            del record["act_group"]
        for key in _TIMES:
            if (time := calendar.seconds(above["conversation"], record.get(key))) is not None:
                extra[kept_name(key)], record[key] = record[key], time
        try:
            row = parse_row(line, record | above)
        except RowError as error:
            error.args = (f"{error}. To ignore a column, give --column FIELD= with no name.",)
            raise
        if header.in_milliseconds:
            row = in_seconds(row, header.in_milliseconds)
        row = with_stated(row, extra, not source.lean)
        if not row.text:
            source.set_aside(line, "no words", " | ".join(filter(None, cells)))
        if row.act:
            row = _with_each_check(_described(with_label(row, row.act), groups, rating))
        yield row


def _described(row: Row, groups: str, confidences: str) -> Row:
    """A row of several segments has a name, a group and a confidence for each."""
    if not row.parts:
        return row
    blank = [""] * len(row.parts)
    columns = (
        cells if len(cells := [cell.strip() for cell in text.split("|")]) == len(blank) else blank
        for text in (row.act_name or "", groups, confidences)
    )
    parts = []
    for part, name, group, sure in zip(row.parts, *columns, strict=True):
        number = min(float(sure.replace(",", ".")), 1.0) if _PROBABILITY.fullmatch(sure) else None
        known = group if group in GROUPS else None
        parts.append(part._replace(name=name or None, group=known, confidence=number))
    return row._replace(parts=tuple(parts))


def _with_each_check(row: Row) -> Row:
    """A row of several segments says of each whether it is checked."""
    marks = [typed("checked", mark) for mark in str(row.extra.get("checked")).split(SEPARATOR)]
    if len(marks) < 2 or len(marks) != len(row.parts) or not {*marks} <= {True, False}:
        return row
    parts = (part._replace(checked=bool(mark)) for part, mark in zip(row.parts, marks, strict=True))
    return row._replace(parts=tuple(parts), extra=Extra({**row.extra, "checked": any(marks)}))


def added_cells(header: Header, width: int, placed: Sequence[Placed]) -> list[Cells]:
    """What goes into the header, and then each row. Only dialact's own columns are replaced."""
    taken = any(name in header.names for name in ADDED) or "act" in header.fields
    names = [_OURS * taken + name for name in ADDED]
    marked = any(part.checked is not None for item in placed for part in item.parts)
    if marked or "checked" in header.names:
        # An old mark would vouch for a new act.
        marks = {row.extra.get("checked") for row, *_ in placed}
        names += ["checked"] * (marked or marks <= {True, False})
    theirs = not taken and any(name in header.names for name in _ABOUT)
    about = [] if theirs else [_OURS * taken + name for name in _ABOUT]
    free = count(width)
    names += about
    columns = [header.names.index(name) if name in header.names else next(free) for name in names]
    rows: list[Sequence[str | float | None]] = [names]
    rows += ([*_cells(own)[: len(names) - len(about)], own.tagset, own.model] for own in placed)
    return [dict(zip(columns, own, strict=False)) for own in rows]


def _cells(item: Placed) -> Sequence[str | float | None]:
    confidences = [segment.confidence for segment in item.segments]
    several = SEPARATOR.join(map(as_text, confidences)) if len(confidences) > 1 else None
    marks = [as_text(bool(part.checked)) for part in item.parts]
    checked = SEPARATOR.join(marks) if len({*marks}) > 1 else marks[0]
    return item.plain_acts, item.names, several or confidences[0], item.groups, checked


def _repeats(cells: list[str], header: Header) -> bool:
    """Whether this is the header again, as in tables pasted one below another."""
    at = header.fields["text"]
    short = at < len(cells) and len(cells[at]) <= len(header.names[at]) + 4
    return short and names_of(cells) == header.names
