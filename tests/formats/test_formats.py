import csv
import io
import os

import pytest
from hypothesis import given
from samples import pairs
from strategies import turns

import dialact
from dialact import Conversation, DialactError
from dialact.core.files import atomic_text
from dialact.formats import delimited, jsonl, source

TURNS = [("Zoë", "Well, it’s a café."), ("Bo", "Is it?")]
CLEAN = 'speaker,text\nZoë,"Well, it’s a café."\nBo,Is it?\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_alike(read, encoding, newline):
    assert pairs(read("a.csv", CLEAN.replace("\n", newline).encode(encoding))) == TURNS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Speaker; TEXT \nZoë;Well, it’s a café.\n;\n\nBo;Is it?"),
        ("a.CSV", 'Interview 3,\n\nspeaker, utterance,\nZoë, "Well,\nit’s a café.",\nBo,Is it?,\n'),
        ("a.tsv", "n\ttext\tspeaker\n1\tWell, it’s a café.\tZoë\n2\tIs it?\tBo\n"),
        ("a.csv", CLEAN.replace("Bo,", "speaker,text\nBo,")),
        ("a", CLEAN),
        ("a.txt", "Zoë: Well, it’s\n  a café.\n\nBo:\nIs it?"),
        ("a", "".join(f'{{"speaker": "{s}", "text": "{t}"}}\n\n' for s, t in TURNS)),
    ],
)
def test_files_as_people_save_them(read, name, content):
    assert pairs(read(name, content)) == TURNS


def test_a_blank_speaker_cell_means_as_above(read):
    assert pairs(read("a.csv", "speaker,text\nA,one\n,two\n")) == [("A", "one"), ("A", "two")]


def test_colons_inside_a_turn_are_not_speakers(read):
    text = "Dr Lee: We met at\n10:30 and\nshe said: no. See\nhttp://example.org\nYe:s\n  First: so"
    assert pairs(read("a.txt", text)) == [("Dr Lee", " ".join(text.split()[2:]))]


@pytest.mark.parametrize("name", ["Male student", "van Dijk", "ann", "Student (off camera)", "S2"])
def test_a_speaker_who_speaks_once(read, name):
    text = f"Teacher: What? We need id, speaker, text, and time.\n{name}: A cat.\nTeacher:Yes."
    assert [s.speaker for s in read("a.txt", text)] == ["Teacher", name, "Teacher"]


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.tsv", 'speaker\ttext\nA\t"I will go\nB\tmm\nA\tand come"', "line 2: a quoted cell"),
        ("a.csv", "A,early\nspeaker,text\nB,late", "line 1 was skipped"),
        ("a.csv", CLEAN.encode("cp1252"), "read as windows-1252"),
        ("a.txt", "A: so\nand then she said: no", "line 2: 'and then she said: no' was read as"),
        ("a.txt", "Interview 3\nA: hi\nB: hi\nA: so", "skipped, from 'Interview 3' on"),
        ("a.txt", "and so we left.\nA: hi\nB: hi\nA: so", "'and so we left.' has no speaker"),
        ("a.txt", "Just some prose.", "one person's words"),
    ],
)
def test_a_doubtful_reading_comes_with_a_warning(read, caplog, name, content, warning):
    read("clean.csv", CLEAN)
    read(name, content)
    [message] = caplog.messages
    assert name in message and warning in message


def test_rows_out_of_order_give_a_span_that_reads_back():
    turns = [{"speaker": 1, "text": "x y", "start": t, "end": t + 1} for t in (10, 2)]
    segment = dialact.Segment(Conversation.from_turns(turns).words)
    assert (segment.speaker, segment.start, segment.end) == ("1", 2, 11)


def test_a_rows_time_is_shared_among_its_words(read):
    c = read("a.csv", "speaker;text;start;end\nA;one two;1,5;0:00:03.5\nB;three;4;NA\n")
    assert [(w.start, w.end) for w in c.words] == [(1.5, 2.5), (2.5, 3.5), (4, None)]


