import csv
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from talks import CALL, talk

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
        A apology Sorry about the wait.
        A offer Is there anything else I can do?
        C no No.
        A goodbye Bye.""",
        {3: 2},
        [0],
    ),
    "a request to repeat": (
        """A qy Do you have a garden?
        B br Pardon me?
        A qy Do you have a garden?
        B nn No.""",
        {2: 1, 3: 2},
        [],
    ),
    "several answer": (
        """A query_yn Is everyone ready now?
        B reply_y Yes.
        C reply_n No.
        C explain I lost my map.""",
        {1: 0, 2: 0},
        [],
    ),
    "names in a chat": (
        """ann Q how do I pin a version?
        bob Q is the mirror down again?
        cat S ann: put it in the lock file
        dan S @ann or pass a flag""",
        {2: 0},
        [1],
    ),
    "requests and offers": (
        """A offer How can I help?
        C request Please cancel my order.
        A acknowledgement Okay.
        A suggestion You could try the app.
        C request Book me a table.
        A wh_question For how many?
        C offer I can pay now.""",
        {1: 0, 2: 1, 5: 4, 6: 5},
        [6],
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
    "a nod is enough for a tag, but not for a question": (
        """A ^g Okay?
        B b Right.
        A qy Does it hurt?
        B b Right.""",
        {1: 0},
        [2],
    ),
    "MRDA's rows that only begin with a hold": (
        """A fg so is everybody on?
        B fh um
        B fh well the green one is.""",
        {2: 0},
        [],
    ),
    "a tag in a long turn": (
        f"""A sd It rained.
        A ^g Right?
        A sd {"and so on " * 9}end.
        B sd I bought a new coat last week.""",
        {},
        [1],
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
    }
    assert answer.extra["got_response"] is None and question.act_group == "question"


def timed(*rows):
    segments = (
        dialact.Segment(split_words(text, speaker, start, end), act)
        for speaker, act, text, start, end in rows
    )
    return dialact.Conversation("talk", tuple(segments))


def test_times_tell_in_a_meeting_but_a_message_can_wait():
    question, late = "Who has them?", "The printer is out of paper again."
    opening = "C", "s", "Hello.", 0, 1
    meeting = timed(opening, ("A", "qw", question, 1, 2), ("B", "s", late, 20, 22))
    chat = timed(opening, ("A", "qw", question, 1, 1), ("B", "s", late, 600, 600))
    pair = timed(("A", "qw", question, 1, 2), ("B", "s", late, 20, 22))
    assert [links(c)[0] for c in (meeting, chat, pair)] == [{}, {2: 1}, {1: 0}]
    early = timed(("A", "qw", question, 1, 5), ("B", "s", late, 1.2, 3), ("C", "s", "Me.", 5, 6))
    assert links(early)[0] == {2: 0}


def test_in_a_meeting_a_question_in_return_is_the_first_response():
    meeting = talk(EXCHANGES["across one in a group"][0], timed=True)
    assert links(meeting)[0] == {1: 0, 2: 1, 3: 0}
    assert dialact.link(meeting)[0].extra["response_speaker"] == "B"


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
