"""Inputs that could give a plausible but wrong result under the default settings."""

import json
import re
from pathlib import Path

import pytest

import dialact
from dialact import Conversation, DialactError
from dialact.bundle.credits import Credit, credits_in, encoder_credit

GOLD = "speaker,text,code\nAnn,Do you like tea?,offer\nBo,Yes.,yes\n"
ENGLISH = "speaker,text\nAnn,Hello there. How are you today?\n"


@pytest.mark.parametrize("output", ["predicted.csv", "predicted.jsonl"])
@pytest.mark.parametrize(("command", "figure"), [("evaluate", "accuracy"), ("agreement", "kappa")])
def test_a_reference_is_not_scored_against_its_own_copy(cli, output, command, figure):
    Path("gold.csv").write_text(GOLD)
    cli("tag", "gold.csv", "-o", output)
    [result] = cli(command, "gold.csv", output, "--column", "act=code", "--json").records
    assert result[figure] == pytest.approx({"accuracy": 50, "kappa": 1 / 3}[figure], abs=1e-3)


def test_a_copy_with_a_further_column_is_ambiguous(cli):
    Path("gold.csv").write_text(GOLD)
    Path("same.csv").write_text(GOLD.replace("offer", "request"))
    flags = "--column", "act=code", "--json"
    assert cli("evaluate", "gold.csv", "same.csv", *flags).records[0]["accuracy"] == 50
    Path("more.csv").write_text(GOLD.replace("\n", ",guess\n"))
    cli("evaluate", "gold.csv", "more.csv", *flags).assert_refused("'guess'")


def test_only_checked_records_count_and_never_against_themselves(cli):
    Path("gold.csv").write_text(
        "speaker,text,act,checked\nA,Is it tea?,offer,true\nB,Yes.,yes,no\n"
    )
    cli("tag", "gold.csv", "-o", "kept.jsonl")
    cli("evaluate", "gold.csv", "kept.jsonl").assert_refused("--ignore-checked")
    cli("tag", "gold.csv", "-o", "own.jsonl", "--ignore-checked")
    assert cli("evaluate", "gold.csv", "own.jsonl", "--json").records[0]["der"] == 100


def test_tags_and_speakers_that_differ_only_in_case_are_one(cli, read):
    found = read("a.csv", "speaker,text,act\nAnn,a,Probe\nann,b,probe\nAnn,c,probe\nBo,d,Q\nBo,e,q")
    assert [s.speaker for s in found] == ["Ann"] * 3 + ["Bo"] * 2
    assert [s.act for s in found] == ["probe"] * 3 + ["Q", "q"]
    Path("b.csv").write_text(Path("a.csv").read_text().replace("robe", "ROBE"))
    assert cli("evaluate", "a.csv", "b.csv", "--json").records[0]["accuracy"] == 100
    Path("b.csv").write_text("speaker,text,act\nCy,f,PROBE\n")
    assert {row["act"] for row in dialact.summarise(["a.csv", "b.csv"])} == {"probe", "Q", "q"}


@pytest.mark.parametrize("name", ["found.jsonl", "found.csv", "found.txt"])
def test_a_list_of_matches_is_no_conversation(cli, example, name):
    Path("in").mkdir()
    cli("tag", example, "-o", "in/call.jsonl")
    wanted = cli("summary", "in").out
    cli("find", "in", "--group", "question", "-o", f"in/{name}")
    assert cli("summary", "in").out == wanted
    assert "1 tagged" in cli("tag", "in", "-o", "out", "--threads", 1).err
    if name.endswith("jsonl"):
        cli("summary", f"in/{name}").assert_refused("matches of dialact find")


@pytest.mark.parametrize(
    "note", ["[Inaudible]", "[students talk at once]", "(laughs)", "((sneeze))"]
)
def test_a_transcriber_s_note_is_kept_but_not_counted(tagger, note):
    turns = [("T", "What is six times seven?"), ("P", note), ("T", "Louder, please.")]
    turns.append(("P", f"It is forty-two. {note} Is that right?"))
    tagged = tagger.tag(Conversation.from_turns(turns))
    assert [s.act for s in tagged if note in s.text] == ["other"] * 2
    pupil = next(row for row in dialact.summarise(tagged, "measures") if row["speaker"] == "P")
    assert (pupil["acts"], pupil["words"]) == (2, 6)
    assert "other" not in {row["act"] for row in dialact.summarise(tagged)}
    assert len(dialact.find(tagged, act="other")) == 2
    tagged = tagger.tag(Conversation.from_turns(turns), tagset="swda")
    assert [s.act for s in tagged if note in s.text] == ["x"] * 2


@pytest.mark.parametrize("said", ["[NAME]", "(I think so.)", "It is [inaudible] now.", "<3"])
def test_other_brackets_are_speech(said):
    talk = Conversation.from_turns([("A", "Who is it?"), ("B", said)])
    rows = dialact.summarise(dialact.load().tag(talk, keep_segments=True), "measures")
    assert [row["words"] for row in rows] == [3, len(said.split())]


@pytest.mark.parametrize("stop", [3.5, "3.5", "00:00:03.5"])
def test_a_stop_key_is_the_end(read, stop):
    turns = [{"speaker": "A", "start": "1", "stop": stop, "dialogue": "Is it tea?"}]
    [segment] = read("a.json", json.dumps(turns), columns={"text": "dialogue"})
    assert (segment.start, segment.end) == (1, 3.5)


