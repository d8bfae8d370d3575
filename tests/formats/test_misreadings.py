"""A structure that was not understood is refused, and the advice that comes with that works."""

import json
import re
from pathlib import Path

import pytest
from samples import spelled, word_document

from dialact import DialactError

SAID = [("Ann", "Is it far?"), ("Bo", "Not very."), ("Ann", "Shall we walk?"), ("Bo", "Fine.")]


def each(template, head=""):
    lines = (
        template.format(who=who, text=text, n=n, back=9 - n) for n, (who, text) in enumerate(SAID)
    )
    return head + "\n".join(lines)


NAMES, STAMPS, BACK = "to say who speaks", "would be read as words", "run backwards"
MISREAD = [
    ("a.txt", each("{who}\n{text}"), NAMES),
    ("a.txt", each("{who} - {text}"), NAMES),
    ("a.txt", each("March 9, 2024 at 6:4{n} PM, {who} : {text}"), "has a date or a time"),
    ("a.txt", each("{who}, Sat 6:4{n} PM\n{text}\n"), "has a date or a time"),
    ("a.txt", each("{who} sent the following message at 6:4{n} PM\n{text}"), STAMPS),
    ("a.txt", each("{who} • {back} hours ago\n{text}"), STAMPS),
    ("a.txt", each("{who}> {text}").lower(), NAMES),
    ("a.txt", each("<{who}> {text}"), NAMES),
    ("a.txt", each('{who},"{text}"'), NAMES),
    ("a.txt", each("{who}  {text}"), NAMES),
    ("a.txt", "Ann: Ready? Bo: Yes. Ann: Good. Bo: Go.", NAMES),
    ("a.txt", each("{who}: {text}\nCy - So it is."), NAMES),
    ("a.txt", each("{who}: {text}\nthe night nurse: so it is"), NAMES),
    ("a.txt", each("18:0{n} {who} {text}", "2024.05.07 Tuesday\n"), STAMPS),
    ("a.txt", each("2024-05-07 18:0{n}:00 | {who} | {text}"), STAMPS),
    ("a.txt", each("{who} wrote on 7 May 2024 at 18:0{n}\n{text}"), STAMPS),
    ("a.txt", each("{who}: {text}\nSent 07/05/2024, 18:0{n}"), STAMPS),
    ("a.txt", each("{who}: 00:0{n} {text}"), STAMPS),
    ("a.txt", each("{n}.5 {n}.9 {who} {text}"), STAMPS),
    ("a.txt", each("2024-05-0{back}: {text}"), "has a date or a time"),
    ("a.txt", each("170000000{n} {who}: {text}"), "has a date or a time"),
    ("a.txt", each("Speaker: {who}\nText: {text}"), "names a field"),
    ("a.txt", each("Tue 18:0{n} {who}: {text}"), STAMPS),
    ("a.txt", each("[{who}] [6:0{n} PM] {text}"), STAMPS),
    ("a.txt", each("{n};{who};{text}"), NAMES),
    ("a.txt", each("{who} 0{back}.05.2024: {text}"), "has a date or a time"),
    ("a.txt", "Monday: We left.\nTuesday: We came back.", "has a date or a time"),
    ("a.txt", "".join(f"Line {n}: Hello.\n" for n in range(9)), "no speaker speaks twice"),
    ("a.txt", each("[00:0{back}] {who}: {text}"), BACK),
    ("a.txt", each("5/7/24, 6:0{back} PM - {who}: {text}"), BACK),
    ("a.txt", each("{who}: {n}"), "every text is a number"),
    ("a.txt", "A|x\nB|y\nA|z\nB|a|b c|d e|f", "divided otherwise"),
    ("a.txt", "It is a long way.\nShall we walk there?\nA  0:01\nx\nB  0:02\ny", "is skipped"),
    ("a.docx", word_document(each("{who} - {text}").split("\n")), NAMES),
    ("a.csv", "speaker,text\nx,Ann: Ready?\nx,Bo: Yes.", NAMES),
    ("a.csv", each("0:0{n},{text}", "speaker,text\n"), "has a date or a time"),
    ("a.csv", each("{who},{text},{back}", "speaker,text,start\n"), BACK),
    ("a.csv", each("{who},{text},2024-05-0{back}T10:00", "speaker,text,sent_at\n"), BACK),
    ("a.jsonl", each('{{"user": "{who}", "text": "{text}", "time": 170000000{back}}}'), BACK),
    ("a.json", json.dumps({"text": each("{who}: {text}")}), NAMES),
    ("a.srt", each("{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{who} | {text}\n"), NAMES),
]


