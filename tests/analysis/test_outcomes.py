"""What a comparison tests, what it divides by, and what it says of its own limits."""

import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from talks import CALL, save, talk

import dialact


def session(number):
    """Both groups ask as often in a turn, but the poor counsellors say much more besides."""
    chance, poor, lines = random.Random(number), number % 2, []
    for turn in range(20):
        lines += [f"C statement so {number} {turn}"] * (5 if poor else 1)
        lines += [f"C {chance.choice(['wh_question', 'check_question'])} why", "P statement well"]
    return talk("\n".join(lines), f"s{number}", timed=True, quality=("good", "poor")[poor])


SESSIONS = [session(number) for number in range(16)]


def compare(sessions=SESSIONS, **options):
    return dialact.compare(sessions, "quality", where={"speaker": "C"}, **options)


def test_only_the_named_outcomes_are_tested_and_adjusted():
    first, second = compare(outcome=["Open questions", "statement"])
    assert (first["measure"], second["measure"]) == ("open_questions", "statement")
    [alone] = compare(outcome="open_questions")
    assert alone["p_adjusted"] == alone["p"] == first["p"]
    with pytest.raises(dialact.DialactError, match=r"no outcome 'opens'.*open_questions"):
        compare(outcome="opens")


@pytest.mark.parametrize(
    ("per", "whole"),
    [
        ("turn", lambda c: 20),
        ("words", lambda c: sum(len(s.words) for s in c if s.speaker == "C") / 100),
        ("minute", lambda c: c[-1].end / 60),
    ],
)
def test_each_denominator(per, whole):
    rates = [sum(s.act == "wh_question" for s in c) / whole(c) for c in SESSIONS]
    [row] = compare(outcome="wh_question", per=per)
    test = stats.ttest_ind(rates[::2], rates[1::2], equal_var=False)
    assert [row["mean"], row["p"]] == pytest.approx([np.mean(rates[::2]), test.pvalue], rel=1e-4)


def test_a_conclusion_that_rests_on_the_denominator_is_marked(cli):
    save("acts/all.jsonl", *SESSIONS)
    flags = "summary", "acts", "--by", "quality", "--where", "speaker=C"
    rows = {row["measure"]: row for row in csv.DictReader(cli(*flags).out.splitlines())}
    assert float(rows["open_questions"]["p_adjusted"]) < 0.001
    assert (rows["open_questions"]["differs_per"], rows["talk_share"]["per"]) == ("turn", "")
    table = cli(*flags, "--format", "table", "--outcome", "open_questions", "--plot", "a.svg").out
    assert "Not so per" in table and "depend on --per" in table and "dialact review" in table
    figure = Path("a.svg").read_text()
    assert all(text in figure for text in ("good (n = 8)", "Open questions * †", "not the truth"))
    assert "Statement" not in figure
    cli("summary", "acts", "--per", "turn").assert_refused("--by")


def test_minutes_need_times():
    untimed = [talk(CALL, str(n), quality="ab"[n % 2]) for n in range(4)]
    with pytest.raises(dialact.DialactError, match="no times"):
        dialact.compare(untimed, "quality", per="minute")


def test_a_check_question_is_not_a_closed_one():
    said = talk("A check_question So you left?\nA yes_no_question Did you?\nB yes Yes.")
    row = dialact.summarise(said, "measures")[0]
    assert [row[key] for key in ("questions", "closed_questions", "check_questions")] == [2, 1, 1]


@pytest.mark.parametrize("per", ["segment", "turn"])
def test_a_sample_in_the_inputs_corrects_by_default(per):
    def reviewed(conversation, number):
        """The model misses every open question. People checked some whole conversations."""
        checked = {"checked": number < 12, "checked_sample": True}
        segments = (
            replace(s, extra={**s.extra, **checked, "model_act": guess})
            if number < 12
            else replace(s, act=guess, confidence=0.9, extra={**s.extra, "checked": False})
            for s in conversation
            for guess in ["statement" if s.act == "wh_question" else s.act]
        )
        return replace(conversation, segments=tuple(segments))

    partly = [reviewed(conversation, number) for number, conversation in enumerate(SESSIONS)]
    [row], [truth] = (
        compare(own, outcome="open_questions", per=per) for own in (partly, SESSIONS[:12])
    )
    assert row["corrected"] and row["note"] is None
    assert row["mean"] == pytest.approx(truth["mean"], rel=1e-4)
    [few] = compare(partly[8:], outcome="open_questions")
    assert not few["corrected"] and "the model's labels" in few["note"]


def test_a_named_model_tags_what_has_the_acts_of_another_tag_set(cli):
    save("call.jsonl", talk("A qw Where do you live?\nB sd In town."))
    result = cli(
        "find", "call.jsonl", "--model", "general", "--act", "wh_question", "--format=jsonl"
    )
    assert [record["text"] for record in result.records] == ["Where do you live?"]
    assert "tagged again" in result.err
    assert dialact.find("call.jsonl", model="general", act="wh_question")
    assert dialact.find(dialact.read("call.jsonl"), model="general", act="wh_question")
    assert dialact.find("call.jsonl", model="swda", act="qw")[0]["confidence"] is None


def test_speakers_are_renamed_by_patterns_and_a_name_for_nobody_is_refused(cli):
    save(
        "calls/a.jsonl", talk("T statement Sit.\nAl [2] yes Yes.\nBo yes Yes.".replace("Al ", "Al"))
    )
    rules = "--speaker", "*=Student", "--speaker", "T=Teacher", "--speaker", "Al[?]=Al"
    rows = csv.DictReader(cli("summary", "calls", "--measures", *rules).out.splitlines())
    assert [row["speaker"] for row in rows] == ["Teacher", "Student"]
    for command in (("summary", "calls"), ("tag", "calls/a.jsonl"), ("tag", "calls", "-o", "out")):
        cli(*command, "--speaker", "Cy=T").assert_refused("nobody is called 'Cy'", "Bo")
    assert not Path("out").exists()
    assert [row["speaker"] for row in dialact.find("calls", speaker="al*")] == ["Al[2]"]


def test_a_sample_in_another_tag_set_is_refused():
    swda = {"statement": "sd", "wh_question": "qw", "check_question": "qy^d"}
    sample = [replace(c, segments=tuple(replace(s, act=swda[s.act]) for s in c)) for c in SESSIONS]
    with pytest.raises(dialact.DialactError, match="several tag sets"):
        compare(checked=sample)
