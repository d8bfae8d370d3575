"""What dialact leaves behind, lets in, and sends to a terminal."""

import gzip
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dialact import DialactError
from dialact.corpora.download import cache, fetch

SIGN_IN = b"<html>Sign in to use this network</html>"


def test_tagging_leaves_nothing_in_an_empty_home_folder(tmp_path, example, tiny_model):
    home, calls = tmp_path / "home", tmp_path / "calls"
    for folder in (home, calls):
        folder.mkdir()
    (calls / "a.csv").write_bytes(example.read_bytes())
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    command = "-m", "dialact", "tag", "--model", tiny_model
    for arguments in (
        (*command, example),
        (*command, calls, "-o", tmp_path / "out"),
        ("-c", "import dialact.runtime.tagger as own; own.load()"),
    ):
        subprocess.run(
            [sys.executable, *arguments], env=environment, check=True, capture_output=True
        )
    assert not list(home.rglob("*"))


def test_a_service_that_others_can_reach_needs_a_key(cli, tiny_model, monkeypatch):
    monkeypatch.delenv("DIALACT_API_KEY", raising=False)
    result = cli("serve", "--host", "0.0.0.0", "--port", 0, "--model", tiny_model)
    result.assert_refused("DIALACT_API_KEY", "--no-api-key")


@pytest.mark.parametrize(
    "command",
    [
        "tag",
        "tag --format csv",
        "tag --format tsv",
        "tag --format jsonl",
        "tag --format html",
        "tag --stream",
        "inspect",
        "summary",
        "summary --measures --format table",
        "find --format csv",
        "find",
        "evaluate a.csv",
        "agreement a.csv",
    ],
)
def test_a_transcript_s_escape_codes_do_not_reach_a_terminal(cli, monkeypatch, command):
    code = "\x1b]0;x\x07\x9b2J"
    rows = f"c{code},A{code},Is it {code} tea?,q{code}\nc{code},B,Yes.,y\n"
    Path("a.csv").write_text(f"conversation,speaker,text,act\n{rows}")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True)
    result = cli(*command.split(), "a.csv")
    assert result.status == 0 and result.out
    assert not any(part in result.out + result.err for part in ("\x1b]", "\x07", "\x9b"))


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.zip", "a.download"])
def test_a_sign_in_page_is_not_kept(site, name):
    folder, address = site
    (folder / name).write_bytes(SIGN_IN)
    with pytest.raises(DialactError, match="sign-in page"):
        fetch(name, f"{address}/{name}", "--from")
    assert not list(cache().iterdir())


def test_a_download_is_checked_and_replaces_a_bad_one_in_the_cache(site):
    folder, address = site
    whole, url = gzip.compress(os.urandom(2**21)), f"{address}/a.gz"
    for content, sha256 in ((whole[:-9], None), (whole, "0" * 64)):
        (folder / "a.gz").write_bytes(content)
        with pytest.raises(DialactError, match="cannot download"):
            fetch("a.gz", url, "--from", sha256)
    (cache() / "a.gz").write_bytes(SIGN_IN)
    assert fetch("a.gz", url, "--from", hashlib.sha256(whole).hexdigest()).read_bytes() == whole
