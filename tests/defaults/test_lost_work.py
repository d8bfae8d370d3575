"""What an output may replace, and what tagging keeps of people's work."""

import csv
import io
import json
import os
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.datavalidation import DataValidation
from samples import WRITERS, turns

import dialact

TALK = "speaker,text\nAnn,Do you like tea?\nBo,Yes. I drink it every day.\n"
RECORDS = [
    {"speaker": "Ann", "text": "Do you like tea?", "act": "statement", "checked": False},
    {"speaker": "Bo", "text": "Yes. I drink it", "act": "reaction", "checked": True},
    {"speaker": "Bo", "text": "every day. Do you?", "act": "reaction", "checked": False},
]


def save(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = "".join(json.dumps(record) + "\n" for record in content)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


@pytest.mark.parametrize("command", ["tag", "summary", "find"])
@pytest.mark.parametrize(
    ("content", "why"),
    [
        (TALK, "holds a transcript"),
        ("Who said it,What\nAnn,Do you like tea?\n", "may hold a transcript"),
        ("conversation,arm\ncall,B\n", "or a table"),
        ("speaker,text,act,checked\nAnn,Tea?,offer,TRUE\n", "holds checked records"),
    ],
)
def test_a_named_file_with_a_transcript_is_kept(cli, example, command, content, why):
    theirs = save("theirs.csv", content)
    cli(command, example, "-o", theirs).assert_refused(why, "--overwrite")
    assert theirs.read_text() == content and [*Path().iterdir()] == [theirs]
    assert cli(command, example, "-o", theirs, "--overwrite").status == 0
    assert "Agent" in theirs.read_text()


@pytest.mark.parametrize(
    "name", ["out.jsonl", "out.csv", "out.xlsx", "out.eaf", "out.txt", "out.html"]
)
def test_a_model_s_own_result_is_replaced(cli, example, name):
    assert cli("tag", example, "-o", name).status == 0
    assert cli("tag", save("a.csv", TALK), "-o", name, "--model", "swda") == (0, "", "")


def test_a_named_result_that_was_corrected_is_kept(cli, example):
    cli("tag", example, "-o", "out.jsonl")
    save("out.jsonl", Path("out.jsonl").read_text().replace("Agent", "Ann"))
    cli("tag", example, "-o", "out.jsonl").assert_refused("holds a transcript")
    cli("tag", example, "-o", "out.csv")
    cli("summary", example, "-o", "out.csv").assert_refused("holds a transcript")


@pytest.mark.parametrize("name", ["a.vtt", "a.eaf", "a.xlsx"])
def test_a_copy_may_be_made_again_but_not_changed(cli, name):
    save(name, WRITERS[name](turns()))
    for _ in range(2):
        assert cli("tag", name, "-o", f"new-{name}") == (0, "", "")
    os.utime(f"new-{name}", (2e9, 2e9))  # as an edit or a copy would
    cli("tag", name, "-o", f"new-{name}", "--model", "swda").assert_refused("--overwrite")
    assert cli("tag", name, "-o", f"new-{name}").status == 0
    cli("tag", name, "-o", name, "--overwrite").assert_refused("is an input")


def test_an_output_folder_keeps_what_is_not_dialact_s_own(cli):
    inputs = [save(name, TALK) for name in ("a.csv", "b.csv")]
    save("out/b.csv", "speaker,text\nCy,Mine.\n")
    cli("tag", *inputs, "-o", "out/").assert_refused("b.csv was not written by dialact")
    assert [*Path("out").iterdir()] == [Path("out/b.csv")]
    assert cli("tag", *inputs, "-o", "out/", "--overwrite").status == 0
    assert cli("tag", *inputs, "-o", "out/", "--model", "swda").status == 0
    corrected = save("out/a.csv", Path("out/a.csv").read_text().replace(",qy,", ",qw,"))
    cli("tag", *inputs, "-o", "out/").assert_refused("a.csv", "changed since")
    assert dialact.read(corrected)[0].act == "qw"


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_tagging_a_folder_again_keeps_corrections(cli, tiny_model, by_an_earlier_release):
    for name in "ab":
        save(f"in/{name}.csv", TALK)
    command = "tag", "in", "-o", "out", "--threads", 1
    cli(*command, "--model", tiny_model)
    if by_an_earlier_release:
        shutil.rmtree("out/.dialact/written")
        for receipt in Path("out/.dialact/done").glob("*/*"):
            fields = json.loads(receipt.read_text())
            receipt.write_text(json.dumps({k: v for k, v in fields.items() if k != "noted"}))
    mine = save("out/a.csv", "speaker,text,act\nAnn,Do you like tea?,offer\n")
    os.utime(mine, (2e9, 2e9))
    result = cli(*command)
    assert result.status == 1 and "1 tagged" in result.err and "changed since" in result.err
    assert [dialact.read(f"out/{name}.csv")[0].act for name in "ab"] == ["offer", "yes_no_question"]
    assert "1 tagged" in cli(*command, "--overwrite").err
    assert mine.read_text().count("\n") > 2


def test_one_folder_s_results_are_not_replaced_by_another_s(cli, tiny_model):
    for folder in ("one", "two"):
        save(f"{folder}/a.csv", TALK.replace("tea", folder))
        result = cli("tag", folder, "-o", "out", "--model", tiny_model, "--threads", 1)
    assert result.status == 1 and "one?" in Path("out/a.csv").read_text()


def test_tagging_keeps_checked_segments_and_their_cuts(cli):
    found = cli("tag", save("a.jsonl", RECORDS), "--format", "jsonl").records
    assert [(r["text"], r["act"], r["checked"]) for r in found] == [
        ("Do you like tea?", "yes_no_question", False),
        ("Yes. I drink it", "reaction", True),
        ("every day.", "statement", False),
        ("Do you?", "yes_no_question", False),
    ]
    assert "checked" in cli("tag", "a.jsonl").out
    afresh = cli("tag", "a.jsonl", "--format", "jsonl", "--ignore-checked").records
    assert afresh[1]["text"] == "Yes." and not any("checked" in record for record in afresh)
    cli("tag", "a.jsonl", "--tagset", "mrda").assert_refused("'reaction'", "--ignore-checked")


@pytest.mark.parametrize("flags", [[], ["--ignore-checked"]])
def test_a_table_given_back_says_truly_which_acts_are_checked(cli, flags):
    with Path("a.csv").open("w") as stream:
        csv.writer(stream).writerows([RECORDS[0], *(record.values() for record in RECORDS)])
    assert cli("tag", "a.csv", "-o", "b.csv", *flags).status == 0
    checked = [(s.text, s.act) for s in dialact.read("b.csv") if s.extra["checked"]]
    assert checked == [("Yes. I drink it", "reaction")] * (not flags)


def workbook_with_formulas(value):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (("speaker", "text", "raw", "n"), ("Ann", "=TRIM(C2)", " Do you like tea? ", 3)):
        sheet.append(row)
    (chart := BarChart()).add_data(Reference(sheet, 4, 1, 4, 2))
    sheet.add_chart(chart, "K1")
    sheet.add_data_validation(DataValidation("list", '"Ann,Bo"', sqref="A2"))
    book.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile("a.xlsx", "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            if value and "TRIM" in content:  # as Excel stores it
                content = content.replace('r="B2"', 'r="B2" t="str"')
                content = content.replace("<v></v>", f"<v>{value}</v>")
                content = content.replace("<v/>", f"<v>{value}</v>")
            new.writestr(name, content)


def test_a_workbook_s_copy_differs_only_in_the_added_cells(cli):
    workbook_with_formulas("Do you like tea?")
    assert cli("tag", "a.xlsx", "-o", "b.xlsx") == (0, "", "")
    old, new = map(zipfile.ZipFile, ("a.xlsx", "b.xlsx"))
    assert old.namelist() == new.namelist() and "xl/charts/chart1.xml" in new.namelist()
    assert [n for n in old.namelist() if old.read(n) != new.read(n)] == ["xl/worksheets/sheet1.xml"]
    sheet = openpyxl.load_workbook("b.xlsx").active
    assert sheet["B2"].value == "=TRIM(C2)" and sheet.data_validations.count == 1
    [segment] = dialact.read("b.xlsx")
    assert (segment.text, segment.act) == ("Do you like tea?", "yes_no_question")


def test_a_formula_without_its_result_is_not_speech(cli):
    workbook_with_formulas(None)
    cli("tag", "a.xlsx").assert_refused("line 2", "=TRIM(C2)", "save it")
