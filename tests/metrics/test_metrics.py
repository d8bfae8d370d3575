import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import acts, conversation, labelled

from dialact import Conversation
from dialact.formats import jsonl
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.text.coding import decode

RATES = ("dser", "segwer", "der", "jointwer")
REFERENCE = conversation("A sd we left early", "A qy did you", "B ny yes")
PREDICTION = conversation("A sd we", "A sd left early", "A sd did you", "B ny yes")


def score(reference, prediction, **options):
    return evaluate([reference], [prediction], Protocol(**options))


def save(name, *conversations):
    with Path(name).open("w") as stream:
        jsonl.write(conversations, stream)
    return name


def test_a_worked_example():
    result = score(REFERENCE, PREDICTION)
    assert [result[key] for key in RATES] == pytest.approx([100 / 3, 50, 200 / 3, 500 / 6])
    assert result["micro_f1"] == pytest.approx(400 / 6)
    assert result["macro_f1"] == pytest.approx((80 + 50 + 0 + 100) / 4)  # I, sd, qy, ny
    assert result["per_act"]["sd"] == {
        "reference": 1, "predicted": 3, "precision": 0, "recall": 0, "f1": 0,
    }  # fmt: skip
    assert result["predicted_segments"] == 4
    assert not result.keys() & {"accuracy", "kappa", "ece"}


def test_kappa_discounts_the_agreement_of_chance():
    pairs = ["yy"] * 20 + ["yn"] * 5 + ["ny"] * 10 + ["nn"] * 15
    sides = (conversation(*(f"A {pair[side]} word" for pair in pairs)) for side in (0, 1))
    assert score(*sides)["kappa"] == pytest.approx((0.7 - 0.5) / (1 - 0.5))


def test_calibration_error_is_the_mean_gap_over_bins_of_confidence():
    sure = zip(PREDICTION, (0.95, 0.55, 0.55, 1.0), strict=True)
    prediction = Conversation("c", tuple(replace(s, confidence=value) for s, value in sure))
    assert score(REFERENCE, prediction)["ece"] == pytest.approx((0.05 + 0.1) / 4)


def test_counting_turns_adds_a_tag_that_is_always_right():
    result = score(REFERENCE, PREDICTION, count_turns=True)
    assert (result["micro_f1"], result["macro_f1"]) == pytest.approx((500 / 7, 330 / 5))


def test_accuracy_needs_the_same_segments():
    result = score(REFERENCE, conversation("A sd we left early", "A sd did you", "B ny yes"))
    assert result["accuracy"] == pytest.approx(200 / 3)


@given(labelled(resume_at_once=True))
def test_the_reference_itself_is_perfect(c):
    result = score(c, c)
    assert [result[key] for key in RATES] == [0] * 4
    assert [result[key] for key in ("micro_f1", "macro_f1", "accuracy")] == [100] * 3


@given(labelled(), st.data(), st.booleans())
def test_rates_are_ordered_and_pooled(c, data, paper_decoder):
    tags = [data.draw(st.none() | acts) for _ in c.words]
    guess = Conversation("c", tuple(decode(c.words, tags)))
    once = score(c, guess, paper_decoder=paper_decoder)
    assert 0 <= once["dser"] <= once["der"] <= 100
    assert 0 <= once["segwer"] <= once["jointwer"] <= 100
    twice = evaluate(
        *([side, replace(side, id="d")] for side in (c, guess)), Protocol(paper_decoder, False, 20)
    )
    for key in (*RATES, "micro_f1", "macro_f1"):
        assert [twice[key], *twice["intervals"][key]] == pytest.approx([once[key]] * 3)


def test_intervals_resample_whole_conversations():
    references = [conversation("A sd x", id=str(i)) for i in range(100)]
    guesses = [conversation(f"A {'sd' if i % 2 else 'qy'} x", id=str(i)) for i in range(100)]
    result = evaluate(references, guesses[::-1], Protocol())
    assert result["intervals"]["der"] == pytest.approx([40.2, 59.8], abs=1.5)  # 50 ± 1.96 * 5
    assert result == evaluate(references, guesses, Protocol())


def test_the_signature_names_the_protocol_and_the_reference():
    results = [
        score(REFERENCE, PREDICTION),
        score(REFERENCE, PREDICTION, paper_decoder=True),
        score(REFERENCE, PREDICTION, count_turns=True),
        score(PREDICTION, PREDICTION),
    ]
    assert len({result["signature"] for result in results}) == 4
    assert score(REFERENCE, REFERENCE)["signature"] == results[0]["signature"]


def test_the_command_prints_a_table_or_json(cli):
    files = save("r.jsonl", REFERENCE), save("p.jsonl", PREDICTION)
    assert "DSER       33.33" in cli("evaluate", *files).out
    assert cli("evaluate", *files, "--json").records[0]["segwer"] == 50


@pytest.mark.parametrize(
    ("predictions", "phrases"),
    [
        ([conversation("A sd we left late did you yes")], ["word 3", "'early'", "'late'"]),
        ([conversation("A sd we left")], ["word 3", "no more words"]),
        ([PREDICTION, conversation("A b so", id="d")], ["'d' is only in the prediction"]),
        ([Conversation.from_turns([("A", "we")])], ["line 1", 'no "act"']),
    ],
)
def test_a_prediction_that_does_not_fit_is_refused(cli, predictions, phrases):
    result = cli("evaluate", save("r.jsonl", REFERENCE), save("p.jsonl", *predictions))
    result.assert_refused("p.jsonl", *phrases)


def test_the_authors_scores_are_reproduced(cli, shared):
    def run(prediction, *flags):
        files = (shared / "reference" / f"swda-test{name}.jsonl" for name in ("", prediction))
        return json.loads(cli("evaluate", *files, "--json", *flags).out)

    plain, with_turns = run("-perturbed"), run("-perturbed", "--count-turns")
    assert [round(plain[key], 4) for key in RATES] == [9.0889, 11.5925, 27.2889, 27.1755]
    f1s = [round(r[key], 4) for r in (plain, with_turns) for key in ("micro_f1", "macro_f1")]
    assert f1s == [95.2818, 47.5363, 95.6587, 48.8159]
    perfect = run("", "--decoder", "paper")
    assert [round(perfect[key], 2) for key in ("dser", "der", "jointwer")] == [0.18, 7.04, 10.32]


def test_a_prediction_in_another_tag_set_draws_a_warning(cli):
    other = conversation("A say we left early", "A ask did you", "B aa yes")
    result = cli("evaluate", save("r.jsonl", REFERENCE), save("p.jsonl", other))
    assert result.status == 0 and "one tag set?" in result.err
