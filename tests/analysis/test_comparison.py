import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from talks import save, talk

import dialact
from benchmarks.accuracy import intervals

ACTS = ("wh_question", "yes_no_question", "statement")


def session(number, **extra):
    """Counsellors in even sessions ask more open questions. The lengths differ widely."""
    chance = random.Random(number)
    weights = {"Counsellor": (1 if number % 2 else 5, 2, 3), "Client": (1, 1, 8)}
    speakers = [*weights] * chance.randint(8, 40)
    lines = (
        f"{who} {chance.choices(ACTS, weights[who])[0]} word {number} {at}"
        for at, who in enumerate(speakers)
    )
    return talk("\n".join(lines), f"s{number}", **extra)


SESSIONS = [session(number, quality=("good", "poor")[number % 2]) for number in range(13)]


def shares(conversations, speaker="Counsellor"):
    own = ([s.act == "wh_question" for s in c if s.speaker == speaker] for c in conversations)
    return np.array([np.mean(acts) for acts in own])


def row_of(rows, measure="wh_question"):
    [row] = [row for row in rows if row["measure"] == measure]
    return row


def assert_agrees(row, test):
    keys = "difference_low", "difference_high", "df", "p"
    wanted = [*test.confidence_interval(), test.df, test.pvalue]
    assert [float(row[key]) for key in keys] == pytest.approx(wanted, rel=1e-4)


def test_separate_groups_get_welchs_test_and_holms_adjustment(cli):
    save("acts/all.jsonl", *SESSIONS)
    result = cli("summary", "acts", "--by", "Quality", "--where", "speaker=Counsellor")
    rows = list(csv.DictReader(result.out.splitlines()))
    row, good, poor = row_of(rows), shares(SESSIONS[::2]), shares(SESSIONS[1::2])
    assert [row[key] for key in ("group", "n", "other_group", "other_n")] == [
        "good",
        "7",
        "poor",
        "6",
    ]
    assert_agrees(row, stats.ttest_ind(good, poor, equal_var=False))
    wanted = [good.mean(), *stats.ttest_1samp(good, 0).confidence_interval()]
    assert [float(row[key]) for key in ("mean", "low", "high")] == pytest.approx(wanted, rel=1e-4)
    p, adjusted = ([float(row[key]) for row in rows if row["p"]] for key in ("p", "p_adjusted"))
    assert adjusted == pytest.approx(multipletests(p, method="holm")[1], rel=1e-4)
    assert row_of(rows, "open_questions")["mean"] == row["mean"] and result.err == ""


def test_groups_in_the_same_conversations_get_the_paired_test():
    row = row_of(dialact.compare(SESSIONS, "speaker"))
    assert_agrees(row, stats.ttest_rel(shares(SESSIONS, "Client"), shares(SESSIONS)))


def test_more_segments_in_the_same_conversations_prove_nothing_more():
    longer = [replace(c, segments=c.segments * 3) for c in SESSIONS]
    assert row_of(dialact.compare(longer, "quality")) | {"p_adjusted": 0} == row_of(
        dialact.compare(SESSIONS, "quality")
    ) | {"p_adjusted": 0}


def test_the_intervals_cover_the_truth():
    for design in (intervals.DESIGNS[at] for at in (0, 3, 7, 8)):
        assert all(93 <= percent <= 97 for percent in intervals.simulate(design, 2000)), design


def misheard(conversation):
    """A model that takes every third segment's open question for a statement."""
    segments = (
        replace(s, act="statement") if s.act == "wh_question" and at % 3 == 0 else s
        for at, s in enumerate(conversation)
    )
    return replace(conversation, segments=tuple(segments))