def test_interleaved_conversations_are_gathered(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("conversation,speaker,text\n1,A,x\n2,A,y\n1,B,z\n")
    assert [(c.id, len(c)) for c in dialact.read_all(path)] == [("1", 2), ("2", 1)]
    with pytest.raises(DialactError, match=r"2 conversations.*read_all"):
        dialact.read(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", " \n", "it is empty"),
        ("a.csv", "speaker,text\nA,\n", "no words"),
        ("a.csv", "speaker,words\nA,hi\n", 'no "text" column'),
        ("a.csv", "whom;text\nA;hi\n", 'no "speaker" column'),
        ("a.csv", "speaker,text,Text\nA,hi,ho\n", "line 1: two columns"),
        ("a.csv", "speaker,text\nA,hi\nB,well, no\n", "line 3: more cells"),
        ("a.csv", "speaker,text,\nB,well, no\n", "line 2: more cells"),
        ("a.csv", "speaker,text\nA,hi\nthere\n", "line 3: no text cell"),
        ("a.csv", 'speaker,text\nA,"hi\nB,ho\n', "line 2: a quotation mark"),
        ("a.csv", "speaker,text,start\nA,hi,noon\n", "line 2: \"start\" is 'noon'"),
        ("a.csv", "speaker,text,start,end\nA,hi,2,1\n", "before"),
        ("a.csv", "speaker,text,notes\nA,Well, I think so\nB,Yes", "line 3: it and the row above"),
        ("a.csv", 'speaker,text\nA,"I will go\nB,mm\nA,and come"', "line 2: a quoted cell"),
        ("a.csv", "who,text,start\nA,x,0\nB,y,2400\nA,z,5100", "either milliseconds"),
        ("a.csv", "who,text,start,end\n" + "A,x y,0,0.00002\n" * 3, "cannot be seconds"),
        ("a.csv", CLEAN.encode() + b"Bo,\xff\n", "line 4: the byte 0xff is not UTF-8"),
        ("a.jsonl", '{"speaker": "A", "text": "hi"}\n{"speaker"', "line 2: not valid JSON"),
        ("a.jsonl", "[1]", "one object"),
        ("a.jsonl", '{"speaker": "A"}', 'no "text" field'),
        ("a.jsonl", '{"speaker": "A", "text": ["hi"]}', '"text" must be text'),
        ("a.jsonl", '{"speaker": "A", "text": "hi", "start": Infinity}', '"start"'),
        ("a.jsonl", '{"speaker": "A", "text": "hi", "resumed": "maybe"}', "true or false"),
        ("a.json", '[\n {\n  "speaker": "A"', "line 3: not valid JSON"),
        ("a.txt", "A: “hi” 你".encode()[:-1], "is not UTF-8"),
        ("a.vtt", "WEBVTT\n", "no cue"),
    ],
)
def test_a_faulty_file_is_refused_by_name_and_cause(read, name, content, message):
    with pytest.raises(DialactError, match=f"{name}.*{message}"):
        read(name, content)


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(source, "LARGEST_FILE", 10)
    with pytest.raises(DialactError, match="larger than the limit"):
        read("a.csv", CLEAN)


@pytest.mark.parametrize(("name", "write"), [("a.csv", delimited.write), ("a.jsonl", jsonl.write)])
@given(turns)
def test_what_is_written_reads_back(read, name, write, rows):
    conversation, stream = Conversation.from_turns(rows, id="=c"), io.StringIO()
    write([conversation], stream)
    assert read(name, stream.getvalue()) == conversation


@given(turns.filter(lambda rows: all(text.isprintable() for _, text in rows)))
def test_speaker_text_reads_back(read, rows):
    rows = [*rows, (rows[0][0], "so")]  # it takes a name that comes back, and some letters
    assert pairs(read("a.txt", "".join(f"{who}: {text}\n" for who, text in rows))) == rows


def test_no_cell_starts_like_a_formula():
    stream = io.StringIO()
    delimited.write([Conversation.from_turns([("@a", "=1+1"), ("+b", "- so")], id="-c")], stream)
    rows = list(csv.reader(io.StringIO(stream.getvalue())))
    assert [row[:3] for row in rows[1:]] == [["'-c", "'@a", "'=1+1"], ["'-c", "'+b", "'- so"]]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_text(path) as stream:
        stream.write("new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.txt", "old")]


def test_a_device_is_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with atomic_text(pipe) as stream:
        stream.write("text")
    assert os.read(reader, 10) == b"text"
    os.close(reader)
