"""Files given back with acts, checked with the library that each format's users would open."""

import csv
import json
from pathlib import Path

import openpyxl
import pylangacq
import pympi
import pytest
import samples
import webvtt
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from samples import WRITERS, Turn, grid, sample, turns
from strategies import labelled

import dialact
from dialact.formats.labels import place, with_label
from dialact.formats.rows import Row, conversation_of

OWN = ["a.csv", "a.xlsx", "a.vtt", "a.srt", "a.eaf", "a.TextGrid", "a.cha"]
# A segment runs over two rows, a row holds two segments, and one segment is resumed.
UNEVEN = [
    Turn("Ann", "Well, I went over to the old,", 1, 2.5),
    Turn("Ann", "uh, library. Do you know it?", 3, 4.5),
    Turn("Bo", "Yes. I think that it is really,", 5, 6.5),
    Turn("Ann", "Uh-huh.", 7, 8.5),
    Turn("Bo", "the best one in town.", 9, 10.5),
]


def labels(conversation):
    return [(s.speaker, s.text, s.act, s.resumed) for s in conversation]


@pytest.fixture
def back(cli):
    def run(name, *flags):
        Path(name).write_bytes(sample(name))
        assert cli("tag", name, "-o", f"out/{name}", *flags) == (0, "", "")
        assert Path(name).read_bytes() != Path("out", name).read_bytes()
        return f"out/{name}"

    return run


@pytest.mark.parametrize("name", OWN)
def test_a_file_given_back_reads_as_labelled_and_can_be_tagged_again(cli, tagger, name):
    content = WRITERS[name](UNEVEN)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    source = name
    for folder, tagset in (("first", "swda"), ("second", "mrda"), ("third", "swda")):
        assert cli("tag", source, "-o", f"{folder}/", "--tagset", tagset) == (0, "", "")
        source = f"{folder}/{name}"
        assert labels(dialact.read(source)) == labels(tagger.tag(dialact.read(name), tagset=tagset))


@pytest.mark.parametrize("name", ["b.eaf", "b.TextGrid", "b.xlsx", "b.tsv"])
@pytest.mark.parametrize("source", ["a.vtt", "otter.txt", "messages.json"])
def test_any_input_becomes_any_annotation_format(cli, tagger, source, name):
    Path(source).write_text(WRITERS[source](UNEVEN))
    assert cli("tag", source, "-o", name) == (0, "", "")
    assert labels(dialact.read(name)) == labels(tagger.tag(dialact.read(source)))


@given(labelled(), st.data())
def test_labels_spell_any_segments_over_any_rows(c, data):
    rows = []
    for word in c.words:
        if rows and rows[-1].speaker == word.speaker and data.draw(st.booleans()):
            rows[-1] = rows[-1]._replace(text=f"{rows[-1].text} {word.text}")
        else:
            rows.append(Row(0, "", word.speaker, word.text))
    found = conversation_of("c", [with_label(item.row, item.acts) for item in place(rows, c)])
    assert found.segments == c.segments


def test_acts_that_no_longer_fit_their_row_are_not_scored(cli):
    Path("a.csv").write_text("speaker,text,act\nA,Yes it is so,ny (1) | sd (2)\n")
    cli("evaluate", "a.csv", "a.csv").assert_refused("line 2", "has 4 words")


def test_a_table_keeps_its_title_columns_and_separator(back):
    with Path(back("a.csv", "--keep-segments")).open(encoding="utf-8") as stream:
        rows = list(csv.reader(stream, delimiter=";"))
    assert [row[:5] for row in rows] == [list(map(str, row)) for row in grid(turns())]
    assert [row[5:7] for row in rows[1:3]] == [
        ["act", "act_name"],
        ["yes_no_question", "Yes-no question"],
    ]


def test_a_users_own_acts_are_kept_beside_ours(cli):
    Path("a.csv").write_text("speaker,text,act,n\nA,Is it raining?,mine,-1\n")
    cli("tag", "a.csv", "-o", "b.csv")
    [row] = csv.DictReader(Path("b.csv").read_text().splitlines())
    assert (row["act"], row["n"], row["dialact_act"]) == ("mine", "-1", "yes_no_question")


