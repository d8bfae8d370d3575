"""Renamed transcripts, repeated exports, and several programs at one workspace."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from threading import Barrier

import pytest
from fastapi.testclient import TestClient
from reviewing import TEA, TINY, edit, exported, opened, study, write_records

from dialact import DialactError
from dialact.formats import writers
from dialact.formats.tree import WORKSPACE
from dialact.review import intake
from dialact.review.desk import sign_in
from dialact.review.proposals import Proposer
from dialact.review.schema import address_of, create
from dialact.review.store import Store
from dialact.serving.workspace import create_app


@pytest.fixture
def ann(cli):
    with opened(study("study")) as store:
        edit(ann := sign_in(store, "Ann"), 2, "act", 0, "fa")
        yield ann


def rename(*moves):
    for old, new in moves:
        Path("study", new).parent.mkdir(exist_ok=True)
        Path("study", old).rename(Path("study", new))


def apologies(cli):
    found = cli("find", "study", "--act", "fa", "--format", "jsonl").records
    return [record["conversation"] for record in found]


def outputs():
    return sorted(path.name for path in Path("out").glob("[!.]*"))


@pytest.mark.parametrize(
    ("moves", "name", "files"),
    [
        ([("tea.jsonl", "chat.jsonl")], "chat", 2),
        ([("tea.jsonl", "day 1/tea.jsonl")], "day 1/tea", 2),
        ([("tea.jsonl", "x"), ("rain.jsonl", "tea.jsonl"), ("x", "rain.jsonl")], "rain", 2),
        ([("tea.jsonl", "rain.jsonl")], "rain", 1),
    ],
)
def test_a_renamed_transcript_keeps_its_edits_and_counts_once(ann, cli, moves, name, files):
    order = ann.queue("random", 9)
    exported(cli)
    rename(*moves)
    assert apologies(cli) == [Path(name).name]
    assert cli("review", "study", "--export", "out") == (0, "", "")
    first = exported(cli, name=name)[0]
    assert (first["conversation"], first["act"]) == (Path(name).name, "fa")
    assert len(ann.progress()) == len([*Path("out").rglob("*.jsonl")]) == files
    assert apologies(cli) == [Path(name).name]
    edit(ann, 2, "speaker", 4, "Eve")
    assert ann.queue("random", 9) == [place for place in order if files == 2 or place[0] == 2]


def test_a_copy_is_another_transcript_until_the_original_is_gone(ann, cli):
    shutil.copy("study/tea.jsonl", "study/chat.jsonl")
    assert exported(cli, name="chat")[0]["act"] == "qy" and apologies(cli) == ["tea"]
    Path("study/tea.jsonl").unlink()
    assert apologies(cli) == ["chat"]
    assert exported(cli, name="chat")[0]["act"] == "fa" and len(ann.progress()) == 2


def test_no_rename_displaces_edits(ann, cli):
    edit(ann, 1, "act", 0, "ft")
    rename(("tea.jsonl", "rain.jsonl"))
    assert [exported(cli, name=name)[0]["act"] for name in ("tea", "rain")] == ["fa", "ft"]


def test_files_with_the_same_words_keep_their_own_edits(cli):
    for name, site in (("a", "north"), ("b", "far south")):
        write_records(f"study/{name}.jsonl", TEA, site=site)
    with opened("study") as store:
        edit(sign_in(store, "Ann"), 1, "act", 0, "fa")
    rename(("a.jsonl", "z.jsonl"), ("b.jsonl", "y.jsonl"))
    assert apologies(cli) == ["z"]
    assert [exported(cli, name=name)[0]["act"] for name in "zy"] == ["fa", "qy"]


def test_a_second_export_leaves_no_outdated_copy(cli):
    Path("study").mkdir()
    Path("study/a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nDo you like tea?\n")
    command = "review", "study", "--export", "out"
    with opened("study", model=str(TINY)) as store:
        assert cli(*command).status == 0 and outputs() == ["a.srt"]
        edit(sign_in(store, "Ann"), 1, "speaker", 0, "Eve")
    Path("out/a.tsv").write_text("my notes")
    assert cli(*command).status == 0 and outputs() == ["a.jsonl", "a.tsv"]
    assert cli(*command, "--format", "csv").status == 0 and outputs() == ["a.csv", "a.tsv"]
    Path("out/a.csv").write_text(Path("out/a.csv").read_text().replace("Eve", "Eva"))
    for flags in ((), ("--overwrite",)):
        cli(*command, *flags).assert_refused("a.csv would stay as an outdated copy")
    assert outputs() == ["a.csv", "a.tsv"]


def test_of_two_first_starts_one_makes_the_workspace_and_both_use_it(tmp_path, monkeypatch):
    folder, both, start = study(tmp_path), Barrier(2, timeout=60), Proposer.start

    def together(*arguments):
        both.wait()
        return start(*arguments)

    def first_start(_):
        both.wait()
        made = create(folder / WORKSPACE)
        with Store(folder / WORKSPACE) as store:
            intake.update(store, ["rain.jsonl", "tea.jsonl"], intake.Choices())
            return made, store.run("SELECT id, name FROM conversations ORDER BY id")

    monkeypatch.setattr(Proposer, "start", together)
    with ThreadPoolExecutor(2) as starts:
        found = sorted(starts.map(first_start, range(2)))
    assert found == [(made, [(1, "rain"), (2, "tea")]) for made in (False, True)]


def test_a_start_that_fails_leaves_the_workspace_to_one_that_has_joined(cli, monkeypatch):
    update = intake.update

    def first(*_):
        monkeypatch.setattr(intake, "update", lambda store, *_: store.remember("tagset", None))
        cli("review", "study", "--export", "out")  # which gets no further than joining
        raise DialactError("a wrong codebook")

    monkeypatch.setattr(intake, "update", first)
    cli("review", study("study"), "--export", "out").assert_refused("wrong codebook")
    assert Path("study", WORKSPACE).exists()
    monkeypatch.setattr(intake, "update", update)
    assert len(exported(cli)) == len(TEA)


def test_a_start_that_was_killed_before_its_first_commit_is_made_good(cli):
    (study("study") / WORKSPACE).touch()
    assert cli("summary", "study").status == 0 and len(exported(cli)) == len(TEA)


@pytest.mark.parametrize("by", ["command", "page"])
def test_edits_are_saved_while_an_export_is_written(ann, cli, monkeypatch, by):
    write, saved = writers.write, []
    ann.store.run("PRAGMA busy_timeout = 0")

    def meanwhile(*arguments):
        with ThreadPoolExecutor(1) as other:
            assert not ann.store._db.in_transaction
            saved.append(other.submit(edit, ann, 2, "act", 4, "ft").result())
        write(*arguments)

    monkeypatch.setattr(writers, "write", meanwhile)
    if by == "command":
        assert exported(cli)[1]["act"] == "sd"
    else:
        query = {"workspace": f"{ann.store.setting('id')} swda", "coder": "Ann", "format": "jsonl"}
        client = TestClient(create_app(ann.store))
        assert client.get("/api/export", params=query | {"everyones": True}).is_success
    assert saved and ann.spans(2)[1].act == "ft"


def test_a_workspace_on_a_network_share_has_an_address_that_sqlite_takes(ann):
    assert address_of(PureWindowsPath(r"\\lab\data\a #1.db")) == "file:////lab/data/a%20%231.db"
    assert address_of(PureWindowsPath(r"C:\data\a.db")) == "file:///C:/data/a.db"
    # Where two slashes mean one, the first folder can stand in for the server.
    share = PureWindowsPath(f"/{ann.store.path.resolve()}")
    found = sqlite3.connect(f"{address_of(share)}?mode=ro", uri=True)
    assert found.execute("SELECT name FROM coders").fetchall() == [("Ann",)]


def test_commits_pass_the_drives_cache_on_macos(ann):
    assert ann.store.one("PRAGMA fullfsync") == 1
