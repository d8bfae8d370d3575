"""The traps of CSV, TSV and Excel."""

import datetime

import pytest
from samples import pairs, spelled, workbook

import dialact


def test_cells_that_excel_has_turned_into_other_things(read):
    rows = [["who", "sentence", "start"], [1, 42, datetime.time(0, 1, 5)], [], [None, "=D", 70.5]]
    found = read("a.xlsx", workbook(rows))
    assert [(s.speaker, s.text, s.start) for s in found] == [("1", "42", 65), ("1", "=D", 70.5)]


def test_columns_can_be_named(read, cli):
    table = "Person,Said,start_ms\nA,hi,1500\n"
    found = read("a.csv", table, columns={"speaker": "person", "text": "Said"})
    assert (pairs(found), found[0].start) == ([("A", "hi")], 1.5)
    flags = "--column", "speaker=", "--column", "text=Said", "--format", "jsonl"
    assert cli("tag", "a.csv", *flags).records[0]["speaker"] == ""
    cli("tag", "a.csv", "--column", "text=Sad").assert_refused('"Sad"', "--column")


def test_rival_columns_of_text_draw_a_warning(read, caplog):
    assert pairs(read("a.csv", "transcript,speaker,utterance\n1.cha,A,hi")) == [("A", "hi")]
    assert "not 'transcript'" in caplog.text


def test_common_names_need_no_flag(tmp_path):
    (tmp_path / "a.csv").write_text("transcript_id,interlocutor,utterance_text\n0,A,x\n1,B,y\n")
    assert [(c.id, spelled(c)) for c in dialact.read_all(tmp_path / "a.csv")] == [
        ("0", "A/x"),
        ("1", "B/y"),
    ]


def test_excel_s_carriage_returns_and_dates(read):
    night = datetime.datetime(2024, 3, 9, 23, 59, 58)
    rows = [["Author", "text", "start"], ["A", "x_x000D_\ny", night]]
    found = read("a.xlsx", workbook([*rows, ["B", "z", night + datetime.timedelta(seconds=5)]]))
    assert [(s.text, s.start) for s in found] == [("x y", 86398), ("z", 86403)]
    assert found[0].extra == {"input_start": "2024-03-09 23:59:58"}


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (['"No," she said', 'a 6" nail'], 'A/"No," she said|A/a 6" nail'),
        (['"I will go', "mm"], 'A/"I will go|A/mm'),
        (['"I will', "mm", 'go"'], 'A/"I will|A/mm|A/go"'),
        (['"a ""b""\nc"'], 'A/a "b" c'),
    ],
)
def test_a_tsv_s_quotes_may_be_bare(read, cells, wanted):
    assert spelled(read("a.tsv", "speaker\ttext\n" + "".join(f"A\t{c}\n" for c in cells))) == wanted


def test_milliseconds_are_recognised_and_can_be_named(read, caplog):
    table = "speaker,text,start,end\nA,x y,0,2400\nB,z,2400,3000\n"
    found = read("a.csv", table, columns={"start_ms": "start", "end_ms": "end"})
    assert [(s.start, s.end) for s in found] == [(0, 2.4), (2.4, 3)] and not caplog.messages
    assert read("a.tsv", "start\tend\ttext\n0\t3\tx y\n")[0].end == 3
    assert read("a.csv", table) == found


def test_one_column_may_serve_two_fields(read):
    found = read("a.csv", "participant,text\nA,x\n", columns={"conversation": "participant"})
    assert (found.id, spelled(found)) == ("A", "A/x")
