import csv
import json
from collections import Counter
from pathlib import Path

import pytest

LABELLED = """\
speaker,text,act,start,end,resumed
Ann,I think that,sd,0,10,false
=Bo,Uh-huh.,b,10,11,false
Ann,it rains.,sd,11,20,true
Ann,Does it?,qy,20,30,false
"""


def rows(result):
    assert result.status == 0, result.err
    return list(csv.DictReader(result.out.splitlines()))


def test_counts_and_rates_of_a_labelled_file(cli):
    Path("talk.csv").write_text(LABELLED)
    table = {(row["speaker"], row["act"]): row for row in rows(cli("summary", "talk.csv"))}
    assert {key: row["count"] for key, row in table.items()} == {
        ("Ann", "b"): "0", ("Ann", "qy"): "1", ("Ann", "sd"): "1",
        ("'=Bo", "b"): "1", ("'=Bo", "qy"): "0", ("'=Bo", "sd"): "0",
    }  # fmt: skip
    keys = "words", "speaker_acts", "speaker_words", "share", "per_100_words", "per_minute"
    figures = [float(table["Ann", "sd"][key]) for key in keys]
    assert figures == pytest.approx([5, 2, 7, 1 / 2, 100 / 7, 2], abs=1e-4)


def test_a_transcript_without_acts_counts_as_its_result_does(cli, example):
    records = cli("tag", example, "--format", "jsonl").records
    wanted = Counter((r["speaker"], r["act_name"]) for r in records if not r["resumed"])
    Path("out/deep").mkdir(parents=True)
    Path("out/deep/call.jsonl").write_text("\n".join(map(json.dumps, records)))
    for name in (example, "out"):
        table = rows(cli("summary", name))
        assert Counter({(r["speaker"], r["act_name"]): int(r["count"]) for r in table}) == wanted
        assert {row["per_minute"] for row in table} == {""}


def test_repeats_and_mixed_tag_sets_get_a_warning(cli):
    Path("talk.csv").write_text(LABELLED)
    Path("copy.csv").write_text(LABELLED)
    Path("same.csv").write_text("speaker,text,act\nAnn,Thanks.,ft\n")
    Path("other.csv").write_text("speaker,text,act\nAnn,Why?,Q\n")
    assert cli("summary", "talk.csv", "same.csv").err == ""
    assert "See talk.csv and copy.csv" in cli("summary", "talk.csv", "copy.csv").err
    assert "mrda in other.csv" in cli("summary", "talk.csv", "other.csv").err


def test_outputs_and_mistakes(cli):
    Path("talk.csv").write_text(LABELLED)
    assert cli("summary", "talk.csv", "-o", "counts.tsv") == (0, "", "")
    assert Path("counts.tsv").read_text().startswith("file\tconversation\tspeaker\t")
    assert "acts of their own" in cli("summary", "talk.csv", "--tagset", "mrda").err
    cli("summary", "talk.csv", "-o", "talk.csv").assert_refused("overwritten")
    cli("summary", "talk.csv", "-o", "counts.pdf").assert_refused(".csv")
    Path("half.csv").write_text(LABELLED.replace(",qy,", ",,"))
    cli("summary", "half.csv").assert_refused("half.csv, line 5", "act")
