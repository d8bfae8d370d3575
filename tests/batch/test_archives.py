import csv
import errno
import json
import os
import random
import shutil
import signal
import socket
import subprocess
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from filelock import FileLock
from processes import start, until
from samples import WRITERS, sample
from toy import write_data

from dialact.batch import local
from dialact.batch.cluster import PRIVATE
from dialact.batch.worker import Worker
from dialact.formats import writers

MANY = 600  # files: enough that a run is still going when a test has seen its first results


def files(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def results(folder):
    return sorted(name for name in files(folder) if not name.startswith(".dialact/"))


def write(name, content="A: Do you like tea?\nB: Uh-huh. I like tea.\n"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.fixture
def tag(cli, tiny_model):
    """One worker, since starting it is most of a small run's time."""
    return partial(cli, "tag", "in", "-o", "out", "--model", tiny_model, "--threads", 1)


def test_every_format_gets_the_result_that_it_gets_alone(cli, tag, tiny_model):
    for number, name in enumerate(WRITERS):
        write(f"in/{number}/deep/{name}", sample(name))
    write("in/corpus/utterances.jsonl", '{"conversation_id": "c", "speaker": "A", "text": "Hi."}')
    assert tag("--format", "jsonl", "--threads", 2).status == 0
    made = files("out")
    for number, name in enumerate(WRITERS):
        alone = cli("tag", f"in/{number}/deep/{name}", "--model", tiny_model, "--format", "jsonl")
        assert made[f"{number}/deep/{Path(name).stem}.jsonl"].decode() == alone.out
    assert json.loads(made["corpus.jsonl"])["text"] == "Hi."


def test_files_are_given_back_and_none_takes_anothers_place(tag):
    write("in/call.vtt", sample("a.vtt"))
    write("in/call.json", sample("rev.json"))
    for name in ("call.txt", "call.json.txt", "other.txt", "call.wav", ".hidden.txt", "~$a.docx"):
        write(f"in/{name}")
    result = tag()
    assert result.status == 0 and "share their name with another file (1)" in result.err
    names = "call.json.jsonl call.json.txt.jsonl call.txt.jsonl call.vtt other.jsonl"
    assert results("out") == names.split()


def test_only_what_changed_is_tagged_again(tag, tiny_model):
    for name in "abc":
        write(f"in/{name}.txt")
    write("in/d.ctm", "d 1 0.00 0.25 tea\nd 1 0.50 0.25 rain\n")
    assert "4 tagged" in tag().err
    os.utime("in/a.txt", (0, 0))
    assert "0 tagged (0 words), 4 already done" in tag().err

    write("in/a.txt", "A: Do you like jam?\nB: Uh-huh. I like tea.\n")
    os.utime("in/a.txt", (0, 0))
    Path("out/b.jsonl").unlink()
    write("in/d.rttm", "SPEAKER d 1 0.0 1.0 <NA> <NA> Ann <NA> <NA>\n")
    assert "3 tagged (18 words), 1 already done" in tag().err
    assert b"jam" in files("out")["a.jsonl"] and b"Ann" in files("out")["d.jsonl"]

    manifest = shutil.copytree(tiny_model, Path("model")) / "manifest.json"
    assert "4 already done" in tag("--model", "model").err
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"threshold": 0.9}))
    assert "4 tagged" in tag("--model", "model").err
    assert "4 tagged" in tag("--model", "model", "--keep-segments").err


def test_results_follow_their_inputs(cli, tag, tiny_model):
    for name in ("a", "sub/b", "c"):
        write(f"in/{name}.txt")
    assert tag().status == 0
    write("out/sub/b.jsonl", "corrected")
    write("out/c.jsonl", "")
    write("out/mine.txt")
    Path("in/a.txt").rename("in/z.txt")
    shutil.rmtree("in/sub")
    result = tag()
    assert "2 tagged" in result.err and "moved 2 results" in result.err
    assert results("out") == ["c.jsonl", "mine.txt", "z.jsonl"] and files("out")["c.jsonl"]
    assert files("out")[".dialact/removed/sub/b.jsonl"] == b"corrected"

    write("other/d.txt")
    assert (
        "moved" not in cli("tag", "other", "-o", "out", "--model", tiny_model, "--threads", 1).err
    )
    assert results("out") == ["c.jsonl", "d.jsonl", "mine.txt", "z.jsonl"]


