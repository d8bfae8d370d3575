"""The workspace: taking files in, the queue, two coders, export, and its stored format."""

import json
import shutil
import sqlite3
from pathlib import Path

import openpyxl
import pytest
from reviewing import RAIN, TEA, TINY, edit, exported, opened, read_records, study, write_records
from samples import WRITERS, sample

import dialact
from dialact import DialactError
from dialact.formats.tree import WORKSPACE
from dialact.review.desk import Stale, sign_in
from dialact.review.edits import Edit
from dialact.review.settling import listing
from dialact.review.store import Store

CODEBOOK = "Tag;Name;Definition;Group\nask;Asks;Wants to know.;Question\ntell;Tells;;own\nnod\nx\n"
TALK = "A: I like tea. Do you like jazz?\nB: Uh-huh.\n"


def queue(desk, order):
    return desk.queue(order, 20)


@pytest.fixture
def store(cli):
    with opened(study("study")) as store:
        yield store


@pytest.mark.parametrize("model", ["model-v1", "model-v2-sentence"])
def test_it_tags_as_the_command_does_and_keeps_the_next_guesses(cli, model):
    Path("study").mkdir()
    Path("study/tea.txt").write_text(TALK)
    flags = "--model", TINY.with_name(model)
    tagged = cli("tag", "study/tea.txt", *flags, "--format", "jsonl").records
    assert exported(cli, *flags) == [r | {"checked": False, "tagset": "custom"} for r in tagged]
    for span in sign_in(Store(Path("study", WORKSPACE)), "Ann").spans(1):
        assert span.guesses[0] == span.act and len({*span.guesses}) == 3


def test_the_queue_runs_over_all_files(store):
    ann, bo = sign_in(store, "Ann"), sign_in(store, "Bo", blind=True)
    assert queue(ann, "confidence") == [(1, 2), (2, 6), (1, 0), (2, 4), (2, 7), (2, 11), (2, 0)]
    assert queue(ann, "random") == queue(bo, "random") != queue(ann, "text")
    edit(ann, 2, "accept", 6)
    edit(ann, 2, "cut", 9)
    assert queue(ann, "confidence")[:4] == [(2, 7), (2, 9), (1, 2), (1, 0)]
    assert [(row["segments"], row["checked"]) for row in ann.progress()] == [(2, 0), (6, 1)]


def test_the_random_sample_is_marked_and_scored(store, cli):
    ann = sign_in(store, "Ann")
    order = queue(ann, "random")
    for conversation, at in (*order[:3], order[-1]):
        edit(ann, conversation, "act", at, "fa")
    records = [*exported(cli), *exported(cli, name="rain")]
    assert sorted(r["checked_sample"] for r in records if r["checked"]) == [False, True, True, True]
    inputs = "study/rain.jsonl", "study/tea.jsonl"
    assert cli("tag", *inputs, "--model", "swda", "-o", "p.jsonl").status == 0
    for flags, size in (((), 4), (("--sample",), 3)):
        [result] = cli("evaluate", "study", "p.jsonl", "--json", *flags).records
        assert result["reference_segments"] == size


def test_edits_are_logged_and_those_on_an_old_state_are_refused(store):
    ann, other_process = sign_in(store, "Ann"), sign_in(Store(store.path), "ann")
    seen = other_process.view(2)
    edit(ann, 2, "act", 0, "qw")
    with pytest.raises(Stale):
        other_process.edit(2, seen["revision"], Edit("accept", 4))
    first = ann.last
    edit(ann, 1, "accept", 0)
    with pytest.raises(Stale):
        other_process.undo(first)
    assert other_process.undo(ann.last)["conversation"] == 1
    log = store.run("SELECT coder, kind, time > '2020', undone_by FROM edits")
    assert log == [("Ann", "act", 1, None), ("Ann", "accept", 1, "Ann")]


def test_a_blind_coder_is_sent_no_act(store):
    edit(sign_in(store, "Ann"), 2, "act", 0, "qw")
    edit(sign_in(store, "Bo"), 2, "cut", 9)
    bo = sign_in(store, "Bo", blind=True)
    assert {(s.act, s.confidence, s.guesses) for s in bo.view(2)["spans"]} == {(None, None, ())}
    for peek in (bo.settling, lambda: queue(bo, "confidence"), lambda: edit(bo, 2, "accept", 0)):
        with pytest.raises(DialactError):
            peek()
    assert sign_in(store, "Bo").blind
    assert sign_in(store, "Bo", blind=False).spans(2)[0].act == "qy"