@pytest.mark.parametrize(("name", "content", "cause"), MISREAD, ids=range(len(MISREAD)))
def test_it_is_refused_and_read_as_advised(read, name, content, cause):
    with pytest.raises(DialactError, match=f"{name}.*{cause}") as refusal:
        read(name, content)
    formats = re.findall(r"--input-format (\w+)", str(refusal.value))
    assert formats and all(read(name, content, format=format).words for format in formats)


def test_a_column_of_numbers_is_read_only_if_it_is_named(read):
    table = each("{who},{n},{text}", "speaker,utterance,words\n")
    with pytest.raises(DialactError, match=r"every text is a number.*--column text=NAME"):
        read("a.csv", table)
    assert read("a.csv", table, columns={"text": "words"})[0].text == "Is it far?"
    assert read("a.csv", table, columns={"text": "utterance"})[0].text == "0"


def test_an_interview_s_sections_are_no_speakers(read):
    found = read("a.txt", "Part 1: Youth\nI: Where?\nP: Leeds.\nPart 2: Work\nI: And?\nP: A mill.")
    assert [s.text for s in found] == ["Where?", "Leeds.", "And?", "A mill."]


def test_times_can_be_left_out_of_json(read):
    text = each('{{"speaker": "{who}", "text": "{text}", "start": {back}e20}}')
    with pytest.raises(DialactError, match="--column start= --column end="):
        read("a.jsonl", text)
    assert read("a.jsonl", text, columns={"start": "", "end": ""})[0].start is None


@pytest.mark.parametrize("output", ["b.jsonl", "b.csv", "b.xlsx", "b.eaf"])
def test_what_dialact_wrote_opens(cli, tiny_model, output):
    Path("a.txt").write_text(each("[00:0{back}] 2024-05-07: {who} - {text}"))
    cli("tag", "a.txt").assert_refused("--input-format text")
    tagged = cli("tag", "a.txt", "--input-format=text", "--model", tiny_model, "-o", output)
    assert tagged.status == cli("inspect", output).status == 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "A: 9:30?\nB: 10:30 suits me.\nA: 10:30 it is.\nB: Monday 10:30."),
        ("a.txt", "Q: When?\nA: May 3, 2020.\nQ: Then?\nA: May 9, 2020.\nQ: So?\nA: May 12, 2020."),
        ("a.txt", "On 3 March 2020 we moved.\nOn 9 April 2020 I got ill."),
        ("a.txt", "We meet at 10:30\nand leave at 11:30\nI, I hope.\nI, I do."),
        ("a.txt", "Okay\nWe go on.\nRight\nIt is late.\nOkay\nRight\nWe stop."),
        ("a.txt", "Well - I see. Okay - so be it. Well - fine. Okay - go."),
        ("a.txt", "Paris is far.\nRome is near.\nParis is big.\nRome is old."),
        ("a.txt", "Ann: We need these.\nEggs: 2\nMilk: 1"),
        (
            "a.txt",
            "1/2/24, 6:41 PM - A: Plan\n9:00 tea\n9:30 talk\n10:00 end\n1/2/24, 6:42 PM - B: k",
        ),
        ("a.txt", each("5/{n}/24, 6:0{back} PM - {who}: {text}")),
        ("a.csv", each("+7 912 12-11-1{n},{text}", "speaker,text\n")),
        ("a.csv", each("{who},{text},{back}", "speaker,text,response_time\n")),
        ("a.csv", each("{n},{who},{text},{back}", "conversation,speaker,text,start\n")),
        ("a.csv", "speaker,text,start\nA,x,1\nB,y,9\nA,z,5\nB,w,12\nA,v,11"),
    ],
)
def test_what_only_resembles_a_structure_is_read(cli, name, content):
    Path(name).write_text(content)
    assert cli("inspect", name).status == 0


@pytest.mark.parametrize(
    "template",
    ["- {who}: {text}", "{who} said:\n{text}", "{who} | 0:0{n}\n{text}", "0:0{n} - {who}\n{text}"],
)
def test_what_sets_a_name_off_is_no_part_of_it(read, template):
    assert [(s.speaker, s.text) for s in read("a.txt", each(template))] == SAID


def test_a_title_is_no_speech_and_a_whole_turn_is_no_wrapped_line(read):
    found = read("a.txt", "Interview 3\n\nAnn: So.\n  Bo: I see.\nCy:Yes.\nAnn: Oh\nN:O.")
    assert spelled(found) == "Ann/So.|Bo/I see.|Cy/Yes.|Ann/Oh N:O."