@pytest.mark.parametrize("end", [1760000002500, None])
def test_milliseconds_since_1970_are_not_seconds(read, cli, end):
    turn = {"speaker": "A", "text": "Is it tea?", "start": 1760000001000, "end": end}
    [segment] = read("a.json", json.dumps([turn]))
    assert (segment.start, segment.end) == (1760000001, end and end / 1000)
    live = cli("tag", "--stream", "--format", "jsonl", stdin=json.dumps(turn)).records
    assert live[-1]["start"] == 1760000001


def test_times_of_day_go_on_past_midnight(read):
    spans = "23:59:50,23:59:57", "23:59:58,00:00:01", "00:00:02,00:00:04"
    found = read(
        "a.csv", "speaker,text,start,end\n" + "".join(f"A,so it goes,{s}\n" for s in spans)
    )
    assert [(s.start, s.end) for s in found] == [(86390, 86397), (86398, 86401), (86402, 86404)]


def test_chat_times_that_fall_far_back_are_left_out(read):
    lines = "*A:\tone •984822_989352•\n*B:\ttwo •100899_101006•\n"
    assert [s.start for s in read("a.cha", f"@Begin\n{lines}@End")] == [984.822, None]


@pytest.mark.parametrize(
    ("encoding", "said"),
    [
        *(("cp1252", said) for said in ("A café.", "It’s “£5”.", "Mañana, señor Muñoz.", "Zoë")),
        *(("cp1252", said) for said in ("Très bien, à bientôt.", "Grüß dich, schön.", "São João")),
        ("cp1251", "Привет, как у тебя дела?"),
        ("cp932", "こんにちは、お元気ですか。"),
        ("utf-16-le", "A café."),
        ("utf-8", "\x1b[31m\x1b]0;x\x07 café"),
    ],
)
def test_text_is_read_in_its_encoding(read, encoding, said):
    assert read("a.csv", f'{ENGLISH}Bo,"{said}"\n'.encode(encoding))[1].text == said


def test_an_encoding_can_be_named_and_a_bad_byte_garbles_nothing(read, cli):
    polish = f"{ENGLISH}Bo,Źle śpię.\n".encode("cp1250")
    assert read("a.csv", polish, encoding="windows-1250")[1].text == "Źle śpię."
    assert "śpię" in cli("tag", "a.csv", "--encoding", "cp1250").out
    cli("tag", "a.csv", "--encoding", "hex").assert_refused("unknown encoding")
    for encoding, said in (("mac-roman", "I’m here."), ("cp1250", "It is Michał’s. Był może.")):
        with pytest.raises(DialactError, match=r"line 3.*--encoding"):
            read("a.csv", f"{ENGLISH}Bo,{said}\n".encode(encoding))
    with pytest.raises(DialactError, match="line 4: the byte 0x92"):
        read("a.csv", f"{ENGLISH}Bo,A café.\n".encode() + b"Ann,It\x92s shut.\n")


@pytest.mark.parametrize("name", ["b.eaf", "b.TextGrid"])
@pytest.mark.parametrize("times", [(None, None), (2.0, None), (2.0, 9.0)])
def test_tiers_read_back_with_their_words_and_no_invented_times(cli, name, times):
    said = [("A", "Why does </div> break <b>this</b> page?", *times), ("B", "sil", None, None)]
    keys = "speaker", "text", "start", "end"
    Path("a.json").write_text(json.dumps([dict(zip(keys, own, strict=True)) for own in said]))
    for source, target in (("a.json", name), (name, f"again-{name}")):
        assert cli("tag", source, "-o", target, "--keep-segments") == (0, "", "")
        found = dialact.read(target)
        assert [(s.speaker, s.text, s.start, s.end) for s in found] == said
        assert found[0].act == "wh_question"


def test_every_warning_is_shown(cli):
    rows = "".join(f"A,Tea.,statement,kind{n}\nB,Yes.,yes,response\n" for n in range(6))
    Path("a.csv").write_text(f"speaker,text,act,act_group\n{rows}")
    assert all(f"kind{n}" in cli("summary", "a.csv").err for n in range(6))


def test_terms_that_are_not_stated_do_not_permit_commercial_use():
    [stored] = credits_in([{"name": "Mine", "licence": "not stated", "commercial_use": True}])
    unknown = Credit("Mine"), encoder_credit("someone/bert"), Credit.from_terms("Mine", "Ask me")
    assert not any(credit.commercial_use for credit in (stored, *unknown))
    assert Credit.from_terms("Mine", "CC BY 4.0").commercial_use


def test_acts_of_two_tag_sets_are_not_scored_against_each_other(cli, example):
    for model in ("swda", "general"):
        cli("tag", example, "--model", model, "-o", f"{model}.jsonl")
    cli("evaluate", "swda.jsonl", "general.jsonl").assert_refused("--tagset swda")
    Path("few.csv").write_text("speaker,text,act,checked\nA,Go left.,ad,true\n")
    cli("tag", "few.csv", "--ignore-checked", "-o", "few.jsonl")
    cli("evaluate", "few.csv", "few.jsonl").assert_refused("--tagset swda")


def test_a_space_before_punctuation_changes_no_act():
    turns = [("A", "Well, it came today. You ordered two?"), ("B", "Yes. Send one back, please!")]
    spaced = [(speaker, re.sub(r"([.,?!])", r" \1", text)) for speaker, text in turns]
    tagger = dialact.load("general")
    tidy, found = (tagger.tag(dialact.Conversation.from_turns(own)) for own in (turns, spaced))
    assert [(s.act, s.confidence) for s in found] == [(s.act, s.confidence) for s in tidy]
    assert " ".join(s.text for s in found) == " ".join(text for _, text in spaced)
    stream = tagger.stream()
    live = [segment for turn in spaced for segment in stream.add(*turn)] + [*stream.close()]
    assert [(s.act, s.text) for s in live] == [(s.act, s.text) for s in found]