def test_disagreements_count_as_unchecked_until_they_are_settled(store, cli):
    ann, bo = sign_in(store, "Ann"), sign_in(store, "Bo", blind=True)
    for at, one, other in ((0, "qy", "qy"), (4, "sv", "%"), (6, "b", "b")):
        edit(ann, 2, "act", at, one)
        edit(bo, 2, "act", at, other)
    edit(ann, 2, "accept", 7)
    edit(bo, 2, "cut", 9)
    edit(bo, 2, "act", 9, "qy")
    edit(bo, 2, "act", 11, "ad")
    assert [r["checked"] for r in exported(cli)] == [True, False, True, False, False, True]
    assert "disagreements (2)" in cli("review", "study", "--export", "out").err
    [before] = cli("agreement", "study", "--json").records
    assert (before["segments"], before["words_cut_differently"]) == (3, 2)
    assert (before["coders"], before["blind"]) == (["Ann", "Bo"], [False, True])

    for coder in ("Ann", "Bo"):
        dispute = listing(store, 9)["disputes"][0]
        [theirs] = (v["revision"] for v in dispute["versions"] if v["coder"] == coder)
        words = range(dispute["start"], dispute["stop"])
        with pytest.raises(Stale):
            ann.settling().take(2, dispute["revision"], words, coder, theirs - 1)
        ann.settling().take(2, dispute["revision"], words, coder, theirs)
    assert listing(store, 9)["total"] == 0
    checked = [(r["text"], r["act"], r["model_act"]) for r in exported(cli) if r["checked"]]
    assert (checked[1], checked[3]) == (("I think", "sv", "sd"), ("Do you?", "qy", "sd"))
    assert exported(cli, "--coder", "bo")[1]["act"] == "%"
    assert cli("agreement", "study", "--json").records == [before]
    edit(sign_in(store, "Cy"), 1, "accept", 0)
    cli("agreement", "study").assert_refused("Ann, Bo, Cy", "--coders")
    cli("agreement", "study", "--coders", "Ann", "Cy").assert_refused("same segments")
    cli("agreement", "study", "--coders", "Ann", "Di").assert_refused("no coder 'Di'")


def test_every_format_is_written_back_and_no_input_changes(cli):
    Path("study").mkdir()
    inputs = {Path("study", f"{n}{name}"): sample(name, 4) for n, name in enumerate(WRITERS)}
    for path, content in inputs.items():
        path.write_bytes(content)
    ann = sign_in(opened("study", model=str(TINY)), "Ann")
    for row in ann.progress():
        edit(ann, row["id"], "cut", 1)
        edit(ann, row["id"], "act", 0, "nod")
    assert cli("review", "study", "--export", "out").status == 0
    for path, content in inputs.items():
        [copy] = Path("out").glob(f"{path.stem}.*")
        found = dialact.read(copy)
        assert [w.text for w in found.words] == [w.text for w in dialact.read(path).words]
        assert (len(found[0].words), found[0].act) == (1, "nod")
        assert path.read_bytes() == content and b"None" not in copy.read_bytes()
    assert {".vtt", ".eaf", ".cha", ".xlsx"} <= {path.suffix for path in Path("out").iterdir()}

    [captions] = (row for row in ann.progress() if row["file"].endswith(".srt"))
    edit(ann, captions["id"], "speaker", 0, "Eve")
    assert "since a speaker was changed" in cli("review", "study", "--export", "new").err
    assert read_records(Path("new", captions["file"]).with_suffix(".jsonl"))[0]["speaker"] == "Eve"
    cli("review", "study", "--export", "study/acts").assert_refused("outside")


def test_columns_checks_and_links_of_a_download_survive(cli):
    path = write_records("study/tea.jsonl", [(*TEA[0], True), *TEA[1:]], site="north")
    links = [None, 0, None, None, 3]
    rows = (r | {"responds_to": to} for r, to in zip(read_records(path), links, strict=True))
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    edit(sign_in(opened("study"), "Ann"), 1, "cut", 5)
    records = exported(cli)
    assert [r["responds_to"] for r in records] == [None, 0, None, None, None, 4]
    assert [r["checked"] for r in records] == [True, *[False] * 5]
    assert {(r["site"], r["tagset"]) for r in records} == {("north", "swda")}


