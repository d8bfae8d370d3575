import csv
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from talks import save, talk

import dialact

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


def test_a_copy_counts_once_and_tag_sets_are_not_pooled(cli):
    Path("talk.csv").write_text(LABELLED)
    Path("copy.csv").write_text(LABELLED)
    Path("same.csv").write_text("speaker,text,act\nAnn,Thanks.,ft\n")
    Path("other.csv").write_text("speaker,text,act\nAnn,Why?,Q\n")
    assert cli("summary", "talk.csv", "same.csv").err == ""
    twice = cli("summary", "talk.csv", "copy.csv")
    assert twice.out == cli("summary", "talk.csv").out and "counted once" in twice.err
    Path("copy.csv").write_text(LABELLED.replace(",sd", ",sv"))
    cli("summary", "talk.csv", "copy.csv").assert_refused("with other acts")
    cli("summary", "talk.csv", "other.csv").assert_refused("mrda in other.csv")
    Path("own.csv").write_text("speaker,text,act\nAnn,Why?,probe\n")
    cli("summary", "talk.csv", "own.csv").assert_refused("your own in own.csv")


def test_outputs_and_mistakes(cli):
    Path("talk.csv").write_text(LABELLED)
    assert cli("summary", "talk.csv", "-o", "counts.tsv") == (0, "", "")
    assert Path("counts.tsv").read_text().startswith("file\tconversation\tspeaker\t")
    assert ",Q,Question," in cli("summary", "talk.csv", "--tagset", "mrda").out
    cli("summary", "talk.csv", "-o", "talk.csv").assert_refused("overwritten")
    cli("summary", "talk.csv", "-o", "counts.pdf").assert_refused(".csv")
    Path("half.csv").write_text(LABELLED.replace(",qy,", ",,"))
    cli("summary", "half.csv").assert_refused("half.csv, line 5", "act")


VISIT = """
Doctor wh_question What brings you here?
Patient statement My knee hurts.
Doctor acknowledgement Mm-hm.
Patient statement It has for weeks.
Doctor yes_no_question Is it swollen?
Doctor choice_question Or just sore?
Patient hold Um.
Patient no No.
Doctor request Rest it.
Patient acknowledgement Okay.
Doctor commitment I'll write a note.
Patient yes_no_question Is it serious?
"""


def test_measures(cli):
    save("visit.jsonl", talk(VISIT, timed=True))
    doctor, patient = rows(cli("summary", "visit.jsonl", "--measures"))
    assert {name: (doctor[name], patient[name]) for name in list(doctor)[3:]} == {
        "acts": ("6", "6"),
        "words": ("17", "13"),
        "talk_share": ("0.5667", "0.4333"),
        "questions": ("3", "1"),
        "questions_answered": ("3", "0"),
        "answered_share": ("1.0", "0.0"),
        "answers": ("0", "2"),
        "response_seconds": ("", "1.75"),
        "open_questions": ("1", "0"),
        "closed_questions": ("2", "1"),
        "requests": ("1", "0"),
        "offers": ("0", "0"),
        "commitments": ("1", "0"),
        "open_share": ("0.3333", "0.0"),
        "acknowledgements": ("1", "0"),
        "acknowledgement_rate": ("7.6923", "0.0"),
        "check_questions": ("0", "0"),
    }


def test_what_a_tag_set_cannot_tell_is_empty_and_not_zero():
    asker, _ = dialact.summarise(talk("A Q Who has it?\nB S I do."), "measures")
    assert (asker["questions"], asker["open_questions"], asker["commitments"]) == (1, None, None)


def test_residuals_agree_with_statsmodels():
    from statsmodels.stats.contingency_tables import Table

    acts = random.Random(0).choices(["sd", "qy", "b"], [3, 2, 1], k=200)
    script = "\n".join(f"{'AB'[at % 2]} {act} words" for at, act in enumerate(acts))
    found = dialact.summarise(talk(script), "transitions", where={"speaker": "A"})
    assert {(row["speaker"], row["next_by"]) for row in found} == {("A", "other")}
    pairs, names = Counter(zip(acts[::2], acts[1::2], strict=True)), sorted(set(acts))
    table = Table([[pairs[first, then] for then in names] for first in names])
    assert [row["count"] for row in found] == list(table.table.ravel())
    for key, wanted in (("expected", table.fittedvalues), ("residual", table.standardized_resids)):
        assert [row[key] for row in found] == pytest.approx(wanted.ravel(), abs=1e-4)


def test_kept_columns_and_metadata_follow_the_released_columns(cli):
    Path("talk.csv").write_text(
        "speaker,text,act,arm,id,count\nAnn,Hi.,fp,a,1,7\nAnn,Bye.,fc,a,2,7\n"
    )
    Path("about.csv").write_text("conversation,age\ntalk,61\n")
    first, _ = rows(cli("summary", "talk.csv", "--metadata", "about.csv"))
    assert ",".join(first) == (
        "file,conversation,speaker,act,act_name,count,words,speaker_acts,speaker_words,minutes,"
        "share,per_100_words,per_minute,act_group,arm,input_count,age"
    )
    assert (first["act_group"], first["arm"], first["age"]) == ("social", "a", "61")


def test_a_file_for_each_speaker_is_paired(cli):
    for who, row in (("doctor", "Any pain?,qy,0,1"), ("patient", "No.,nn,1.5,2")):
        Path(f"visit1_{who}.csv").write_text(f"speaker,text,act,start,end\nA,{row}\n")
    _, patient = rows(cli("summary", ".", "--pair", "--measures", "--speaker", "patient=P"))
    assert [patient[key] for key in ("conversation", "speaker", "response_seconds")] == [
        "visit1", "P", "0.5"
    ]  # fmt: skip


def test_only_plotting_needs_more_than_the_base_install(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(("pandas", "matplotlib", "torch")))
from dialact.cli.main import main
commands = "summary --measures", "find", "report -o a.html", "summary --by speaker"
commands += ("summary --by speaker --plot a.png",)
sys.exit([main([*command.split(), "a.jsonl"]) for command in commands] != [0, 0, 0, 0, 1])
"""
    save(tmp_path / "a.jsonl", talk(VISIT))
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0 and b'pip install ".[stats]"' in result.stderr