def test_a_workbook_keeps_its_sheets_formulas_and_styles(cli):
    Path("a.xlsx").write_bytes(sample("a.xlsx"))
    book = openpyxl.load_workbook("a.xlsx")
    book.active["A2"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("Sums")["A1"] = "=SUM(Sheet!C3:C6)"
    book.save("a.xlsx")
    assert "'Sums' was skipped" in cli("tag", "a.xlsx", "-o", "b.xlsx", "--keep-segments").err
    book = openpyxl.load_workbook("b.xlsx")
    assert [list(row[:5]) for row in book.active.values][1:] == grid(turns())[1:]
    assert book.active["A2"].font.bold and book.active["F3"].value == "yes_no_question"
    assert book["Sums"]["A1"].value == "=SUM(Sheet!C3:C6)"


@pytest.mark.parametrize("name", ["b.csv", "b.xlsx"])
def test_text_like_a_formula_stays_text(cli, name):
    texts = ["=1+1", "+so", "- well", "@you"]
    Path("a.csv").write_text("speaker,text,n\n" + "".join(f"=A,{text},1\n" for text in texts))
    cli("tag", "a.csv", "-o", name, "--keep-segments")
    assert [(s.speaker, s.text) for s in dialact.read(name)] == [("=A", text) for text in texts]
    if name == "b.xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(name).active["C"]} == {"s"}
    else:
        assert "'=A,'=1+1," in Path(name).read_text()


@pytest.mark.parametrize(("name", "parse"), [("a.vtt", webvtt.read), ("a.srt", webvtt.from_srt)])
def test_captions_keep_every_line(back, name, parse):
    new = back(name)
    assert [(c.start, c.lines[:-1]) for c in parse(new)] == [
        (c.start, c.lines) for c in parse(name)
    ]
    assert parse(new)[0].lines[-1] == "[act: yes_no_question = Yes-no question]"


def test_elan_gets_new_tiers(back):
    new, old = pympi.Eaf(back("a.eaf")), pympi.Eaf("a.eaf")
    for tier in old.get_tier_names():
        assert new.get_annotation_data_for_tier(tier) == old.get_annotation_data_for_tier(tier)
    assert new.get_annotation_data_for_tier("said@Ann act")[0] == (1000, 2500, "yes_no_question")
    assert new.get_annotation_data_for_tier("said@Ann act name")[0][2] == "Yes-no question"


@pytest.mark.parametrize("long", [False, True])
def test_a_textgrid_gets_new_tiers(cli, long):
    Path("a.TextGrid").write_bytes(sample("a.TextGrid"))
    old = textgrid.openTextgrid("a.TextGrid", False)
    if long:
        old.save("a.TextGrid", "long_textgrid", True)
    cli("tag", "a.TextGrid", "-o", "b.TextGrid")
    new = textgrid.openTextgrid("b.TextGrid", False)
    assert new.tiers[:2] == old.tiers and new.validate()
    assert tuple(new.getTier("Ann act").entries[0]) == (1, 2.5, "yes_no_question")


def test_new_elan_and_praat_files_open(cli, example):
    for name in ("b.eaf", "b.TextGrid"):
        cli("tag", example, "-o", name)
    kinds = "", " act", " act name", " act note"
    names = [f"{who}{kind}" for who in ("Agent", "Caller") for kind in kinds]
    assert list(pympi.Eaf("b.eaf").get_tier_names()) == names
    assert list(textgrid.openTextgrid("b.TextGrid", False).tierNames) == names


def test_chat_gets_a_dependent_tier(back):
    new = back("a.cha")
    utterances = pylangacq.read_chat(new, strict=False).utterances()
    assert (utterances[0].tiers["%com"], utterances[0].tiers["%xdact"]) == (
        "calm",
        "yes_no_question",
    )
    kept = [line for line in Path(new).read_bytes().splitlines() if not line.startswith(b"%xd")]
    assert kept == sample("a.cha").splitlines()


def test_a_convokit_corpus_gets_metadata(cli):
    utterances = [
        {
            "id": str(i),
            "conversation_id": "0",
            "speaker": t.speaker,
            "text": t.text,
            "meta": {"n": i},
        }
        for i, t in enumerate(turns())
    ]
    Path("corpus").mkdir()
    Path("corpus/utterances.jsonl").write_text("".join(json.dumps(u) + "\n" for u in utterances))
    Path("corpus/index.json").write_text('{"utterances-index": {"n": ["<class \'int\'>"]}}')
    Path("corpus/speakers.json").write_text("{}")
    assert cli("tag", "corpus", "-o", "out") == (0, "", "")
    first = json.loads(Path("out/utterances.jsonl").read_text().splitlines()[0])
    meta = {"n": 0, "dialact_act": "yes_no_question", "dialact_act_name": "Yes-no question"}
    assert first == utterances[0] | {"meta": meta}
    assert list(json.loads(Path("out/index.json").read_text())["utterances-index"]) == list(meta)
    assert Path("out/speakers.json").exists() and dialact.read("out")[0].act == "yes_no_question"
    cli("tag", "corpus", "-o", "out").assert_refused("not empty")
    cli("tag", "corpus", "-o", "corpus/inner").assert_refused("inside an input")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["a.vtt", "-o", "."], "overwritten"),
        (["a.vtt", "-o", "b.cha"], "only as a copy"),
        (["a.vtt", "--format", "elan"], "Give -o"),
        (["a.vtt", "otter.txt", "-o", "b.eaf"], "hold one conversation"),
        (["a.vtt", "a.srt", "-o", "out/", "--format", "csv"], "two inputs"),
        (["a.vtt", "messages.json", "--merge"], "with times"),
    ],
)
def test_outputs_that_are_refused(cli, arguments, phrase):
    names = ["a.srt", "a.vtt", "messages.json", "otter.txt"]
    for name in names:
        Path(name).write_bytes(sample(name))
    cli("tag", *arguments).assert_refused(phrase)
    assert sorted(path.name for path in Path().iterdir()) == names


def test_a_users_own_act_tier_is_read_and_never_replaced(cli):
    tiers = {"A": [("x y", 0, 2)], "A act": [("mine", 0, 2)]}
    Path("a.TextGrid").write_text(samples.textgrid(tiers))
    assert labels(dialact.read("a.TextGrid")) == [("A", "x y", "mine", False)]
    cli("tag", "a.TextGrid", "-o", "b.TextGrid").assert_refused("'A act' would be replaced")