def test_a_checked_sample_corrects_the_shares(cli):
    guessed, where = list(map(misheard, SESSIONS)), {"speaker": "Counsellor"}
    truth = row_of(dialact.compare(SESSIONS, "quality", where=where))
    everything = dialact.compare(guessed, "quality", where=where, checked=SESSIONS)
    assert row_of(everything)["corrected"] and not row_of(everything, "open_share")["corrected"]
    for key in ("mean", "low", "difference", "difference_high", "p"):
        assert row_of(everything)[key] == pytest.approx(truth[key], rel=1e-4)

    save("acts/all.jsonl", *guessed)
    save("acts/checked/some.jsonl", *SESSIONS[:6])
    flags = "--by", "quality", "--where", "speaker=Counsellor", "--checked", "acts/checked"
    result = cli("summary", "acts", *flags)
    row = row_of(csv.DictReader(result.out.splitlines()))
    error = (shares(SESSIONS[:6:2]) - shares(guessed[:6:2])).mean()
    assert error > 0 and "checked acts in 3 of" in result.err
    assert float(row["mean"]) == pytest.approx(shares(guessed[::2]).mean() + error, rel=1e-4)


def test_only_checked_records_count_and_cuts_may_differ():
    model = talk("A statement so why\nA statement it is\nB yes yes")
    people = talk("A hold so\nA wh_question why\nA wh_question it is\nB yes yes")
    marked = (replace(s, extra={"checked": s.text != "it is"}) for s in people)
    people = replace(people, segments=tuple(marked))
    rows = dialact.compare([model] * 2, "speaker", checked=[people] * 2)
    assert [row_of(rows, act)["mean"] for act in ("hold", "wh_question", "statement")] == [
        0.5,
        0.5,
        0,
    ]
    with pytest.raises(dialact.DialactError, match="holds corrections itself"):
        dialact.compare([people] * 2, "speaker", checked=[people] * 2)
    with pytest.raises(dialact.DialactError, match="has other words"):
        dialact.compare([model] * 2, "speaker", checked=[talk("A hold um")])
    with pytest.raises(dialact.DialactError, match="checked acts in 1 of"):
        dialact.compare([model] * 2, "speaker", checked=[people])


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_checks_outside_the_random_sample_count_only_in_whole_conversations(cli, ending):
    def corrected(*marks):
        """Each of A's acts is of the sample (True), checked outside it (False), or unchecked."""
        people = talk("A statement one\nA wh_question two\nA statement three\nB yes four")
        records = pd.DataFrame(
            record | {"conversation": id, "checked": mark is not None, "checked_sample": mark}
            for id in "xy"
            for record, mark in zip(people.records(), (*marks, True), strict=True)
        )
        records.to_csv("people.csv", index=False)
        records.to_json("people.jsonl", orient="records", lines=True)
        return cli("summary", "model.jsonl", "--by", "speaker", "--checked", f"people.{ending}")

    def share(result):
        return float(row_of(csv.DictReader(result.out.splitlines()))["mean"])

    script = "A statement one\nA statement two\nA statement three\nB yes four"
    save("model.jsonl", talk(script, "x"), talk(script, "y"))
    partly, wholly = corrected(True, False, None), corrected(True, False, False)
    assert share(partly) == 0 and "2 of the checked acts are not in the random" in partly.err
    assert share(wholly) == pytest.approx(1 / 3, rel=1e-4) and wholly.err == ""
    assert share(corrected(True, True, None)) == 0.5
    refused = corrected(False, False, None)
    assert refused.status and "checked_sample" in refused.err and "acts in 0 of" in refused.err


def test_a_sample_that_is_everything_and_lies_among_the_inputs(cli):
    save("acts/all.jsonl", *map(misheard, SESSIONS))
    people = save("acts/checked/all.jsonl", *SESSIONS)
    flags = "summary", "acts", "--by", "quality", "--checked", "acts/checked"
    assert "every act counts as a person's" in cli(*flags).err
    cli(*flags, "-o", people, "--format", "csv").assert_refused("overwritten")
    assert row_of(dialact.compare("acts", "quality", checked="acts/checked"))["n"] == 7


