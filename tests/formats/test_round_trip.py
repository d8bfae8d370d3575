"""Random conversations read back from every layout, and the layouts that users have reported."""

import json
import random
from itertools import groupby

import pytest
from exports import EXPORTS, Export
from samples import WRITERS, Turn
from test_every_format import check_mutations, mutate

import dialact
from dialact.formats.structured.shapes import SHAPES
from dialact.formats.text.layouts import LAYOUTS
from dialact.formats.transcript import open_transcript

WORDS = ["the", "you", "I", "it's", "café", "R&D", "42", "uh-huh", "well,", "no,", "Monday"]
WORDS += ["A", "Q", "and", "of", "we", "7:30", "e-mail", "Zoë"]
NUMBERED = "Speaker 0", "Speaker 1"
TIMES = {"a.txt": "start", "otter.txt": "start", "teams.docx": "start", "messages.json": ""}
TIMES |= dict.fromkeys(
    [n for n in WRITERS if n.endswith((".json", ".ctm")) and n not in TIMES], "words"
)
EVERY = EXPORTS | {
    name: Export("", write, TIMES.get(name, "start end"))._replace(
        **({"names": NUMBERED} if name in ("deepgram.json", "rev.json") else {})
    )
    for name, write in WRITERS.items()
}


def conversation(chance, alternating):
    turns, start = [], chance.choice([1, 50, 3590])
    for number in range(chance.choice([2, 3, 30])):
        words = [
            chance.choice(["So", "Yes,", "We"]),
            *chance.choices(WORDS, k=chance.randint(0, 9)),
        ]
        text = " ".join([*words, "then"]) + chance.choice(".?")
        who = ("Ann", "Bo")[number % 2 if alternating or number < 2 else chance.randrange(2)]
        turns.append(Turn(who, text, start, start + len(text.split()) / 4))
        start += chance.randint(4, 9)
    return turns


def save(folder, name, turns):
    content = EVERY[name].write(turns)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", EVERY)
def test_random_conversations_read_back(tmp_path, caplog, name):
    layout, _, keeps, names = EVERY[name]
    chance, called = random.Random(name), dict(zip(("Ann", "Bo"), names, strict=True))
    for _ in range(3 if name.endswith("x") else 12):
        turns = conversation(chance, alternating=names == NUMBERED)
        transcript = open_transcript(save(tmp_path, name, turns))
        [found] = transcript
        assert [(s.speaker, s.text) for s in found] == [(called[t.speaker], t.text) for t in turns]
        assert transcript.originals[0].layout == layout or not layout
        for side in ("start", "end"):
            if side in keeps or keeps == "words":
                assert [getattr(s, side) for s in found] == [getattr(t, side) for t in turns]
        if keeps == "words":
            assert [(w.text, w.start, w.end) for w in found.words] == [
                w for t in turns for w in t.words
            ]
            assert not any(word.estimated for word in found.words)
    assert [message for message in caplog.messages if "names no speakers" not in message] == []


def test_every_row_of_the_tables_is_written_above():
    written = {export.layout.removesuffix(", with numbered lines") for export in EXPORTS.values()}
    assert {row.name for row in (*LAYOUTS, *SHAPES)} - written == {"Older Teams", "Teams or Otter"}


@pytest.mark.parametrize("name", [name for name in EXPORTS if not name.endswith("x")])
def test_a_mutated_export_gives_words_or_our_own_error(read, name):
    chance = random.Random(name)
    data = EXPORTS[name].write(conversation(random.Random(1), True)[:3]).encode()
    check_mutations(read, name, data, lambda: mutate(data, chance), 40)


def test_the_reported_files_give_their_turns(shared, caplog):
    answers = sorted((shared / "reported").rglob("*.expected.json"))
    assert len(answers) >= 29
    for answer in answers:
        words = dialact.read(str(answer).removesuffix(".expected.json")).words
        turns = [
            [who, " ".join(w.text for w in own)] for who, own in groupby(words, lambda w: w.speaker)
        ]
        assert turns == json.loads(answer.read_text())["turns"], answer.name
    assert [message for message in caplog.messages if "cp1251.srt" not in message] == []
