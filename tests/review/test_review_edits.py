"""The editing rules, and that no sequence of edits loses a word or cannot be undone."""

import random

import pytest
from reviewing import TINY, edit, opened, take, write_records

from dialact import DialactError
from dialact.review.desk import sign_in
from dialact.review.edits import Edit, apply
from dialact.review.results import Results
from dialact.review.settling import listing
from dialact.review.spans import Span, covers, overlay

TAGS = ("ask", "tell", "nod")
START = [
    Span(0, 2, "A", "tell", 0.6),
    Span(2, 3, "B", "nod", 0.9),
    Span(3, 6, "A", "tell", 0.6, resumed=True),
    Span(6, 8, "A", "ask", 0.7),
]


def after(*edits):
    spans = START
    for fields in edits:
        spans = apply(spans, Edit(*fields), "Ann", TAGS)
    return [(s.start, s.speaker, s.act, s.resumed, s.checked) for s in spans]


def test_all_pieces_of_an_interrupted_act_change_together():
    assert after(("act", 3, "ask")) == [
        (0, "A", "ask", False, True),
        (2, "B", "nod", False, False),
        (3, "A", "ask", True, True),
        (6, "A", "ask", False, False),
    ]
    assert after(("unlink", 3), ("act", 3, "ask"))[0] == (0, "A", "tell", False, False)
    assert after(("unlink", 3), ("act", 3, "ask"), ("link", 3)) == after(("act", 3, "ask"))


def test_a_cut_takes_the_check_away_and_a_join_keeps_the_chosen_act():
    halves = after(("accept", 3), ("cut", 5))[2:4]
    assert halves == [(3, "A", "tell", True, False), (5, "A", "tell", False, False)]
    assert after(("accept", 6), ("join", 6, "previous"))[::2] == [
        (0, "A", "ask", False, True),
        (3, "A", "ask", True, True),
    ]
    assert after(("join", 3, "next"))[2:] == [(3, "A", "tell", True, False)]


def test_no_join_or_link_gives_up_a_checked_act():
    for join in (("join", 3, "next"), ("join", 6, "previous")):
        assert after(("act", 6, "nod"), join)[2:] == [(3, "A", "nod", True, True)]
        assert after(("act", 3, "nod"), join)[2:] == [(3, "A", "nod", True, True)]
        with pytest.raises(DialactError, match="same act first"):
            after(("accept", 3), ("accept", 6), join)
    with pytest.raises(DialactError, match="same act first"):
        after(("unlink", 3), ("accept", 0), ("act", 3, "nod"), ("link", 3))


def test_a_speaker_in_other_capitals_is_the_same_speaker():
    assert after(("speaker", 2, "a"))[1][1] == "A"
    assert after(("speaker", 2, "b"))[1][1] == "b"  # the only segment of that name is respelled


def test_no_act_runs_through_a_segment_that_changes_hands():
    assert after(("speaker", 2, " A "))[1:3] == [
        (2, "A", "nod", False, False),
        (3, "A", "tell", False, False),
    ]
    assert after(("speaker", 3, "B"))[2] == (3, "B", "tell", False, False)


@pytest.mark.parametrize(
    ("fields", "phrase"),
    [
        (("act", 0, "shout"), "no act 'shout'"),
        (("act", 1, "ask"), "first word"),
        (("accept", 8), "no word 9"),
        (("cut", 3), "inside a segment"),
        (("join", 0, "next"), "no next segment"),
        (("join", 0, "previous"), "no previous segment"),
        (("link", 2), "no earlier segment"),
        (("link", 6), "Join them"),
        (("speaker", 0, " "), "a name"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(fields, phrase):
    with pytest.raises(DialactError, match=phrase):
        after(fields)


def test_what_remains_of_a_partly_covered_proposal_is_unjudged():
    kept = Span(1, 4, "A", "ask", checked=True, by="Ann")
    rest = [Span(0, 1, "A", "tell"), kept, Span(4, 6, "A", "tell"), START[3]]
    assert overlay(START, [kept]) == rest


def edit_at_random(desk, chance):
    spans = desk.spans(1)
    kind = chance.choice(
        ["act", "accept", "cut", "cut", "join", "link", "link", "unlink", "speaker"]
    )
    values = {"act": TAGS, "join": ("previous", "next"), "speaker": "ABC"}.get(kind, [""])
    at = chance.randrange(spans[-1].stop) if kind == "cut" else chance.choice(spans).start
    try:
        edit(desk, 1, kind, at, chance.choice(values))
    except DialactError:
        assert desk.spans(1) == spans


def made_up(folder, chance):
    words = iter(f"w{number}" for number in range(100))
    rows = [
        (chance.choice("AB"), " ".join(next(words) for _ in range(chance.randint(1, 4))))
        for _ in range(12)
    ]
    write_records(folder / "talk.jsonl", [(*row, chance.choice(TAGS), 0.5) for row in rows])
    store = opened(folder, model=str(TINY))
    store.run("PRAGMA synchronous = OFF")
    return store, " ".join(text for _, text in rows)


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_keep_every_word_and_undoing_them_restores_each_state(tmp_path, seed):
    store, text = made_up(tmp_path, chance := random.Random(seed))
    desk = sign_in(store, "Ann", blind=seed % 4 == 3)
    states = {None: desk.spans(1)}
    for _ in range(80):
        if desk.last and chance.random() < 0.15:
            desk.undo(desk.last)
        else:
            edit_at_random(desk, chance)
        spans = desk.spans(1)
        assert states.setdefault(desk.last, spans) == spans
        assert " ".join(s.text for s in Results(store, "Ann").conversation(1)) == text
        acts = {}
        for span in spans:
            assert not span.resumed or acts[span.speaker] == span.act
            acts[span.speaker] = span.act
    assert len(states) > 15
    while desk.last:
        desk.undo(desk.last)
        assert desk.spans(1) == states[desk.last]


@pytest.mark.parametrize("seed", range(12))
def test_any_coders_edits_combine_whole_and_every_dispute_can_be_settled(tmp_path, seed):
    store, text = made_up(tmp_path, chance := random.Random(seed))
    ann = sign_in(store, "Ann")
    desks = ann, sign_in(store, "Bo", blind=True), sign_in(store, "Cy"), ann.settling()
    for _ in range(4):
        for desk in chance.choices(desks, k=20):
            edit_at_random(desk, chance) if chance.random() < 0.9 else desk.last and desk.undo(
                desk.last
            )
        for _ in range(len(text.split())):
            spans = Results(store).spans(1)
            assert covers(spans, len(text.split())) and all(span.act for span in spans)
            if not (disputes := listing(store, 1)["disputes"]):
                break
            take(ann, chance.choice(disputes[0]["versions"])["coder"])
        assert not disputes


@pytest.mark.parametrize("seed", range(4))
def test_a_new_model_leaves_all_edits_and_they_can_still_be_undone(tmp_path, seed):
    store, text = made_up(tmp_path, chance := random.Random(seed))
    desk = sign_in(store, "Ann")
    for _ in range(15):
        edit_at_random(desk, chance)

    def own():
        return [(*s[:3], s.resumed, s.checked and s.act) for s in desk.spans(1) if s.by]

    before, proposed = own(), store.start(1, "Ann")
    opened(tmp_path, model=str(TINY.with_name("model-v3")))
    assert own() == before and store.start(1, "Ann") != proposed
    while desk.last:
        assert covers(desk.spans(1), len(text.split()))
        desk.undo(desk.last)
    assert desk.spans(1) == store.start(1, "Ann")
