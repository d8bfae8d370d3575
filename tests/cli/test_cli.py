import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from dialact.core.record import FIELDS
from dialact.core.tagsets import get_tagset


def test_the_table_is_the_default(cli, example):
    lines = cli("tag", example).out.splitlines()
    assert lines[1].split() == ["Speaker", "Act", "Conf.", "Text"]
    assert any(line.split()[:3] == ["Agent", "Yes-no", "question"] for line in lines)


def test_every_output_reads_back_to_the_same_records(cli, example):
    wanted = cli("tag", example, "--format", "jsonl").records
    assert tuple(wanted[0]) == (*FIELDS, "tagset", "tagged_with")
    for name in ("out.jsonl", "out.csv", "out.tsv"):
        assert cli("tag", example, "-o", name) == (0, "", "")
        assert cli("tag", name, "--format", "jsonl").records == wanted


@pytest.mark.parametrize(
    "text", ["A: hi there\n", "speaker,text\nA,hi there\n", '{"speaker": "A", "text": "hi there"}']
)
@pytest.mark.parametrize("inputs", [["-"], []])
def test_standard_input(cli, text, inputs):
    [record] = cli("tag", *inputs, "--format", "jsonl", "--keep-segments", stdin=text).records
    assert (record["conversation"], record["speaker"], record["text"]) == ("stdin", "A", "hi there")


def test_files_of_one_name_stay_apart(cli):
    for folder in "ab":
        Path(folder).mkdir()
        Path(folder, "call.txt").write_text("A: hi")
    records = cli("tag", "a/call.txt", "b/call.txt", "--format", "jsonl").records
    assert [record["conversation"] for record in records] == ["a/call.txt", "b/call.txt"]
    cli("tag", "a/call.txt", "a/call.txt").assert_refused("both have a conversation")


@pytest.mark.parametrize(
    "text",
    [
        "so we went there " * 1000,
        "👩‍👩‍👧 🙂? 你好。 مرحبا Привет \u200b e\u0301 \ud83d " + "x" * 200_000,
        "[CLS] [SEP] [PAD] [UNK] [MASK] <TURN> TURN <s> </s>",
    ],
    ids=["long turn", "scripts", "special tokens"],
)
def test_odd_input_comes_back_whole(cli, text):
    records = cli(
        "tag", "--format", "jsonl", stdin=json.dumps({"speaker": "A", "text": text})
    ).records
    assert " ".join(record["text"] for record in records) == text.strip()


def test_a_turn_of_100_000_words_in_one_cell_comes_back_whole(cli, tiny_model):
    text = "i like tea uh-huh " * 25_000
    stdin = f"speaker,text\nA,{text}"
    records = cli("tag", "--model", tiny_model, "--format", "jsonl", stdin=stdin).records
    assert " ".join(record["text"] for record in records) == text.strip()


def test_control_characters_do_not_reach_the_terminal(cli):
    record = json.dumps({"conversation": "\x1b[2J", "speaker": "\x07", "text": "a\x9b31m \u202eb"})
    for result in (cli("tag", stdin=record), cli("tag", "--format", "jsonl", stdin=record)):
        assert result.status == 0 and result.out.replace("\n", "").isprintable()
    cli("tag", "\x1b[2J.csv").assert_refused(r"\x1b[2J.csv")


@pytest.mark.parametrize(
    ("arguments", "phrases"),
    [
        (["gone.csv"], ["gone.csv", "no such file"]),
        (["empty.csv"], ["empty.csv", "empty"]),
        (["columns.csv"], ["columns.csv", '"text"']),
        (["."], ["folder"]),
        (["--tagset", "nope"], ["'nope'", "Choose from general"]),
        (["--model", "nowhere"], ["nowhere"]),
        (["--threads", "0"], ["at least 1"]),
    ],
)
@pytest.mark.parametrize("output", [[], ["-o", "out.jsonl"]])
def test_a_mistake_gives_one_message_and_no_output(cli, example, arguments, phrases, output):
    Path("empty.csv").touch()
    Path("columns.csv").write_text("speaker,words\nA,hi\n")
    cli("tag", example, *arguments, *output).assert_refused(*phrases)
    assert sorted(path.name for path in Path().iterdir()) == ["columns.csv", "empty.csv"]


def test_outputs_that_are_refused(cli, example):
    shutil.copy(example, "call.csv")
    cli("tag", "call.csv", "-o", "./call.csv").assert_refused("overwritten")
    cli("tag", "call.csv", "-o", "call.xyz").assert_refused("--format")
    cli("tag", "call.csv", "-o", "call.csv/out.csv").assert_refused("call.csv")
    assert Path("call.csv").read_bytes() == example.read_bytes()


@pytest.mark.parametrize(
    ("name", "size"),
    [("swda", 42), ("mrda", 5), ("mrda-general", 12), ("mrda-full", 51), ("maptask", 12)],
)
def test_tagsets(cli, name, size):
    assert [name, str(size)] in [line.split()[:2] for line in cli("tagsets").out.splitlines()]
    shown, tags = cli("tagsets", name).out, get_tagset(name).tags
    assert len({tag.tag for tag in tags}) == len({tag.name for tag in tags}) == size
    assert all(part and part in shown for tag in tags for part in vars(tag).values())


def test_an_unknown_tagset(cli):
    cli("tagsets", "nope").assert_refused("'nope'", "maptask")


def test_the_wheel_tags_without_torch_or_a_network(example, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=example.parents[1], check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    program = (
        "import sys, socket; socket.socket.connect = None;"
        "sys.modules.update(dict.fromkeys(['torch', 'transformers', 'onnx']));"
        "import dialact.cli.main as cli; print(cli.__file__); sys.exit(cli.main())"
    )

    def run(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, text=True
        )

    tagged = run("tag", example)
    assert tagged.stdout.startswith(str(tmp_path)) and "Yes-no question" in tagged.stdout
    assert tagged.stderr == ""
    assert 'pip install ".[train]"' in run("train", "data", "-o", "model").stderr
