import csv
import json
from pathlib import Path

import pytest
from talks import CALL, save, talk

import dialact

SECOND = """
Agent greeting Hello.
Customer request Send me
Agent acknowledgement Mm.
Customer +request =a new lamp.
"""


@pytest.fixture
def find(cli):
    save("acts/one.jsonl", talk(CALL, "one", timed=True, team="north"))
    save("acts/deep/two.jsonl", talk(SECOND, "two", team="south"))
    return lambda *flags: cli("find", "acts", *flags)


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        (["--unanswered", "--group", "question"], ["Will"]),
        (["--unanswered", "--speaker", "Agent"], []),
        (["--act", "commitment", "--act", "WH-QUESTION"], ["When", "I'll"]),
        (["--speaker", "agent", "--where", "Team=south"], ["Hello.", "Mm."]),
        (["--text", "i’LL send"], ["I'll"]),
        (["--text", "me =a"], ["Send", "=a"]),
        (["--regex", r"^w\w+ it"], ["Will"]),
    ],
)
def test_what_is_found(find, flags, wanted):
    assert [r["text"].split()[0] for r in find(*flags, "--format", "jsonl").records] == wanted


def test_context_and_links_in_a_table_and_a_file(find):
    assert find("--act", "wh_question").out.splitlines() == [
        "# one (acts/one.jsonl)",
        "  Index  Speaker   Act          Link                    Text",
        "> 0      Customer  Wh-question  response at 2 (+3.0 s)  When will it come?",
        "  1      Agent     Hold                                 One moment.",
    ]
    assert find("--speaker", "Customer", "--context", 2, "-o", "found.csv") == (0, "", "")
    first, second, _, last = csv.DictReader(Path("found.csv").read_text().splitlines())
    assert first["after"] == "Agent: One moment. / Agent: It comes on Friday."
    assert (first["response"], first["team"]) == ("It comes on Friday.", "north")
    assert (second["index"], second["got_response"], second["after"]) == ("4", "false", "")
    assert last["text"] == "'=a new lamp."


def test_nothing_found_and_mistakes(find):
    assert find("--text", "zebra") == (0, "", "No segment matches.\n")
    assert "give --group question" in find("--act", "question").err
    assert "The speakers are Customer, Agent" in find("--speaker", "Doctor").err
    find("--where", "teem=north").assert_refused("'teem'", "team")
    find("--where", "team=east").assert_refused("'east'", "north, south")
    find("-o", "found.pdf").assert_refused("found.pdf", ".csv")


def test_a_kind_of_act_leads_to_the_tag_sets_own_tag(cli):
    save("call.jsonl", talk("A oo_co_cc I'll call.\nB ft Thanks."))
    assert "give --act oo_co_cc." in cli("find", "call.jsonl", "--act", "commitment").err


def test_a_transcript_in_an_input_folder_is_never_overwritten(cli, find):
    Path("acts/three.csv").write_text(text := "speaker,text,act\nA,Why?,wh_question\n")
    find("-o", "acts/deep/two.jsonl").assert_refused("two.jsonl", "overwritten")
    cli("summary", "acts", "-o", "acts/three.csv").assert_refused("three.csv", "overwritten")
    assert Path("acts/three.csv").read_text() == text


@pytest.mark.parametrize(
    "command",
    [
        "find -o acts/out.csv",
        "find -o acts/out.txt",
        "summary -o acts/out.tsv",
        "summary --measures -o acts/out.csv",
        "summary --transitions --format table -o acts/out.txt",
        "summary --by speaker -o acts/out.csv",
        "summary --by speaker --format table -o acts/out.txt",
    ],
)
def test_earlier_results_in_a_folder_are_not_counted(cli, find, command):
    before, (name, *flags) = find(), command.split()
    assert cli(name, "acts", *flags) == cli(name, "acts", *flags) == (0, "", "")
    after = find()
    assert after.out == before.out and "not transcripts: results of" in after.err


def test_a_corrected_act_wins_over_what_the_model_left_beside_it(cli):
    record = {"speaker": "A", "text": "You rent", "act": "qy^d", "act_name": "Statement"}
    stale = record | {"act_group": "statement", "confidence": 0.9, "got_response": None}
    Path("call.jsonl").write_text(json.dumps(stale) + "\n")
    result = cli("find", "call.jsonl", "--unanswered", "--format", "jsonl")
    assert result.records == [] and "one speaker" in result.err
    before = {"speaker": "B", "text": "Hm.", "act": "b"}
    Path("call.jsonl").write_text(f"{json.dumps(before)}\n{json.dumps(stale)}")
    [found] = cli("find", "call.jsonl", "--group", "question", "--format", "jsonl").records
    assert (found["act_name"], found["confidence"]) == ("Declarative yes-no question", None)
    assert found["got_response"] is False


def test_acts_without_groups_are_not_taken_for_statements(cli):
    save("own.jsonl", talk("T probe Why?\nS reason It floats."))
    cli("find", "own.jsonl", "--unanswered").assert_refused("probe, reason have no group")
    assert "Why?" in cli("find", "own.jsonl", "--act", "probe").out
    [row, _] = dialact.summarise("own.jsonl", "measures")
    assert (row["words"], row["questions"], row["answers"]) == (1, None, None)


def test_python_writes_a_report(cli):
    dialact.write_report(talk(CALL), "call.html")
    assert "Will it cost more?" in Path("call.html").read_text()


def test_python_takes_paths_and_refuses_what_is_not_tagged(find):
    rows = dialact.find([Path("acts/deep"), talk(CALL)], group="action", context=0)
    assert [(row["conversation"], row["index"]) for row in rows] == [
        ("two", 1), ("two", 3), ("call", 3)
    ]  # fmt: skip
    with pytest.raises(dialact.DialactError, match="Tag it first"):
        dialact.find(dialact.Conversation.from_turns([("A", "Hi.")]))
