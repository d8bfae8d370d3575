"""Inputs past a limit, and outputs that find no room."""

import json
import resource
import signal
from pathlib import Path

import pytest
from samples import sample

from dialact import DialactError
from dialact.formats import limits, source


@pytest.mark.parametrize(
    ("limit", "names"),
    [
        ("LINES", ["a.txt", "a.csv", "a.vtt", "a.cha", "a.ctm", "teams.docx", "a.xlsx"]),
        ("ROWS", ["a.txt", "a.csv", "a.srt", "a.jsonl", "a.eaf", "a.stm", "a.xlsx"]),
        ("WORDS", ["a.txt", "a.TextGrid", "teams.docx"]),
        ("WORDS_TOGETHER", ["a.txt", "whisperx.json"]),
        ("VALUES", ["a.csv", "a.xlsx", "aws.json", "a.eaf"]),
        ("DECODED", ["a.jsonl", "a.csv"]),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, names):
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(size=limits.MEMORY / 3))
    for name in names:
        with pytest.raises(
            DialactError, match=f"{name}.*than 3 {getattr(limits, limit).things}.*limit of 1 GB"
        ):
            read(name, sample(name))


def test_stored_records_open_past_the_limits_and_other_files_if_asked(
    read, monkeypatch, tiny_model
):
    monkeypatch.setattr(source, "LARGEST_FILE", 100)
    for name in ("ROWS", "DECODED", "WORDS_TOGETHER"):
        monkeypatch.setattr(limits, name, getattr(limits, name)._replace(size=limits.MEMORY / 2))
    assert len(read("a.jsonl", tiny_model.with_name("segments-v1.jsonl").read_bytes())) == 4
    with pytest.raises(DialactError, match="limit"):
        read("a.csv", sample("a.csv"))
    monkeypatch.setenv("DIALACT_LARGE_FILES", "1")
    assert len(read("a.csv", sample("a.csv"))) > 2


def test_kept_values_count_across_lines(read, monkeypatch):
    monkeypatch.setattr(limits, "VALUES", limits.VALUES._replace(size=limits.MEMORY / 200))
    line = json.dumps({"speaker": "A", "text": "x", "tags": [[]] * 10}) + "\n"
    assert len(read("a.jsonl", line * 2)) == 2
    with pytest.raises(DialactError, match="more than 200"):
        read("a.jsonl", line * 20)


@pytest.mark.filterwarnings("error")  # as from a writer that fails again while it is collected
@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_a_full_disk_gives_one_message(cli, tiny_model, name):
    Path(name).write_bytes(sample(name, repeats=20))
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, before[1]))
    try:
        result = cli("tag", name, "-o", "out.xlsx", "--model", tiny_model)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)
    result.assert_refused("out.xlsx", "too large")
    assert [path.name for path in Path().iterdir()] == [name]
