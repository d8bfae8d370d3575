"""A row's other columns and keys reach Python and the output."""

import csv
import io
import json
import pickle
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

import dialact
from dialact.core.extra import inherited
from dialact.core.record import FIELDS
from dialact.runtime.segments import Acts
from dialact.text.coding import Piece

TABLE = """\
speaker,text,Condition,id,checked,responds_to
A,I like tea. Do you like jazz?,quiet,m1,TRUE,
B,uh-huh,loud,=m2,,0
"""


def test_a_table_s_other_columns_are_read(read):
    first, second = read("a.csv", TABLE)
    assert first.extra == {"Condition": "quiet", "id": "m1", "checked": True, "responds_to": None}
    assert second.extra == {"Condition": "loud", "id": "=m2", "checked": False, "responds_to": 0}


def test_segments_stay_frozen_hashable_and_picklable(read):
    [segment] = read("a.jsonl", '{"speaker": "A", "text": "hi", "tags": ["x"], "score": NaN}')
    assert segment.extra == {"tags": ["x"], "score": None}
    assert {segment} == {pickle.loads(pickle.dumps(segment))}
    for own in (segment, replace(segment, extra={"a": 1})):
        with pytest.raises(TypeError):
            own.extra["a"] = 2


def test_a_column_never_hides_a_field_or_another_column(read):
    conversation = read("a.csv", "speaker,said,text,n,n\nA,hi,x,1,2\n", columns={"text": "said"})
    [record] = conversation.records()
    assert record["text"] == "hi"
    assert conversation[0].extra == {"input_text": "x", "n": "1", "n_5": "2"}


@pytest.mark.parametrize("flags", [[], ["--keep-segments"], ["--stream"]])
def test_tagging_carries_columns_but_no_judgements(cli, tiny_model, flags):
    Path("a.csv").write_text(TABLE)
    records = cli("tag", "a.csv", "--model", tiny_model, "--format", "jsonl", *flags).records
    assert {(r["speaker"], r["Condition"], r["id"]) for r in records} == {
        ("A", "quiet", "m1"),
        ("B", "loud", "=m2"),
    }
    live = ["first_word", "final"] * (flags == ["--stream"])
    keys = *FIELDS, "Condition", "id", *live, "tagset", "tagged_with"
    assert {tuple(record) for record in records} == {keys}


def test_a_segment_over_several_rows_gets_each_value_once():
    rows = [(1, "x", None), (2, "x", 5), (2, "x", "")]
    given = dialact.Conversation.from_turns(
        {"speaker": "A", "text": "so", "id": id, "arm": arm, "score": score}
        for id, arm, score in rows
    )
    [found] = Acts({"s": "S"}).label(given, [Piece(0, 3, 0, False)], [0], [1])
    assert found.extra == {"id": "1 | 2", "arm": "x", "score": 5}


def test_tables_have_every_conversation_s_columns_as_text(cli, tiny_model):
    records = [
        {"conversation": "a", "speaker": "A", "text": "uh-huh", "=x": "=1+1"},
        {"conversation": "b", "speaker": "A", "text": "uh-huh", "tags": ["é"]},
    ]
    Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    out = cli("tag", "a.jsonl", "--model", tiny_model, "--format", "csv").out
    kept = [row[len(FIELDS) : -2] for row in csv.reader(io.StringIO(out))]
    assert kept == [["'=x", "tags"], ["'=1+1", ""], ["", '["é"]']]
    assert cli("tag", "a.jsonl", "--model", tiny_model, "-o", "a.xlsx").status == 0
    rows = [row[len(FIELDS) : -2] for row in openpyxl.load_workbook("a.xlsx").active]
    assert [[c.value for c in row] for row in rows] == [
        ["=x", "tags"],
        ["=1+1", None],
        [None, '["é"]'],
    ]
    assert {row[0].data_type for row in rows[:2]} == {"s"}


def test_word_times_read_back_and_estimates_say_so(cli, tiny_model):
    Path("a.csv").write_text(
        "speaker,text,start,end\nA,I like tea. Do you like jazz?,0,3\nB,uh-huh,4,5"
    )
    records = cli("tag", "a.csv", "--words", "--model", tiny_model).records
    sides = [(r["start_estimated"], r["end_estimated"]) for r in records]
    assert sides == [(False, True), (True, False), (False, False)]
    assert records[2]["words"] == [{"text": "uh-huh", "start": 4, "end": 5, "estimated": False}]
    assert all(word["estimated"] for word in records[0]["words"])
    assert cli("tag", "a.csv", "--words", "--model", tiny_model, "-o", "b.jsonl").status == 0
    assert list(dialact.read("b.jsonl").records(words=True)) == records
    cli("tag", "a.csv", "--words", "-o", "b.csv").assert_refused("JSONL")


def test_times_that_no_longer_fit_their_text_are_left_out(read, caplog):
    record = {"speaker": "A", "text": "x y", "times": [[1, 2], [3, 4]]}
    assert [word.start for word in read("a.jsonl", json.dumps(record)).words] == [1, 3]
    assert read("a.jsonl", json.dumps(record | {"text": "x y z"}))[0].start is None
    assert "do not fit" in caplog.text


def test_links_and_reviews_are_judgements_and_other_columns_are_not():
    said = [*dialact.Links._fields, "tagset", "checked_by", "checked_sample", "model_act"]
    assert inherited(dict.fromkeys([*said, "condition", "response"])).keys() == {
        "condition",
        "response",
    }
