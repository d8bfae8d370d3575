"""No coder's work is lost on its way into everyone's version."""

import pytest
from reviewing import edit, exported, opened, study, take

from dialact.review.desk import sign_in
from dialact.review.settling import listing


@pytest.fixture
def store(cli):
    with opened(study("study")) as store:
        yield store


def sides(store):
    return [[own["coder"] for own in d["versions"]] for d in listing(store, 9)["disputes"]]


def second(cli):
    return tuple(exported(cli)[1][key] for key in ("speaker", "act", "checked"))


@pytest.mark.parametrize("blind", [False, True])
@pytest.mark.parametrize(("taken", "speaker"), [("Ann", "Eve"), ("Bo", "Bo")])
def test_a_changed_speaker_is_not_lost_to_anothers_check(store, cli, blind, taken, speaker):
    ann, bo = sign_in(store, "Ann", blind), sign_in(store, "Bo")
    edit(ann, 2, "speaker", 4, "Eve")
    edit(bo, 2, "act", 4, "sv")
    assert second(cli) == ("Eve", "sd", False) and sides(store) == [["Ann", "Bo"]]
    take(bo, taken)
    assert second(cli) == (speaker, "sv", True) and not sides(store)


@pytest.mark.parametrize("own", [("cut", 9), ("join", 7, "next"), ("link", 7), ("speaker", 7, "C")])
@pytest.mark.parametrize("other", [("accept", 7), ("speaker", 7, "D")])
def test_any_unchecked_change_against_another_is_a_disagreement(store, cli, own, other):
    ann = sign_in(store, "Ann")
    edit(ann, 2, *own)
    edit(sign_in(store, "Bo"), 2, *other)
    assert sides(store) == [["Ann", "Bo"]]
    take(ann, "Ann")
    everyones, hers = (
        [(r["speaker"], r["text"], r["resumed"]) for r in exported(cli, *flags)]
        for flags in ((), ("--coder", "Ann"))
    )
    assert everyones == hers and not sides(store)


def test_changes_that_agree_or_were_taken_back_are_no_disagreement(store, cli):
    ann, bo = sign_in(store, "Ann"), sign_in(store, "Bo")
    for desk in (ann, bo):
        edit(desk, 2, "speaker", 4, "Eve")
    for name in ("Eve", "Ann"):
        edit(ann, 2, "speaker", 6, name)
    for at in (4, 6):
        edit(bo, 2, "accept", at)
    assert second(cli) == ("Eve", "sd", True) and not sides(store)


def test_a_blind_coders_cuts_and_speakers_keep_the_models_acts(store, cli):
    bo = sign_in(store, "Bo", blind=True)
    edit(bo, 2, "cut", 9)
    edit(bo, 2, "speaker", 0, "Eve")
    records = exported(cli)
    assert [r["act"] for r in records] == ["qy", "sd", "b", "sd", "sd", "ad"]
    assert [records[0][key] for key in ("speaker", "confidence", "checked")] == ["Eve", 0.95, False]
    assert cli("summary", "study").status == 0
    assert {r["act"] for r in exported(cli, "--coder", "Bo")} == {None}


def test_both_halves_of_a_cut_come_up_in_the_random_sample(store, cli):
    bo = sign_in(store, "Bo", blind=True)
    whole = {(2, 0), (2, 7)}
    for checked in range(9):
        [(conversation, at)] = bo.queue("random", 1)
        if (conversation, at) in whole:
            whole.remove((conversation, at))
            edit(bo, 2, "cut", at + 2)
            assert sorted(bo.queue("random", 2)) == [(2, at), (2, at + 2)]
            [(conversation, at)] = bo.queue("random", 1)
        edit(bo, conversation, "act", at, "fa")
        records = [*exported(cli), *exported(cli, name="rain")]
        assert checked <= bo.sampled() == sum(r.get("checked_sample", 0) for r in records)
    assert bo.sampled() == 9


@pytest.fixture
def settled(store):
    """Ann, whose Opinion was settled as Bo's Apology."""
    ann = sign_in(store, "Ann")
    edit(ann, 2, "act", 4, "sv")
    edit(sign_in(store, "Bo"), 2, "act", 4, "fa")
    take(ann, "Bo")
    return ann


def test_a_coder_sees_what_was_settled_unless_blind(store, settled):
    assert [span[:4] for span in settled.view(2)["settled"]] == [(4, 6, "Bo", "fa")]
    assert sign_in(store, "Ann", blind=True).view(2)["settled"] == []


@pytest.mark.parametrize("act", ["ft", "sv"])
def test_a_later_edit_reopens_what_was_settled(store, settled, cli, act):
    assert edit(settled, 2, "act", 4, act)["settled"] == []
    assert sides(store) == [["(settled)", "Ann", "Bo"]] and second(cli) == ("Bo", "sd", False)
    settled.undo(settled.last)
    assert second(cli) == ("Bo", "fa", True)
    edit(settled, 2, "act", 4, act)
    take(settled, "Ann")
    assert second(cli) == ("Bo", act, True) and not sides(store)


def test_a_decision_can_be_upheld_and_an_edit_that_agrees_leaves_it(store, settled, cli):
    for uphold in (
        lambda: take(settled, "(settled)"),
        lambda: edit(settled.settling(), 2, "accept", 4),
        lambda: edit(settled, 2, "act", 4, "fa"),
    ):
        edit(settled, 2, "act", 4, "ft")
        assert sides(store)
        uphold()
        assert second(cli) == ("Bo", "fa", True) and not sides(store)
