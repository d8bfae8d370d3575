import csv
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from talks import CALL, save, talk

import dialact
from dialact.analysis import roles
from dialact.core.tagsets import TAGSETS, get_tagset
from dialact.core.words import split_words

# Each script, the segment that each response answers, and the prompts that get none.
EXCHANGES = {
    "past a hold and a backchannel": (
        """A qw Where did you grow up?
        B ^h Let me think.
        B b Uh-huh.
        B sd In Leeds.""",
        {3: 0},
        [],
    ),
    "across questions in between": (
        """C wh_question When will it come?
        A wh_question What is your order number?
        C statement Four two seven one.
        A yes_no_question Is that the lamp?
        C yes Yes.
        A thanks Thanks.
        A statement It comes on Friday.""",
        {2: 1, 4: 3, 6: 0},
        [],
    ),
    "across one in a group": (
        """A qw Who has the slides?
        B qy Do you mean the old ones?
        A ny Yes.
        C sd I have them.""",
        {2: 1, 3: 0},
        [],
    ),
    "a question that is talked past": (
        """C yes_no_question Do I get my money back?
        A statement We have had a lot of calls this morning.
        A offer Is there anything else I can do?
        C no No.
        A goodbye Bye.""",
        {3: 2},
        [0],
    ),
    "names in a chat": (
        """ann Q how do I pin a version?
        bob Q is the mirror down again?
        cat S ann: put it in the lock file""",
        {2: 0},
        [1],
    ),
    "an interrupted question": (
        """A el.inf How much does
        B bck Mm.
        A +el.inf the chip cost?
        B inf Two euros.""",
        {3: 0},
        [],
    ),
    "nobody answers themselves, and rhetoric needs no answer": (
        """A qh Who would read that?
        B sd Not me.
        A qy Is it done?
        A ny Yes.""",
        {},
        [2],
    ),
    "MRDA's rows that only begin with a hold": (
        """A fg so is everybody on?
        B fh um
        B fh well the green one is.""",
        {2: 0},
        [],
    ),
}


def links(conversation):
    extras = dict(enumerate(segment.extra for segment in dialact.link(conversation)))
    return (
        {at: own["responds_to"] for at, own in extras.items() if own["responds_to"] is not None},
        [at for at, own in extras.items() if own["got_response"] is False],
    )


@pytest.mark.parametrize("name", EXCHANGES)
def test_exchanges(name):
    script, *wanted = EXCHANGES[name]
    assert list(links(talk(script))) == wanted


def test_a_prompt_says_who_responded_and_when():
    question, _, answer, *_ = dialact.link(talk(CALL, timed=True, team="north"))
    assert dict(question.extra) == {
        "team": "north",
        "responds_to": None,
        "got_response": True,
        "response_index": 2,
        "response_speaker": "Agent",
        "response_delay": 3.0,
        "response_stance": None,
        "unanswered_confidence": None,
    }
    assert answer.extra["got_response"] is None and question.act_group == "question"


ANSWERS = {
    "How much does the parking cost?": "It's twelve pounds a day.",
    "Where do I pick up the key?": "You get it at the front desk.",
    "When do I have to check out?": "By eleven in the morning.",
    "Who should I ask for?": "Ask for Maria, she's the manager.",
    "Why was I charged twice?": "One of those is only a deposit.",
    "How long is the walk to the station?": "About ten minutes.",
}


def test_what_is_said_decides_whether_a_question_was_answered():
    """The scorer misses about a quarter of what is talked past."""

    def is_listed(question, reply):
        script = f"""A statement So that's the booking done for you.
            C wh_question {question}
            A statement {reply}
            C acknowledgement Right.
            A statement Your confirmation is on its way.
            C thanks Thanks.
            A goodbye Bye now."""
        return [row["index"] for row in dialact.find(talk(script), unanswered=True)] == [1]

    assert not any(is_listed(*pair) for pair in ANSWERS.items())
    aside = "We also have a loyalty scheme that you might like."
    assert sum(is_listed(question, aside) for question in ANSWERS) >= len(ANSWERS) / 2


def test_a_tag_that_wants_no_answer_is_not_listed():
    script = """D suggestion So take two of these in the morning,
        D check_question okay?
        D statement They can make you a bit drowsy at first.
        P wh_question How long for?
        D statement About a week."""
    assert dialact.link(talk(script))[1].links.got_response is False
    assert dialact.find(talk(script), unanswered=True) == []


@pytest.mark.parametrize(
    ("reply", "stance"),
    [
        ("yes Sure, no problem.", "accepted"),
        ("no No, sorry, I can't.", "declined"),
        ("statement Maybe, I'll have to think about it.", "open"),
    ],
)
def test_a_response_to_a_request_has_a_stance(reply, stance):
    linked = dialact.link(talk(f"A request Could you cover my shift on Sunday?\nB {reply}"))
    assert [segment.links.response_stance for segment in linked] == [stance, None]


PROMISES = """
Caller statement I still haven't had a price for the roof.
Agent commitment I'll just put you on hold for a second.
Caller acknowledgement Okay.
Agent thanks Thanks for waiting.
Agent commitment I'll email you the quote by Friday.
Caller reaction Great.
Caller commitment And I'll send you some photos of the chimney.
Agent goodbye Bye now.
"""