def test_leftovers_go_even_if_this_run_is_stopped_too(tag, monkeypatch):
    def stopped(*_, **__):
        assert results("out") == []
        raise KeyboardInterrupt

    write("in/a.txt")
    write("out/.dialact/lock", "")
    write("out/.dialact-0123456789ab.tmp", "half a result")
    monkeypatch.setattr("dialact.batch.local.run", stopped)
    assert tag().status == 130


def test_a_bad_file_is_listed_and_the_rest_go_on(tag):
    write("in/a.txt")
    write("in/=b.csv", "speaker,words\nA,hi\n")
    write("in/c.txt", "")
    Path("in/d.txt").symlink_to("nowhere")
    result = tag()
    result.assert_refused("3 failed", "failed.csv")
    assert "Failed: c.txt: it is empty" in result.err and results("out") == ["a.jsonl"]
    listed = dict(csv.reader(files("out")[".dialact/failed.csv"].decode().splitlines()))
    assert '"text"' in listed["'=b.csv"] and "no such file" in listed["d.txt"]

    write("in/c.txt")
    Path("in/=b.csv").unlink()
    Path("in/d.txt").unlink()
    assert tag().status == 0 and files("out")[".dialact/failed.csv"] == b"file,reason\n"


def test_results_inside_the_input_folder_are_no_inputs(cli, tiny_model):
    write("a.txt")
    for _ in range(2):
        assert cli("tag", ".", "-o", "out", "--model", tiny_model).status == 0
    assert results("out") == ["a.jsonl"]
    assert "folders of results" in cli("tag", ".", "-o", "again", "--model", tiny_model).err
    assert results("again") == ["a.jsonl"]


def test_a_folder_of_other_transcripts_is_not_written_to(tag):
    write("in/call.vtt", sample("a.vtt"))
    write("out/call.vtt", "precious")
    result = tag()
    assert result.status == 1 and "call.vtt was not written by dialact" in result.err
    assert Path("out/call.vtt").read_text() == "precious"


def test_runs_that_are_refused(cli, tag):
    write("in/a.png")
    tag().assert_refused("no transcripts", ".png")
    write("in/a.txt")
    cli("tag", "in").assert_refused("-o FOLDER")
    cli("tag", "in", "-o", "all.csv").assert_refused("-o FOLDER")
    cli("tag", "in", "-o", "in").assert_refused("overwritten")
    cli("tag", "in", "-o", ".").assert_refused("overwritten")
    cli("tag", "in/a.txt", "--ray").assert_refused("folder")
    tag("--tagset", "nope").assert_refused("'nope'")
    tag("--input-format", "nope").assert_refused("'nope'")
    assert not Path("out").exists()
    with FileLock("out/.dialact/lock"):
        tag().assert_refused("another run")


@pytest.fixture(scope="module")
def archive(tmp_path_factory, tiny_model):
    """The arguments that tag many files, and what an undisturbed single process writes."""
    folder, chance = tmp_path_factory.mktemp("archive"), random.Random(0)
    lines = ["Do you like tea?", "I like rain.", "Uh-huh.", "I like jazz. Do you like maps?"]
    for number in range(MANY):
        turns = (f"{speaker}: {chance.choice(lines)}\n" for speaker in "ABAB")
        write(folder / "in" / str(number % 7) / f"{number}.txt", "".join(turns))
    arguments = "tag", folder / "in", "--model", tiny_model
    assert start(*arguments, "-o", folder / "out", "--threads", 1).wait() == 0
    assert len(results(folder / "out")) == MANY
    return arguments, files(folder / "out")


def under_way(folder):
    until(lambda: len(list(folder.glob("*/*.jsonl"))) > 30)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_run_ends_as_an_undisturbed_one(archive, tmp_path):
    arguments, wanted = archive
    run = start(*arguments, "-o", tmp_path, "--threads", 2, stderr=subprocess.DEVNULL)
    under_way(tmp_path)
    workers = psutil.Process(run.pid).children()
    run.kill()
    assert run.wait() == -signal.SIGKILL and workers
    until(lambda: not any(map(alive, workers)))
    assert len(results(tmp_path)) < MANY
    write(tmp_path / "0" / ".dialact-0123456789ab.tmp", "half a result")

    again = start(*arguments, "-o", tmp_path, stderr=subprocess.PIPE, text=True)
    assert ", 0 already done" not in again.communicate()[1] and again.returncode == 0
    assert files(tmp_path) == wanted