def test_files_come_change_and_go_but_edits_stay(store, cli):
    edit(sign_in(store, "Ann"), 2, "act", 0, "qw")
    for name in ("tea", "rain", "more/tea"):
        write_records(f"study/{name}.jsonl", RAIN[:1])
    write_records("study/odd.jsonl", [("A", "Hi.", "wave")])
    Path("study/broken.json").write_text("{")
    err = cli("review", "study", "--export", "out").err
    assert "tea.jsonl has changed" in err and "broken.json" in err and "['wave']" in err
    assert [len(read_records(f"out/{name}.jsonl")) for name in ("tea", "rain")] == [5, 1]
    assert read_records("out/more/tea.jsonl")[0]["conversation"] == "more/tea.jsonl: tea"
    for name in ("tea", "rain"):
        Path(f"study/{name}.jsonl").unlink()
    assert exported(cli)[0]["act"] == "qw"
    assert store.run("SELECT path FROM files ORDER BY 1") == [("more/tea.jsonl",), ("tea.jsonl",)]


def test_other_reading_flags_read_again_and_are_remembered(cli):
    Path("study").mkdir()
    Path("study/tea.csv").write_text("speaker,text,said\nA,Wrong.,Right.\n")
    assert exported(cli, "--model", TINY)[0]["text"] == "Wrong."
    assert exported(cli, "--column", "text=said")[0]["text"] == "Right."
    shutil.copy("study/tea.csv", "study/later.csv")
    assert exported(cli, name="later")[0]["text"] == "Right."


def test_a_codebook_is_coded_by_hand_until_a_model_knows_it(cli):
    Path("study").mkdir()
    Path("study/tea.txt").write_text(TALK)
    Path("study/codes.csv").write_text(CODEBOOK)
    result = cli("review", "study", "--codebook", "study/codes.csv", "--export", "out")
    assert "only cuts" in result.err and "left out study" not in result.err
    assert {r["act"] for r in exported(cli)} == {None}
    edit(sign_in(Store(Path("study", WORKSPACE)), "Ann"), 1, "act", 0, "ask")
    first, *others = exported(cli, "--model", TINY)
    fields = "act", "act_name", "act_group", "tagset", "checked_by", "model_act"
    assert [first[key] for key in fields] == ["ask", "Asks", "question", "codes", "Ann", "tell"]
    assert [r["act"] for r in others] == ["ask", "nod"]
    cli("review", "study", "--model", "swda").assert_refused("does not know", "codes")
    book = openpyxl.Workbook()
    for row in (["code"], ["tell"]):
        book.active.append(row)
    book.save("less.xlsx")
    cli("review", "study", "--codebook", "less.xlsx").assert_refused("['ask']")


@pytest.mark.parametrize(
    ("table", "phrase"),
    [("name\nAsk", "column tag"), ("tag\na\na", "line 3"), ("tag,name\na,b,c", "more cells")],
)
def test_a_wrong_codebook_is_refused_and_leaves_no_workspace(cli, table, phrase):
    Path("codes.csv").write_text(table)
    cli("review", study("study"), "--codebook", "codes.csv").assert_refused("codes.csv", phrase)
    assert not Path("study", WORKSPACE).exists()


def test_starts_that_are_refused(store, cli):
    cli("review", "nowhere").assert_refused("not a folder")
    cli("review", "study", "--tagset", "nope").assert_refused("swda", "--codebook")
    store.run("PRAGMA user_version = 99")
    cli("review", "study").assert_refused(WORKSPACE, "Upgrade dialact")
    store.path.write_bytes(b"no database" * 99)
    cli("review", "study").assert_refused(WORKSPACE, "damaged")
    store.path.unlink()
    sqlite3.connect(store.path).execute("CREATE TABLE mine (a)")
    cli("review", "study").assert_refused(WORKSPACE, "not a dialact workspace")


def test_a_workspace_of_version_1_offers_both_halves_of_a_cut(store, cli):
    ann = sign_in(store, "Ann")
    edit(ann, 2, "cut", 1)
    edit(ann, 2, "cut", 2)
    wanted = queue(ann, "random")
    store.run("UPDATE spans SET lot = ? WHERE layer = 'Ann' AND start IN (1, 2)", 2**48)
    store.run("DROP INDEX of_conversation")
    store.run("PRAGMA user_version = 1")
    assert queue(ann, "random") != wanted and cli("summary", "study").status == 0
    assert queue(sign_in(opened("study"), "Ann"), "random") == wanted


def test_version_1_of_the_workspace(cli):
    stored = TINY.with_name("workspace-v1")
    shutil.copytree(stored, "study")
    wanted = read_records(stored.with_suffix(".jsonl"))
    found = exported(cli)
    assert [{key: r[key] for key in own} for r, own in zip(found, wanted, strict=True)] == wanted
    assert cli("agreement", "study", "--json").records[0]["observed"] == 0.5
    ann = sign_in(Store(Path("study", WORKSPACE)), "Ann")
    while ann.last:
        ann.undo(ann.last)
    assert ann.spans(1) == ann.store.start(1, "Ann")
