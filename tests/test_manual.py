"""Every command of the README and the tutorial, and their code, run in the order written.

The slow ones get tiny data and further flags. A command that nothing here can run fails the test.
"""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import httpx
import openpyxl
import pytest
from processes import service
from reviewing import review

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
ROWS = [
    ("g", "Go past the mill.", "instruct"),
    ("f", "Okay.", "acknowledge"),
    ("g", "Do you have a lake?", "query_yn"),
    ("f", "Yes.", "reply_y"),
] * 5
FURTHER_FLAGS = {
    "dialact corpus prepare maptask": "--from published --any-edition",
    "dialact train": "--epochs 1 --set freeze=all",
    "dialact study run": "--workers 1",
}
# scripts/test runs these itself, around pytest.
SCRIPTED = {
    "scripts/test": "python -m pytest",
    "python3 -m venv .venv": '-m venv "$base"',
    "pip install .": '"$base/bin/pip" install --quiet .',
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(text):
    """The words of each command in a shell block, or with flags in a sentence."""
    pattern = r"```(?:sh|bash|shell|console)\n((?s:.*?))```|`(dialact [^`\n]* -[^`\n]*)`"
    for block, inline in re.findall(pattern, text):
        for line in (block or inline).replace("\\\n", " ").splitlines():
            for command in line.split("&&"):
                if words := shlex.split(command, comments=True):
                    yield [words[0].removeprefix(".venv/bin/"), *words[1:]]


@pytest.fixture
def clone(cli):
    """The examples, a user's own labels, and a tiny Map Task in its publisher's layout."""
    shutil.copytree(ROOT / "examples", "examples")
    book = openpyxl.Workbook()
    for row in [("speaker", "text", "act"), *ROWS]:
        book.active.append(row)
    book.save("my-labels.xlsx")
    for number, split in enumerate(("train", "val", "test")):
        talk = "\n".join(map("|".join, ROWS[number:]))
        for name, text in ((f"metadata/{split}_split", split), (f"{split}/{split}", talk)):
            path = Path(f"published/maptask_data/{name}.txt")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


@pytest.fixture
def run(cli, clone, monkeypatch, tmp_path):
    def run(words):
        command = " ".join(words)
        match words:
            case _ if command in SCRIPTED:
                assert SCRIPTED[command] in (ROOT / "scripts/test").read_text("utf-8")
            case ["pip", "install", wanted] if extras := re.fullmatch(r"\.\[(.+)\]", wanted):
                assert set(extras[1].split(",")) <= installed_extras(), command
            case ["export", setting]:
                monkeypatch.setenv(*setting.split("=", 1))
            case ["dialact", "serve", *flags]:
                with service(tmp_path, *flags) as client:
                    turns = [{"speaker": "A", "text": "Hello."}]
                    assert client.post("/v1/tag", json={"turns": turns}).json()["segments"]
            case ["dialact", "review", folder, *flags]:
                with review(folder, *flags) as process:
                    assert httpx.get(process.url, timeout=120, trust_env=False).status_code == 200
            case ["dialact", *arguments]:
                stdin = ""
                if arguments[-2:-1] == ["<"]:
                    stdin, arguments = Path(arguments[-1]).read_text("utf-8"), arguments[:-2]
                for start, flags in FURTHER_FLAGS.items():
                    arguments += flags.split() * command.startswith(start)
                result = cli(*arguments, stdin=stdin)
                assert result.status == 0, f"{command}: {result.err}"
                output = Path(words[words.index("-o") + 1]) if "-o" in words else None
                assert output.exists() if output else result.out, command
            case _:
                pytest.fail(f"no test runs `{command}`")

    return run


def installed_extras():
    """Those that scripts/test installs, as part of `dev`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    own = re.search(r"dialact\[(.+?)\]", " ".join(extras["dev"]))[1].split(",")
    return extras.keys() & own


@pytest.mark.parametrize("name", ["docs/tutorial.md", "README.md"])
def test_the_commands_and_the_code_run(run, capsys, name):
    text = (ROOT / name).read_text("utf-8")
    found = list(commands(text))
    assert len(found) >= 8
    for words in found:
        run(words)
    for code in blocks(text, "python"):
        exec(code, {})
    assert "Caller" in capsys.readouterr().out


def test_a_command_that_nothing_runs_fails(run):
    [known, unknown] = commands("```sh\nexport A=b && make docs  # new\n```")
    run(known)
    with pytest.raises(pytest.fail.Exception, match="no test runs `make docs`"):
        run(unknown)


def test_the_readme_shows_what_its_first_command_prints(cli, example):
    def acts(table):
        return [re.sub(r"\s+\d\.\d\d\s+|\s+", " ", line) for line in table.splitlines()]

    shown = re.search(r"```\n(# call\n.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert acts(shown[1]) == acts(cli("tag", example, "--model", "general").out)
