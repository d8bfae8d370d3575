"""The workspace's SQLite file. A change to its tables or to their JSON is a new format version."""

import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path, PurePath

from dialact.core.errors import DialactError
from dialact.formats.tree import WORKSPACE

FORMAT_VERSION = 2
APPLICATION = int.from_bytes(b"dAct")
BY_CONVERSATION = "CREATE INDEX of_conversation ON edits (conversation)"  # since version 2

_PATIENCE = 10  # seconds, while another process writes
_OF_CONVERSATION = "conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE"
_SCHEMA = f"""
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT, digest TEXT, reading TEXT);
CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT REFERENCES files ON DELETE CASCADE,
    name TEXT UNIQUE, model TEXT);
CREATE TABLE texts ({_OF_CONVERSATION} PRIMARY KEY, shown TEXT, rest TEXT);
CREATE TABLE coders (name TEXT PRIMARY KEY COLLATE NOCASE, blind INTEGER);
CREATE TABLE layers (
    {_OF_CONVERSATION}, layer TEXT, revision INTEGER, segments INTEGER, checked INTEGER,
    PRIMARY KEY (layer, conversation)) WITHOUT ROWID;
CREATE TABLE spans (
    layer TEXT, conversation INTEGER, start INTEGER, checked INTEGER, confidence REAL, lot INTEGER,
    span TEXT, PRIMARY KEY (layer, conversation, start),
    FOREIGN KEY (layer, conversation) REFERENCES layers ON DELETE CASCADE) WITHOUT ROWID;
CREATE INDEX by_confidence ON spans (layer, confidence) WHERE NOT checked;
CREATE INDEX by_lot ON spans (layer, lot, checked);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT, {_OF_CONVERSATION}, layer TEXT, coder TEXT,
    blind INTEGER, time TEXT, kind TEXT, at INTEGER, value TEXT, change TEXT,
    undone_by TEXT, undone_time TEXT);
CREATE INDEX standing ON edits (layer, id) WHERE undone_by IS NULL;
{BY_CONVERSATION}
"""


def workspace_at(path: Path) -> Path | None:
    """The workspace's file, if `path` is one or a folder with one."""
    file = path / WORKSPACE if path.is_dir() else path
    return file if file.suffix == ".sqlite" and file.is_file() and not is_unmade(file) else None


def address_of(path: PurePath) -> str:
    """SQLite takes no host in a URI, so a network share's server is part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def connect(path: Path, mode: str = "rw") -> sqlite3.Connection:
    address = f"{address_of(path.resolve())}?mode={mode}"
    connection = sqlite3.connect(
        address, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )
    # Without fullfsync, macOS leaves a commit in the drive's cache.
    connection.executescript(
        "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON"
    )
    return connection


def is_unmade(path: Path) -> bool:
    return not (path.exists() and path.stat().st_size)


def create(path: Path) -> bool:
    """False if another start was quicker. It is made in place, where SQLite's lock decides that."""
    try:
        with closing(connect(path, "rwc")) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            if connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                return False
            for statement in _SCHEMA.split(";"):
                connection.execute(statement)
            connection.execute(
                "INSERT INTO settings VALUES ('id', ?)", [json.dumps(uuid.uuid4().hex)]
            )
            return True
    except sqlite3.Error as error:
        raise DialactError(
            f"{path}: cannot make it ({error}). Copy the transcripts to a folder that you can "
            "write to."
        ) from None