def test_a_run_outlives_a_killed_worker(archive, tmp_path):
    arguments, wanted = archive
    run = start(*arguments, "-o", tmp_path, "--threads", 2)
    under_way(tmp_path)
    children = psutil.Process(run.pid).children()
    next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
    assert run.wait() == 0 and files(tmp_path) == wanted


@pytest.fixture
def private(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "169.254.169.254")  # as on many a cloud machine
    for name, value in PRIVATE.items():
        monkeypatch.setenv(name, value)


def test_a_private_cluster_asks_no_cloud_where_it_is(private, monkeypatch):
    from ray._common.usage.usage_lib import get_cloud_from_metadata_requests

    looked_up = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *address, **_: looked_up.append(address) or []
    )
    assert get_cloud_from_metadata_requests() == "unknown" and not looked_up


def test_two_ray_nodes_agree_with_one_process_though_a_worker_dies(private, archive, tmp_path):
    from ray.cluster_utils import Cluster

    def workers():
        found = psutil.process_iter(["cmdline"])
        taggers = [
            p for p in found if "".join(p.info["cmdline"] or ()).startswith("ray::MapWorker")
        ]
        ours = [p for p in taggers if psutil.Process() in p.parents()]
        return ours if len({p.ppid() for p in ours}) == 2 else None  # one under each node

    arguments, wanted = archive
    node = {"num_cpus": 1, "object_store_memory": 100 * 2**20}
    cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        run = start(*arguments, "-o", tmp_path, "--ray", cluster.address)
        pair = until(workers)
        under_way(tmp_path)
        pair[0].kill()
        assert len(list(tmp_path.glob("*/*.jsonl"))) < MANY
        assert run.wait(300) == 0
    finally:
        cluster.shutdown()
    assert files(tmp_path) == wanted


def test_ray_starts_a_cluster_of_its_own(tiny_model, tmp_path):
    write(tmp_path / "in" / "a.txt")
    write(tmp_path / "in" / "b.txt", "")
    arguments = "tag", "in", "-o", "out", "--model", tiny_model, "--ray"
    run = start(*arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
    assert "Failed: b.txt: it is empty" in run.communicate()[1] and run.returncode == 1
    assert results(tmp_path / "out") == ["a.jsonl"]


def test_a_study_on_ray_gives_the_rows_that_local_workers_give(cli):
    """It stands here so that no two test files start clusters at once."""
    write_data(Path("data"))
    Path("recipe.toml").write_text('data = "data"\narchitecture = "cnn"\nepochs = 1\nseeds = 2')
    command = "study", "run", "recipe.toml", "--workers", 2
    assert cli(*command, "-o", "local").status == 0
    assert start(*command, "-o", "on-ray", "--ray").wait() == 0
    rows = []
    for folder in ("local", "on-ray"):
        lines = Path(folder, "runs.jsonl").read_text().splitlines()
        rows.append([(row["run"], row["scores"]) for row in map(json.loads, lines)])
    assert rows[0] == rows[1] and len(rows[0]) == 2


def test_a_full_disk_stops_the_run(cli, tiny_model, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    for name in "ab":
        write(f"in/{name}.txt", "A: I like tea.\nB: uh-huh")
    monkeypatch.setattr(writers, "write", full)
    monkeypatch.setattr(
        local, "run", lambda job, items, processes: (o for o in map(Worker(job), items))
    )
    result = cli("tag", "in", "-o", "out", "--model", tiny_model)
    result.assert_refused("No space left", "make room")
    assert "Failed:" not in result.err


def test_windows_gets_no_more_processes_than_it_allows(monkeypatch):
    sizes = []
    monkeypatch.setattr(local, "_until_broken", lambda job, items, size: sizes.append(size) or ())
    monkeypatch.setattr(local, "sys", SimpleNamespace(platform="win32"))
    assert not list(local.run(None, [], 128)) and sizes == [61]
