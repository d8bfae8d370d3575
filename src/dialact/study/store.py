"""A study's folder: `study.json`, a row a run in `runs.jsonl`, and a flat copy in `runs.csv`."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.core.version import __version__
from dialact.formats.delimited import write_rows

FORMAT_VERSION = 1
ABOUT, ROWS, TABLE = "study.json", "runs.jsonl", "runs.csv"
PREDICTIONS, REFERENCE = "predictions", "reference.jsonl"


def label(value: object) -> str:
    """A setting's value as a recipe spells it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass
class Row:
    run: str  # stands for the settings and the data
    varied: dict[str, Any] | None  # None once the recipe no longer has this run
    seed: int
    error: str = ""
    scores: dict[str, int | float] = field(default_factory=dict)
    tags: dict[str, float] = field(default_factory=dict)  # F1 on test data, or else validation data
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    settings: dict[str, Any] = field(default_factory=dict)
    written_by: str = f"dialact {__version__}"


@dataclass
class Store:
    folder: Path
    title: str = ""
    compare: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    searched: list[str] = field(default_factory=list)
    metric: str = ""
    analyse: bool = False
    corpora: list[str] = field(default_factory=list)  # a sentence on each
    planned: int = 0
    rows: dict[str, Row] = field(default_factory=dict)

    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / ABOUT).is_file():
            raise DialactError(
                f"{folder} has no {ABOUT}. Give a folder made by `dialact study run`."
            )
        place = str(folder / ABOUT)
        try:
            about = json.loads((folder / ABOUT).read_bytes())
            if about.pop("format_version") > FORMAT_VERSION:
                raise DialactError(
                    f"{folder} is newer than dialact {__version__}. Upgrade dialact."
                )
            store = cls(folder, **about)
            for number, line in enumerate((folder / ROWS).read_bytes().splitlines(), 1):
                place = f"{folder / ROWS}, line {number}"
                if line.strip():
                    row = msgspec.convert(json.loads(line), Row)
                    store.rows[row.run] = row
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DialactError(f"{place} is damaged ({error}). Restore it, or delete it.") from None
        return store

    @property
    def current(self) -> list[Row]:
        return [row for row in self.rows.values() if row.varied is not None]

    def save(self) -> None:
        with atomic_text(self.folder / ROWS) as stream:
            stream.writelines(json.dumps(vars(row)) + "\n" for row in self.rows.values())
        about = {k: v for k, v in vars(self).items() if k not in ("folder", "rows")}
        with atomic_text(self.folder / ABOUT) as stream:
            stream.write(json.dumps({"format_version": FORMAT_VERSION, **about}, indent=2) + "\n")
        flat = [
            (
                {**(row.varied or {}), "seed": row.seed},
                row.scores,
                {"seconds": row.seconds, "run": row.run, "error": row.error},
            )
            for row in self.current
        ]
        header = list(
            dict.fromkeys(k for parts in zip(*flat, strict=True) for p in parts for k in p)
        )
        merged = ({key: value for part in parts for key, value in part.items()} for parts in flat)
        with atomic_text(self.folder / TABLE) as stream:
            write_rows(header, (map(row.get, header) for row in merged), stream)