ARMS = [("s0", "a"), ("s1", "b"), ("s2", "A"), ("s3", "b"), ("s4", "a"), ("s5", "NA")]


def test_metadata_in_its_usual_forms(cli):
    for own in SESSIONS[:6]:
        save(f"acts/{own.id}.jsonl", own)
    Path("acts/arms.csv").write_text(
        "Trial 7\n\nConversation;Arm\n" + "".join(f"{id}.vtt;{arm}\n" for id, arm in ARMS)
    )
    result = cli("summary", "acts", "--by", "arm", "--metadata", "acts/arms.csv", "--plot", "a.svg")
    row = row_of(csv.DictReader(result.out.splitlines()))
    assert (row["group"], row["n"], row["other_n"]) == ("a", "3", "2")
    assert "nothing on" not in result.err and "conversation 's5'" in result.err
    assert "Open questions" in Path("a.svg").read_text()
    book = openpyxl.Workbook()
    for cells in [("conversation", "arm"), *ARMS]:
        book.active.append(cells)
    book.save("arms.xlsx")
    for table in ("arms.xlsx", pd.DataFrame(ARMS, columns=["conversation", "arm"])):
        own = row_of(dialact.compare(SESSIONS[:6], "arm", metadata=table))
        assert own["difference"] == float(row["difference"])


def test_metadata_may_be_about_speakers_and_there_may_be_more_groups():
    roles = [
        {"conversation": c.id, "speaker": who, "role": role}
        for number, c in enumerate(SESSIONS)
        for who, role in (("Client", "client"), ("Counsellor", ("nurse", "peer")[number % 2]))
    ]
    rows = [r for r in dialact.compare(SESSIONS, "role", metadata=roles) if r["measure"] == ACTS[0]]
    assert [(r["group"], r["n"], r["other_group"]) for r in rows] == [
        ("client", 13, "nurse"), ("client", 13, "peer"), ("nurse", 7, "peer")
    ]  # fmt: skip


def test_folders_as_groups_and_a_table_for_reading(cli):
    for number, own in enumerate(SESSIONS[:5]):
        save(f"acts/{('old', 'new', 'old', 'new', 'odd')[number]}/{own.id}.jsonl", own)
    result = cli("summary", "acts", "--by", "folder", "--format", "table")
    [line] = [line for line in result.out.splitlines() if line.startswith("Wh-question (%)")]
    assert "new " in line and "old " in line and "were left out: 'odd'" in result.err


@pytest.mark.parametrize(
    ("table", "flags", "phrases"),
    [
        ("", ["--by", "arm"], ["no column 'arm'", "quality"]),
        ("", ["--by", "quality", "--where", "quality=good"], ["only the value 'good'"]),
        ("", ["--plot", "a.png"], ["--by"]),
        ("", ["--checked", "all.jsonl"], ["--by"]),
        ("id,arm\ns0,a", ["--by", "arm"], ["t.csv", '"conversation"']),
        ("conversation,arm\nx,a", ["--by", "arm"], ["t.csv", "such as 's0'"]),
        ("conversation,arm\ns0,a\ns0,b", ["--by", "arm"], ["t.csv, line 3", "Keep one"]),
        ("conversation,arm\ns0,a,b", ["--by", "arm"], ["t.csv, line 2", "more cells"]),
        ('conversation,arm\ns0,"a\ns1,b', ["--by", "arm"], ["t.csv, line 3", "quotes"]),
        ("conversation,arm\ns0,a", ["-o", "t.csv"], ["t.csv is an input"]),
    ],
)
def test_mistakes(cli, table, flags, phrases):
    save("all.jsonl", *SESSIONS[:4])
    Path("t.csv").write_text(table)
    given = ["--metadata", "t.csv"] * bool(table)
    cli("summary", "all.jsonl", *given, *flags).assert_refused(*phrases)
