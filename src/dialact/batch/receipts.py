"""The record of which results came from which inputs, by which a run skips and tidies."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from dialact.core.files import atomic_text
from dialact.formats.replacing import STATE, is_blank
from dialact.formats.tree import DONE, Item

REMOVED = STATE / "removed"


class Receipt:
    """One item's. `result` is its first result, and `others` those of any other format."""

    def __init__(self, output: Path, item: Item) -> None:
        key = digest(item.stem)
        self._output, self._item, self._path = output, item, output / DONE / key[:2] / key[2:]
        self._fields = _fields(self._path)
        self._time = self._path.stat().st_mtime_ns if self._fields else 0

    def vouches(self, stamp: str) -> bool:
        whole = all(path.exists() and not is_blank(path) for path in self.results)
        return self._fields.get("stamp") == stamp and whole

    @property
    def results(self) -> list[Path]:
        return [self._output / result for result in _results(self._fields)]

    def other_source(self, source: Path) -> Path | None:
        """The other folder whose file of this name has its results here."""
        earlier = Path(self._fields.get("source", source))
        taken = any(map(Path.exists, self.results))
        return earlier if taken and _is_another_folder(earlier, source) else None

    def outlived(self, path: Path) -> bool:
        """Whether an earlier release finished this result, and it has not been written to since."""
        listed = path in (
            *self.results,
            *map(self._output.joinpath, self._fields.get("others", ())),
        )
        if not listed or self._fields.get("noted"):
            return False
        return all(own.stat().st_mtime_ns <= self._time for own in (path, *path.rglob("*")))

    def renew(self, stamp: str | None, results: Sequence[str], source: Path) -> None:
        """Without a stamp it names the results, but vouches for none."""
        earlier = {*_results(self._fields), *self._fields.get("others", ())}
        fields = {
            "result": results[0],
            "more": results[1:],
            "others": sorted(earlier.difference(results)),
            "source": str(source.resolve()),
            "inputs": self._item.names,
            "noted": True,  # `Outputs` knows its results by their content
        }
        with atomic_text(self._path) as stream:
            json.dump(fields | {"stamp": stamp}, stream)


def retire_stale(output: Path, source: Path, items: Iterable[Item]) -> list[str]:
    """Move aside the results whose inputs are gone, or now give other results. Lists them."""
    if not (output / DONE).is_dir():
        return []
    current = set()  # hashes, since an archive may have millions of names
    for item in items:
        key = digest(item.stem)
        current |= {hash(key), hash((key, *item.names)), *(hash(("", name)) for name in item.names)}
    retired = []
    for path in (output / DONE).glob("*/*"):
        key, fields = path.parent.name + path.name, _fields(path)
        inputs = fields.get("inputs", ())  # the first release did not note them
        if hash((key, *inputs) if inputs else key) in current:
            continue
        if _is_another_folder(Path(fields.get("source", source)), source):
            continue
        if inputs and all(hash(("", n)) not in current and _may_exist(source / n) for n in inputs):
            continue  # left out of this run, as by another --input-format
        results = (*_results(fields), *fields.get("others", ()))
        retired += [result for result in results if _retire(output, result)]
        path.unlink()
    return retired


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _fields(path: Path) -> dict[str, Any]:
    try:
        fields = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return fields if isinstance(fields, dict) and "result" in fields else {}


def _results(fields: dict[str, Any]) -> list[str]:
    return [fields["result"], *fields.get("more", ())] if fields else []


def _is_another_folder(earlier: Path, source: Path) -> bool:
    """Several folders may be tagged into one. A folder that was moved is no longer there."""
    return earlier.is_dir() and not earlier.samefile(source)


def _may_exist(path: Path) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def _retire(output: Path, result: str) -> bool:
    """Someone may have corrected it, so it is never deleted or overwritten."""
    path = output / result
    if not path.exists() or Path(result).is_absolute() or ".." in Path(result).parts:
        return False
    first = output / REMOVED / result
    places = (first.with_stem(f"{first.stem}-{n}") if n > 1 else first for n in count(1))
    first.parent.mkdir(parents=True, exist_ok=True)
    path.rename(next(place for place in places if not place.exists()))
    with suppress(OSError):  # the first folder that is not empty ends it
        for folder in Path(result).parents[:-1]:
            (output / folder).rmdir()
    return True
