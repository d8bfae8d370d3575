"""The public functions that answer questions about labelled conversations.

Each takes conversations, or paths of files and folders. A file without acts is tagged first, and so
is whatever has acts of another tag set than `model` or `tagset` names. Tables come as lists of
dicts, ready for `pandas.DataFrame`.

In the examples, `call` is this tagged conversation:

>>> for segment in call:
...     print(segment.speaker, segment.act, segment.text)
Customer wh_question When will it come?
Agent hold One moment.
Agent statement It comes on Friday.
Agent commitment I'll send you the number.
Customer yes_no_question Will it cost more?
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dialact.analysis import search
from dialact.analysis.analysed import Analysed, analyse, with_links
from dialact.analysis.checked import Checked
from dialact.analysis.columns import Columns
from dialact.analysis.countable import countable
from dialact.analysis.loading import Loader, Tagging
from dialact.analysis.metadata import read_metadata
from dialact.analysis.tables import speaker_table
from dialact.bundle.bundled import Choice
from dialact.core.conversation import Conversation, Links
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.core.tagsets import identified
from dialact.report.contents import report_page

if TYPE_CHECKING:
    from dialact.analysis.comparison import Comparison

StrPath = str | os.PathLike[str]
Inputs = Conversation | StrPath | Iterable[Conversation | StrPath]
Rows = StrPath | Iterable[Mapping[str, object]]
Where = Mapping[str, object]
Per = Literal["turn", "segment", "words", "minute"]
Records = list[dict[str, Any]]


def link(conversation: Conversation) -> Conversation:
    """The conversation with each segment's `links`. Their fields are in its `extra` too.

    >>> question, hold, answer, *_ = dialact.link(call)
    >>> question.links.response_index, hold.links.responds_to, answer.links.responds_to
    (2, None, 0)
    """
    [linked] = with_links([conversation])
    both = (replace(s, extra={**s.extra, **(s.links or Links())._asdict()}) for s in linked)
    return replace(linked, segments=tuple(both))


def summarise(
    inputs: Inputs,
    table: Literal["counts", "measures", "transitions"] = "counts",
    *,
    metadata: Rows | None = None,
    where: Where | None = None,
    model: Choice = None,
    tagset: str | None = None,
    keep_segments: bool = False,
    language: str | None = None,
) -> Records:
    """The rows of `dialact summary`, or of it with `--measures` or `--transitions`.

    >>> [(row["speaker"], row["questions"]) for row in dialact.summarise(call, "measures")]
    [('Customer', 2), ('Agent', 0)]
    """
    items = _read(inputs, Tagging(model, tagset, keep_segments, language), metadata)
    return speaker_table(items, table, _columns(metadata, where)).records()


def compare(
    inputs: Inputs,
    by: str,
    *,
    metadata: Rows | None = None,
    where: Where | None = None,
    checked: Inputs | None = None,
    outcome: str | Sequence[str] = (),
    per: Per = "segment",
    model: Choice = None,
    tagset: str | None = None,
    keep_segments: bool = False,
    language: str | None = None,
) -> Records:
    """The rows of `dialact summary --by`.

    >>> rows = dialact.compare([call, call], by="speaker")
    >>> [(row["group"], row["mean"]) for row in rows if row["name"] == "Commitments"]
    [('Agent', 0.333333)]
    """
    sample = None if checked is None else list(_each(checked))
    comparison = _comparison(by, _columns(metadata, where), sample, outcome, per)
    items = _read(inputs, Tagging(model, tagset, keep_segments, language), metadata, sample)
    return [row._asdict() for row in comparison.of(items)]


def find(
    inputs: Inputs,
    *,
    act: str | Sequence[str] = (),
    group: str | Sequence[str] = (),
    speaker: str | Sequence[str] = (),
    text: str | re.Pattern[str] | None = None,
    unanswered: bool = False,
    follow_ups: bool = False,
    context: int = 1,
    metadata: Rows | None = None,
    where: Where | None = None,
    model: Choice = None,
    tagset: str | None = None,
    keep_segments: bool = False,
    language: str | None = None,
) -> Records:
    """The rows of `dialact find --format csv`.

    >>> [row["text"] for row in dialact.find(call, unanswered=True)]
    ['Will it cost more?']
    """
    kinds = _listed(act), _listed(group), _listed(speaker)
    query = search.Query(*kinds, text, unanswered, follow_ups)
    items = _read(inputs, Tagging(model, tagset, keep_segments, language), metadata)
    found = search.search(items, query, _columns(metadata, where), context)
    return search.as_table(found, query).records()


def write_report(
    inputs: Inputs,
    path: StrPath,
    *,
    by: str | None = None,
    metadata: Rows | None = None,
    where: Where | None = None,
    checked: Inputs | None = None,
    outcome: str | Sequence[str] = (),
    per: Per = "segment",
    model: Choice = None,
    tagset: str | None = None,
    keep_segments: bool = False,
    language: str | None = None,
) -> None:
    """Write the page of `dialact report`.

    >>> dialact.write_report(call, "call.html")
    """
    if by is None and any(own is not None for own in (metadata, where, checked, outcome or None)):
        raise DialactError("metadata, where, checked and outcome serve a comparison. Give by too.")
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise DialactError(f"{os.fspath(path)}: name a file that ends in .html")
    sample = None if checked is None else list(_each(checked))
    columns = _columns(metadata, where)
    comparison = None if by is None else _comparison(by, columns, sample, outcome, per)
    items = _read(inputs, Tagging(model, tagset, keep_segments, language), metadata, sample)
    page = report_page(countable(items), Path(path).parent, comparison)
    with atomic_text(Path(path)) as stream:
        stream.write(page)


def _each(inputs: Inputs) -> Iterable[Conversation | StrPath]:
    return [inputs] if isinstance(inputs, Conversation | str | os.PathLike) else inputs


def _read(
    inputs: Inputs,
    tagging: Tagging | None,
    metadata: object = None,
    sample: Sequence[object] | None = None,
) -> Iterator[Analysed]:
    """The metadata and the checked sample are no transcripts, even in a folder of them."""
    files = Loader(
        tagging=tagging,
        corrected=not sample,
        left_out=[
            Path(own) for own in (metadata, *(sample or ())) if isinstance(own, str | os.PathLike)
        ],
    )
    for read, run in groupby(_each(inputs), lambda own: isinstance(own, Conversation)):
        some: Any = run
        if not read:
            yield from files.read(list(map(os.fspath, some)))
        for given in some if read else ():
            own = not (tagging and tagging.is_named) or tagging.keeps(identified(given))
            [talk] = (tagging.spoken if own else tagging)([given]) if tagging else [given]
            yield analyse(talk, "", own)


def _listed(values: object) -> list[str]:
    return list(map(str, values)) if isinstance(values, list | tuple | set) else [str(values)]


def _columns(metadata: Rows | None, where: Where | None) -> Columns:
    if to_dict := getattr(metadata, "to_dict", None):  # a DataFrame
        metadata = to_dict("records")
    wanted = {column: _listed(values) for column, values in (where or {}).items()}
    return Columns(None if metadata is None else read_metadata(metadata), wanted)


def _comparison(
    by: str, columns: Columns, checked: Inputs | None, outcome: str | Sequence[str], per: str
) -> "Comparison":
    from dialact.analysis.comparison import Comparison

    sample = None if checked is None else Checked(_read(checked, None))
    return Comparison(by, columns, sample, _listed(outcome), per)
