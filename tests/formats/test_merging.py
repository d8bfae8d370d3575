"""Files of one speaker each, and speakers' names."""

from pathlib import Path

import pytest
from samples import spelled, textgrid

import dialact


def test_a_file_for_each_speaker_is_merged_by_time(cli):
    Path("ann.TextGrid").write_text(textgrid({"speech": [("Is it ready?", 0, 1), ("Good.", 4, 5)]}))
    Path("b.TextGrid").write_text(textgrid({"Bo": [("Yes.", 2, 3)]}))
    files = "ann.TextGrid", "b.TextGrid"
    cli("tag", *files).assert_refused("take turns", "--merge")
    records = cli("tag", *files, "--merge", "--format", "jsonl").records
    assert [(r["speaker"], r["act"]) for r in records][:2] == [
        ("ann", "yes_no_question"),
        ("Bo", "yes"),
    ]
    assert cli("tag", *files, "--merge", "-o", "out/").status == 0
    assert [segment.act for segment in dialact.read("out/b.TextGrid")] == ["yes"]


def visits(*ids, name="{id}_{who}"):
    names = []
    for id in ids:
        for who, said in (("doctor", ("Do you like tea?", 0, 1)), ("patient", ("uh-huh", 2, 3))):
            names.append(path := Path("in", name.format(id=id, who=who) + ".TextGrid"))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textgrid({"Speaker": [said]}))
    return names


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("{id}_{who}", "--pair"),
        ("{who}-{id}", "--pair"),
        ("{id}/{who}", "--pair"),
        ("_{who}_{id}_", r"--pair-by=v\d"),
    ],
)
def test_files_are_paired_by_name(cli, name, flag):
    result = cli("inspect", *visits("v1", "v2", name=name), flag, "--json")
    found = [
        (f["conversations"], [s["name"] for s in f["speakers"]]) for f in result.records[0]["files"]
    ]
    assert found == [([id], ["doctor", "patient"]) for id in ("v1", "v2")] and not result.err


def test_merging_several_conversations_is_refused(cli):
    assert not cli("inspect", *visits("v1"), "--merge").err
    cli("tag", *visits("v1", "v2"), "--merge").assert_refused("names suggest 2", "--pair")


@pytest.mark.parametrize("command", ["tag", "summary", "find"])
def test_the_sides_of_a_conversation_are_not_taken_for_monologues(cli, command):
    files = visits("v1", "v2", "v3")
    cli(command, *files).assert_refused("v1_doctor", "v1_patient", "--pair")
    cli(command, *files[1:], "--pair").assert_refused("no other file", "--apart")
    assert cli(command, *files, "--apart").status == 0


def test_a_folder_of_sides_fails_but_one_of_lectures_does_not(cli, tiny_model):
    visits("v1")
    for day in ("mon", "tue"):
        said = [("I like tea.", 0, 4), ("So do you.", 4, 8)]
        Path(f"in/lecture_{day}.TextGrid").write_text(textgrid({day: said}))
    command = "tag", "in", "-o", "out", "--model", tiny_model, "--threads", 1
    result = cli(*command)
    assert "2 tagged" in result.err and "2 failed" in result.err and "--pair" in result.err
    assert "2 tagged" in cli(*command, "--apart").err


def test_a_folder_is_paired(cli, tiny_model):
    visits("v1", "v2")
    flags = "--pair", "--model", tiny_model, "--threads", 1, "--speaker", "doctor=Dr"
    assert "2 tagged" in cli("tag", "in", "-o", "out", "--format", "jsonl", *flags).err
    found = dialact.read("out/v2.jsonl")
    assert (found.id, spelled(found)) == ("v2", "Dr/Do you like tea?|patient/uh-huh")
    assert "2 tagged" in cli("tag", "in", "-o", "back", *flags).err
    assert [segment.act for segment in dialact.read("back/v1_patient.TextGrid")] == ["nod"]


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_speakers_are_renamed(cli, tiny_model, flags):
    flags = [*flags, "--speaker", "A=B", "--speaker=B=A", "--model", tiny_model, "--format=jsonl"]
    records = cli("tag", *flags, stdin="A: I like tea.\nB: uh-huh\n").records
    assert {(r["speaker"], r["text"]) for r in records} == {("B", "I like tea."), ("A", "uh-huh")}


def test_renaming_nobody_draws_a_warning(cli, read):
    assert spelled(read("a.txt", "A: x\nB: y", speakers={"A": "Ann"})) == "Ann/x|B/y"
    assert "nobody is called 'a'" in cli("inspect", "a.txt", "--speaker", "a=Ann").err
