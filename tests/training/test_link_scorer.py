"""Training the scorer of links, on talk in which only the words tell what is answered."""

import random
from dataclasses import replace

import pytest
from talks import talk
from toy import write_base

from dialact.analysis.analysed import analyse
from dialact.analysis.links import find_links
from dialact.analysis.scorer.scores import NEEDS_NONE, UNANSWERED, Scorer
from dialact.corpora.links.marks import OF_A_STATEMENT, Mark
from dialact.training.checkpoint import Checkpoint
from dialact.training.links.job import LinkJob
from dialact.training.links.model import LinkSettings
from dialact.training.links.targets import Outcome, Taught, by_next_turn, taught
from dialact.training.loop import fit

ANSWERED = "A yes_no_question do you like tea\nB statement i like tea\n"
IGNORED = "A yes_no_question do you like tea\nB statement uh huh jazz\n"
PROMISED = "A statement i do you like maps\nB statement i like rain\n"
MARKS = {
    ANSWERED: [Mark(0, 4, "A", (4, 7))],
    IGNORED: [Mark(0, 4, "U")],
    PROMISED: [Mark(0, 5, "F", (4, 5))],
}


def marked(chance):
    script, marks, said = "", [], 0
    for part in chance.choices(list(MARKS), k=4):
        for start, stop, kind, other in MARKS[part]:
            marks.append(
                Mark(said + start, said + stop, kind, other and (said + other[0], said + other[1]))
            )
        script, said = script + part, said + len(talk(part).words)
    return taught(talk(script), marks, whole=True)


def trained(folder, train, **settings):
    base = write_base(folder / "base", positions=256)
    plain = dict.fromkeys(("spliced", "unread", "lower", "groups_alone", "misattributed"), 0)
    settings = LinkSettings(base=str(base), batch=2, learning_rate=3e-3, **plain, **settings)
    settings = replace(settings, epochs=5, head_rate=1, pieces=200, select="last")
    job = LinkJob({"toy": train}, {"toy": [marked(random.Random(0))] * 3}, settings)
    fit(job, settings, Checkpoint(folder / "checkpoint", {}))
    job.export(folder)
    return folder


def findings(folder):
    acts = analyse(talk(IGNORED + ANSWERED + PROMISED + ANSWERED)).acts
    return find_links(acts, True, scorer=Scorer(folder))


@pytest.fixture(scope="module")
def talks():
    chance = random.Random(0)
    return [marked(chance) for _ in range(300)]


@pytest.fixture(scope="module")
def scorer(tmp_path_factory, talks):
    return trained(tmp_path_factory.mktemp("scorer"), talks)


def test_a_scorer_learns_and_runs_from_its_folder(scorer):
    found = findings(scorer)
    assert (found.responds_to, list(found.unanswered)) == ({3: 2, 7: 6}, [0])
    assert {at: own.when for at, own in found.follow_ups.items()} == {4: "maps"}


def test_a_narrowed_scorer_learns_from_a_teacher_without_marks(tmp_path, talks, scorer):
    unmarked = [Taught(own.acts, {}) for own in talks]
    found = findings(trained(tmp_path, unmarked, teacher=str(scorer), keep_units=16, forms=1))
    assert (found.responds_to, list(found.unanswered)) == ({3: 2, 7: 6}, [0])
    assert list(found.follow_ups) == [4]


def test_marks_reach_the_acts_that_a_model_cut_otherwise():
    conversation = talk(
        "A hold so\nA wh_question why not\nB yes yes\nB commitment I will go\nB wh_question eh"
    )
    own = taught(conversation, [Mark(0, 3, "A", (3, 4)), Mark(3, 7, "F", (6, 7))], whole=True)
    assert own.outcomes[1].responses == {2} and 0 not in own.outcomes and own.outcomes[4].or_any
    assert (own.follow_ups, own.when) == ({0: False, 1: False, 3: True, 4: False}, {3: {2}})
    people = taught(conversation, [Mark(0, 3, OF_A_STATEMENT, (3, 4))], whole=False)
    assert (people.outcomes, people.follow_ups) == ({1: Outcome((NEEDS_NONE,))}, {})


def test_a_splice_puts_a_later_turn_in_the_place_of_the_answer():
    script = "A greeting hi\nA wh_question where do you live\nB statement in a small town\n"
    script += "A acknowledgement oh\nB statement my dog is ill\n" + "A hold um\n" * 5
    own = by_next_turn(talk(script))
    assert own.outcomes == {1: Outcome(responses=frozenset({2}))}
    spliced = own.spliced(1, random.Random(0))
    assert [act.index for act in spliced.acts[:3]] == [0, 1, 4]
    assert spliced.outcomes == {1: Outcome((UNANSWERED,))}


def test_an_answer_that_went_to_the_asker_goes_there_with_its_whole_turn():
    script = "A wh_question where do you live\nB hold um\nB statement in a town\nA reaction oh\n"
    own = by_next_turn(talk(script + "B statement it is small"))
    forms = (own.misattributed(random.Random(seed)).acts for seed in range(9))
    assert {"".join(act.speaker for act in acts) for acts in forms} == {"ABBAB", "AAAAB"}
