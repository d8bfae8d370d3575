"""Only what people checked is a label, in training and in scoring."""

import random
from pathlib import Path

import pytest
import torch
from reviewing import TEA, TINY, edit, opened, read_records, write_records
from toy import THINGS

from dialact.core.tagsets import UNCHECKED
from dialact.review.desk import sign_in
from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.partial import labels
from dialact.training.run import make_job

KINDS = {"Q": "Do you like {}?", "S": "I like {}.", "B": "Uh-huh."}


def talk(size):
    chance = random.Random(0)
    acts = chance.choices(list(KINDS), k=size)
    return [("AB"[i % 2], KINDS[a].format(chance.choice(THINGS)), a) for i, a in enumerate(acts)]


def test_evaluate_scores_checked_records_alone(cli):
    marks = [True, False, True, False, False]
    write_records("r.jsonl", [(*row, mark) for row, mark in zip(TEA, marks, strict=True)])
    others = [("Bo", "I", "x", 1), ("Bo", "think", "x", 1), ("Ann", "Uh-huh.", "x", 1), *TEA[3:]]
    write_records("p.jsonl", [TEA[0], *others])
    [result] = cli("evaluate", "r.jsonl", "p.jsonl", "--json", "--checked").records
    write_records("r2.jsonl", TEA[:3:2])
    write_records("p2.jsonl", [TEA[0], others[2]])
    [alone] = cli("evaluate", "r2.jsonl", "p2.jsonl", "--json").records
    assert "scored:checked" in result.pop("signature") and "scored" not in alone.pop("signature")
    assert result == alone and result["accuracy"] == 50
    whole = cli("evaluate", "r.jsonl", "p.jsonl", "--json")
    assert whole.records[0]["reference_segments"] == 2 and not whole.err
    cli("evaluate", "r2.jsonl", "p2.jsonl", "--checked").assert_refused("r2.jsonl", '"checked"')


def test_unchecked_records_are_context_and_files_without_the_field_are_labels(cli):
    rows = [(*row, None, i % 200 < 10) for i, row in enumerate(talk(400))]
    part = write_records("part.jsonl", rows, tagset="mine")
    [[dataset]] = load_groups([part, write_records("all.jsonl", talk(20))], ())
    assert (len(labels(dataset.train)), len(labels(dataset.val)), dataset.tagset) == (36, 4, "mine")
    assert 50 < sum(s.act == UNCHECKED for c in (*dataset.train, *dataset.val) for s in c) < 150
    unlabelled = [(*row[:2], row[2] if row[4] else None, *row[3:]) for row in rows]
    write_records("data/train.jsonl", unlabelled)
    [[dataset]] = load_groups([Path("data")], ())
    assert list(dataset.names) == ["B", "Q", "S"] and len(labels(dataset.train)) == 18


@pytest.mark.parametrize(
    ("marks", "phrase"),
    [([False], "no training segment"), ([True] * 3, "at least 10"), (["Ann"], "line 1")],
)
def test_data_without_enough_checks_is_refused(cli, marks, phrase):
    rows = zip(talk(20), [*marks, *[False] * 20], strict=False)
    path = write_records("a.jsonl", [(*row, None, mark) for row, mark in rows])
    cli("train", path, "-o", "model").assert_refused(phrase)


@pytest.mark.parametrize("coding", ["pooled", "tags"])
def test_no_gradient_comes_from_an_unchecked_words_scores(cli, coding):
    rows = [(*row, None, i % 3 == 0) for i, row in enumerate(talk(60))]
    groups = load_groups([write_records("a.jsonl", rows)], ())
    settings = {"architecture": "bigru", "coding": coding, "dimension": 4, "units": 4, "window": 32}
    job = make_job(groups, resolve(settings | {"context": "dialogue"}))
    example = max((e for batch in job.batches(0) for e in batch), key=lambda e: len(e.acts))
    scores, score = [], job.model.score
    job.model.score = lambda states: scores.append(score(states)) or scores[0]
    [gradient] = torch.autograd.grad(job.loss([example]), scores)
    taught = gradient[0, example.window.positions].abs().sum(dim=1) > 0
    assert taught.tolist() == (example.acts[:, 0] >= 0).tolist() and 0 < taught.sum() < len(taught)


def test_a_sentence_model_sees_only_checked_sentences(cli):
    rows = [(*row, None, i % 3 == 0) for i, row in enumerate(talk(60))]
    groups = load_groups([write_records("a.jsonl", rows)], ())
    job = make_job(groups, resolve({"architecture": "textcnn", "dimension": 4}))
    acts = [act for batch in job.batches(0) for act in batch[1]]
    assert len(acts) == 18 and min(acts) == 0


def test_a_workspace_trains_a_model_that_retags_the_rest(cli):
    """Every unchecked act is wrong, and they are the most."""
    rows, wrong = talk(120), dict(zip("QSB", "SBQ", strict=True))
    write_records("study/talk.jsonl", [(*row[:2], wrong[row[2]], 0.5) for row in rows])
    ann = sign_in(opened("study", model=str(TINY)), "Ann")
    for span, (*_, act) in list(zip(ann.spans(1), rows, strict=True))[::3]:
        edit(ann, 1, "act", span.start, act)
    flags = "--base", TINY, "--epochs", 1, "--set", "window=32"
    result = cli("train", "study", "-o", "study/model", *flags)
    assert result.status == 0 and "3 acts, 36 training segments" in result.err, result.err
    result = cli("review", "study", "--model", "study/model", "--keep-segments", "--export", "out")
    assert (result.status, result.err) == (0, "")
    records = read_records("out/talk.jsonl")
    assert [r["checked"] for r in records] == [i % 3 == 0 for i in range(120)]
    assert sum(r["act"] == row[2] for r, row in zip(records, rows, strict=True)) >= 114


def test_rows_without_an_act_are_context(cli):
    rows = (
        f"{n // 4},Counsellor,How was day {n}?,{'ab'[n % 2]}\n{n // 4},Client,Fine.,"
        for n in range(40)
    )
    Path("coded.csv").write_text("conversation,speaker,text,act\n" + "\n".join(rows))
    [[dataset]] = load_groups([Path("coded.csv")], ())
    assert list(dataset.names) == ["a", "b"]
    assert {s.act for c in dataset.train for s in c if s.speaker == "Client"} == {UNCHECKED}
