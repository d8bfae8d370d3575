"""Codebooks and metadata, as people save them."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest

from dialact import DialactError
from dialact.analysis.metadata import read_metadata
from dialact.core.tagsets import Tag
from dialact.formats import limits
from dialact.formats.tables import workbook
from dialact.review.codebook import read_codebook

FORMS = {
    "plain": lambda text: text,
    "title": lambda text: f"Our codes, second draft\n\n{text}",
    "two-row header": lambda text: f"Code,About it,\n{text}",
    "separator line": lambda text: f"sep=,\n{text}",
    "semicolons": lambda text: text.replace(",", ";"),
    "fenced": lambda text: f"```csv\n{text}```\n",
    "pasted twice": lambda text: text + text.partition("\n")[0],
}


def saved(folder, form, text):
    if form in FORMS:
        (path := folder / "table.csv").write_text(FORMS[form](text))
        return path
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for line in FORMS["title"](text).splitlines():
        sheet.append(line.split(","))
    book.save(path := folder / "table.xlsx")
    return path


@pytest.mark.parametrize("form", [*FORMS, "workbook"])
def test_codebooks_and_metadata_are_read_in_the_same_forms(tmp_path, caplog, form):
    book = read_codebook(saved(tmp_path, form, "Code,Label,Category\nP,Probe,Question\n"))
    assert book.tags == (Tag("P", "Probe", "", "", "question"),)
    metadata = read_metadata(saved(tmp_path, form, "conversation,arm,age\ncall,B,34.0\n"))
    assert metadata.of("call", "") == {"arm": "B", "age": "34"} and not caplog.messages


def test_a_label_alone_is_the_tag_and_other_columns_are_named(tmp_path, caplog):
    [tag] = read_codebook(saved(tmp_path, "plain", "label,colour\nProbe,red\n")).tags
    assert tag.tag == "Probe" and "['colour'] were not read" in caplog.text


def test_a_workbook_past_the_limit_is_refused_before_it_is_parsed(read, monkeypatch):
    openpyxl.Workbook().save(empty := io.BytesIO())
    rows = b"<row><c><v>1</v></c></row>" * (limits.ROWS.most + 100)
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(large := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, rows if name.endswith("sheet1.xml") else old.read(name))
    monkeypatch.delattr(workbook, "_sheets")
    with pytest.raises(DialactError, match="more than 400,000"):
        read("a.xlsx", large.getvalue())


def test_a_pattern_that_the_shell_left_alone_is_expanded(cli, tiny_model):
    Path("in [1]").mkdir()
    for name in ("a.txt", "b.txt", "c.md"):
        Path("in [1]", name).write_text("A: I like tea.\nB: uh-huh")
    records = cli("tag", "in [1]/*.txt", "--model", tiny_model, "--format", "jsonl").records
    assert {record["conversation"] for record in records} == {"a", "b"}
    cli("tag", "*.vtt").assert_refused("*.vtt: no such file")