def test_follow_ups_outlive_the_conversation_and_say_when(cli):
    rows = dialact.find(talk(PROMISES, when="noon"), follow_ups=True)
    assert [(row["index"], row["when"]) for row in rows] == [(4, "by Friday"), (6, None)]
    assert rows[0]["input_when"] == "noon" and 0.5 < rows[0]["follow_up_confidence"] <= 1
    save("call.jsonl", talk(PROMISES))
    first, _ = cli("find", "call.jsonl", "--follow-ups", "--format", "jsonl").records
    assert (first["speaker"], first["when"], first["found_at"]) == ("Agent", "by Friday", 4)
    assert "not said" in cli("find", "call.jsonl", "--follow-ups").out
    voicemail = talk("Al greeting Hi, it's Al.\nAl commitment I'll call you back tomorrow.")
    assert [row["when"] for row in dialact.find(voicemail, follow_ups=True)] == ["tomorrow"]


def test_another_language_gets_links_from_its_acts_and_no_lists(cli):
    script = """A wh_question Wann kommt denn die Lieferung bei mir an?
        B hold Einen Moment bitte.
        B statement Sie kommt am Freitag, und zwar gegen Mittag.
        B commitment Ich schicke Ihnen morgen noch die Rechnung.
        A yes_no_question Kostet das eigentlich etwas mehr?"""
    responses, without = links(talk(script))
    assert (responses[2], 1 in responses, without) == (0, False, [4])
    save("talk.jsonl", talk(script), talk(script.replace("Freitag", "Montag"), "two"))
    for flag in ("--unanswered", "--follow-ups"):
        result = cli("find", "talk.jsonl", flag, "--format", "jsonl")
        assert result.records == [] and result.err.count("found only in English") == 1


def test_long_acts_and_long_conversations_are_judged_throughout():
    rambling = "A statement " + "and then it rained again " * 300
    script = f"{rambling}\nB wh_question Where do you live?\nA statement In Leeds.\n" * 30
    assert links(talk(script)) == ({at + 2: at + 1 for at in range(0, 90, 3)}, [])


def test_a_codebook_needs_only_groups():
    own = talk("T probe Why is that?\nS um Um.\nS reason It floats.")
    groups = "question", "other", "statement"
    grouped = (replace(s, act_group=group) for s, group in zip(own, groups, strict=True))
    assert links(replace(own, segments=tuple(grouped))) == ({2: 0}, [])
    with pytest.raises(dialact.DialactError, match="have no group"):
        links(own)


def test_every_role_is_of_a_real_tag_in_the_right_group():
    for name in TAGSETS:
        groups = get_tagset(name).groups
        for role, tags in roles._TAGS[name].items():
            known = [tag for tag in tags.split() if tag in groups]
            assert known == tags.split() or name == "mrda-general"
            assert all((groups[tag] == "question") == (role in roles.QUESTIONS) for tag in known)


LINES = st.tuples(st.sampled_from("ABC"), st.sampled_from([*get_tagset("general").names, "+yes"]))


@given(st.lists(LINES, min_size=1, max_size=25), st.booleans())
def test_links_point_back_to_another_speaker_and_agree(lines, with_times):
    script = "\n".join(f"{speaker} {act} some words" for speaker, act in lines)
    linked = dialact.link(talk(script, timed=with_times))
    assert [s.text for s in linked] == ["some words"] * len(lines)
    for index, segment in enumerate(linked):
        if (asked := segment.extra["responds_to"]) is not None:
            assert asked < index and linked[asked].speaker != segment.speaker
            assert linked[asked].extra["got_response"]
        if segment.extra["got_response"]:
            response = linked[segment.extra["response_index"]]
            assert response.speaker == segment.extra["response_speaker"]
            assert response.extra["responds_to"] is not None


TABLE = "speaker,text,team\nAnn,Do you have a dog?,north\nBo,Yes.,north\nAnn,Is it big?,north\n"


def test_tag_writes_links_in_every_format_that_has_records(cli):
    Path("in").mkdir()
    Path("in/call.csv").write_text(TABLE)
    records = cli("tag", "in/call.csv", "--links", "--format", "jsonl").records
    assert [r["responds_to"] for r in records] == [None, 0, None]
    assert [r["got_response"] for r in records] == [True, None, False]
    assert "responds to 0" in cli("tag", "in/call.csv", "--links").out
    assert cli("tag", "in/call.csv", "--links", "-o", "out.csv") == (0, "", "")
    assert cli("tag", "in", "-o", "acts", "--threads", 1).status == 0
    assert "1 tagged" in cli("tag", "in", "-o", "acts", "--links", "--threads", 1).err
    for name in ("out.csv", "acts/call.csv"):
        rows = csv.DictReader(Path(name).read_text().splitlines())
        assert [(row["responds_to"], row["team"]) for row in rows][1] == ("0", "north")
    [again, *_] = cli("tag", "out.csv", "--format", "jsonl").records
    assert again["team"] == "north" and not {"responds_to", "got_response"} & again.keys()
    cli("tag", "in/call.csv", "--links", "-o", "out.eaf").assert_refused("out.eaf", "JSONL")
    cli("tag", "in/call.csv", "--links", "--stream").assert_refused("--stream")


def test_a_question_put_during_a_long_row_gets_its_answer_from_that_row():
    rows = talk(
        """A statement I have your booking here.
        A yes Yes, it includes breakfast.
        A wh_question What name is it under?
        B yes_no_question Does it include breakfast?
        B statement It's under Okafor.""",
        timed=True,
    )
    early = replace(rows[3], words=split_words(rows[3].text, "B", 1.5, 2.7))
    assert links(replace(rows, segments=(*rows[:3], early, rows[4]))) == ({1: 3, 4: 2}, [])
    assert links(rows)[1] == [3]
