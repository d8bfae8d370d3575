"""People's corrections reach every command, and an export says which acts are theirs."""

from pathlib import Path

import pytest
from reviewing import TEA, TINY, edit, opened, study, write_records
from samples import WRITERS, sample

import dialact
from dialact.review.desk import sign_in
from dialact.review.store import Store


@pytest.fixture
def corrected(cli):
    with opened(study("study")) as store:
        desk = sign_in(store, "Ann")
        edit(desk, 2, "act", 0, "fa")
        edit(desk, 1, "speaker", 0, "Eve")
        edit(desk, 1, "act", 0, "sv")


@pytest.mark.parametrize("inputs", [["study"], ["."], ["study/tea.jsonl", "study/rain.jsonl"]])
def test_questions_about_a_reviewed_folder_use_its_corrections(cli, corrected, inputs):
    [found] = cli("find", *inputs, "--act", "fa", "--format", "jsonl").records
    assert (found["conversation"], found["text"], found["checked"]) == ("tea", TEA[0][1], True)
    counts = {(r["speaker"], r["act"]): r["count"] for r in dialact.summarise(inputs)}
    assert (counts["Eve", "sv"], counts["Ann", "fa"]) == (1, 1) and ("Ann", "qy") not in counts
    assert cli("report", *inputs, "-o", "page.html") == (0, "", "")
    assert "Apology" in Path("page.html").read_text()


def test_a_file_that_changed_under_its_corrections_is_refused(cli, corrected):
    write_records("study/new.jsonl", [("Fay", "Hello.", "fp")])
    assert "Fay" in cli("summary", "study").out
    write_records("study/tea.jsonl", TEA[1:])
    cli("summary", "study").assert_refused("tea.jsonl has changed", "--export")


def test_an_export_replaces_only_its_own_unchanged_files(cli, corrected):
    command = "review", "study", "--export", "out"
    theirs = write_records("out/tea.jsonl", [("Zed", "Unrelated.")])
    cli(*command).assert_refused("tea.jsonl was not written by dialact")
    assert "Unrelated" in theirs.read_text() and not Path("out/rain.jsonl").exists()
    assert cli(*command, "--overwrite").status == 0
    with opened("study") as store:
        edit(sign_in(store, "Ann"), 2, "act", 0, "ft")
    assert cli(*command).status == 0 and dialact.read(theirs)[0].act == "ft"


def test_an_export_in_any_format_says_which_acts_were_checked(cli):
    Path("study").mkdir()
    for number, name in enumerate(WRITERS):
        Path("study", f"{number}{name}").write_bytes(sample(name, 4))
    with opened("study", model=str(TINY)) as store:
        ann = sign_in(store, "Ann")
        for row in ann.progress():
            edit(ann, row["id"], "cut", 1)
            edit(ann, row["id"], "act", 0, "nod")
            wanted = [span.checked for span in store.current(row["id"], "Ann")]
            assert wanted[0] and not wanted[-1]
    assert cli("review", "study", "--export", "out").status == 0
    assert cli("review", "study", "--export", "records", "--format", "jsonl").status == 0
    for path in Path("out").glob("[!.]*"):
        copy, records = map(dialact.read, (path, f"records/{path.stem}.jsonl"))
        assert [s.extra["checked"] for s in copy] == [s.extra["checked"] for s in records], path


def test_a_workspace_keeps_the_model_that_it_was_made_with(cli):
    write_records("study/a.jsonl", [("A", "Do you like tea?")])
    opened("study", model="swda").close()
    write_records("study/b.jsonl", [("A", "Do you like rain?")])
    assert cli("review", "study", "--export", "out").status == 0
    assert [dialact.read(f"out/{name}.jsonl")[0].act for name in "ab"] == ["qy", "qy"]


def test_a_workspace_is_as_private_as_its_transcripts(cli):
    (study("study") / "tea.jsonl").chmod(0o640)
    cli("review", "study", "--export", "out")
    assert not Path("study/dialact-review.sqlite").stat().st_mode & 0o007


def test_tagging_does_not_replace_an_export(cli, corrected):
    cli("review", "study", "--export", "out")
    cli("tag", "study/tea.jsonl", "-o", "out/").assert_refused("--overwrite")


def test_a_workspace_s_own_export_can_correct_a_comparison_of_its_folder(cli):
    for number in range(6):
        write_records(
            f"study/{'ab'[number % 2]}/{number}.jsonl",
            [(*TEA[0][:1], f"{number}?", "qy", 0.9), *TEA[1:]],
        )
    assert cli("review", "study", "--export", "first").status == 0
    with Store(Path("study/dialact-review.sqlite")) as store:
        desk = sign_in(store, "Ann")
        for id in range(1, 7):
            for span in store.current(id, "Ann"):
                edit(desk, id, "act", span.start, "qy")
    cli("review", "study", "--export", "checked", "--format", "jsonl")
    rows = dialact.compare("study", "folder", checked="checked")
    assert next(row["mean"] for row in rows if row["measure"] == "qy") == pytest.approx(1)


def test_the_sides_of_a_conversation_are_not_reviewed_apart(cli):
    write_records("study/v1_doctor.jsonl", [("Dr", "Any pain?")], start=0, end=1)
    write_records("study/v1_patient.jsonl", [("Pt", "Yes.")], start=2, end=3)
    cli("review", "study", "--export", "out").assert_refused("tag --pair", "--apart")
    assert cli("review", "study", "--export", "out", "--apart").status == 0
