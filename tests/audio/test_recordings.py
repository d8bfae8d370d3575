"""Real sound through a real recogniser. lamp.opus is synthetic, spoken by two of piper's voices."""

import os
import shutil
from itertools import groupby
from pathlib import Path

import av
import httpx
import numpy as np
import pytest
import torch
from playwright.sync_api import expect
from processes import service, until
from reviewing import review

import dialact
from benchmarks.shared.sounds import read_sound, write_sound
from dialact.audio import hearing
from dialact.audio import sound as sounds
from dialact.core import extras

LAMP = Path(__file__).with_name("lamp.opus")
SOUND = read_sound(LAMP)
KEYS = [("shop", "today"), ("lamp", "where"), ("warehouse", "friday"), ("news", "help")]


@pytest.fixture(scope="session")
def whisper(tmp_path_factory):
    from ctranslate2.converters import TransformersConverter

    folder = tmp_path_factory.mktemp("whisper") / "tiny"
    files = ["tokenizer.json", "preprocessor_config.json"]
    try:
        TransformersConverter("openai/whisper-tiny", copy_files=files).convert(str(folder))
    except OSError:
        pytest.skip("needs openai/whisper-tiny from the hub")
    return folder


def assert_right_speakers(conversation):
    """The four turns have their telling words, and two speakers take turns."""
    said = {w.text.strip(".,?!").lower(): w.speaker for w in conversation.words}
    first, second = said["shop"], said["lamp"]
    assert [{said[word] for word in turn} for turn in KEYS] == [{first}, {second}] * 2
    assert first != second and {word.speaker for word in conversation.words} == {first, second}
    assert all(0 < w.start <= w.end < len(SOUND) / 16_000 for w in conversation.words)


@pytest.mark.parametrize(
    ("mix", "speaker"),
    [
        ([[1, 0], [0, 1]], "Channel 1"),
        ([[1, 0.05], [0.25, 0.3]], "Channel 1"),  # bleed, and one voice much softer
        ([[0.5, 0.4], [0.5, 0.4]], "Speaker 1"),
        ([[0.5, 0], [0.5, 0]], "Speaker 1"),
        ([[0.5, -0.5], [0.5, -0.5]], "Speaker 1"),
    ],
)
def test_speakers_come_from_channels_that_differ_or_else_from_voices(cli, whisper, mix, speaker):
    heard = dialact.read(write_sound(SOUND @ mix, Path("a.wav")), recogniser=whisper)
    assert_right_speakers(heard)
    assert heard[0].speaker == speaker


def test_a_long_recording_is_heard_in_blocks(cli, whisper, monkeypatch):
    monkeypatch.setattr(sounds, "_BLOCK", 400)
    monkeypatch.setattr(sounds, "_SLACK", 150)
    assert_right_speakers(dialact.read(LAMP, recogniser=whisper))
    mono = write_sound(SOUND.mean(axis=1, keepdims=True), Path("a.wav"))
    assert_right_speakers(dialact.read(mono, recogniser=whisper, voices=2))
    assert torch.get_num_threads() == 1  # as OMP_NUM_THREADS asks


def test_a_file_for_each_speaker(cli, whisper):
    for side, who in enumerate(("agent", "caller")):
        write_sound(SOUND[:, side : side + 1], Path(f"call1_{who}.wav"))
    flags = "--pair", "--recogniser", whisper, "--format", "jsonl"
    records = cli("tag", "call1_agent.wav", "call1_caller.wav", *flags).records
    turns = [
        (who, " ".join(r["text"] for r in own))
        for who, own in groupby(records, lambda r: r["speaker"])
    ]
    assert [who for who, _ in turns[:2]] == ["agent", "caller"]
    assert "lamp" in turns[1][1] and "come" in turns[1][1]  # whole, around the agent's "Okay"


def test_a_transcript_is_kept_privately_corrected_and_deleted(cli, whisper, monkeypatch):
    os.mkdir("calls")  # noqa: PTH102
    shutil.copy(LAMP, "calls/a.opus")
    assert "1 tagged" in cli("tag", "calls", "-o", "out", "--recogniser", whisper).err
    assert "1 already done" in cli("tag", "calls", "-o", "out", "--recogniser", whisper).err
    monkeypatch.setattr(hearing, "hear", None)
    kept = Path(cli("transcripts", "calls/a.opus").out.splitlines()[1].split()[0])
    assert not any(path.stat().st_mode & 0o077 for path in (kept, kept.parent))
    kept.write_text(kept.read_text().replace("lamp", "table"))
    assert "ordered a table" in cli("find", "calls/a.opus", "--text", "ordered").out
    assert "1 tagged" in cli("tag", "calls", "-o", "out", "--recogniser", whisper).err
    assert "table" in Path("out/a.jsonl").read_text()
    cli("tag", "out/a.jsonl", "--format=jsonl", "-o", "calls/a.opus").assert_refused("--overwrite")
    assert "table" in cli("find", "calls/a.opus", "--voices", 3).out
    assert cli("review", "calls", "--export", "reviewed").err == ""
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("DIALACT_CACHE", "empty")
        assert cli("review", "calls", "--export", "again").err == ""
        assert "table" in Path("again/a.jsonl").read_text() and "table" in cli("find", "calls").out
    shutil.copy(write_sound(SOUND, Path("b.wav")), "calls/a.opus")
    cli("transcripts", "calls/a.opus", "--delete").assert_refused("no transcript")
    kept.with_suffix(".json").write_text("")
    assert "table" in cli("find", shutil.copy(LAMP, "calls/a.opus")).out
    Path("calls/a.opus").unlink()
    assert "Deleted 1" in cli("transcripts", "calls/a.opus", "--delete").err
    assert not kept.parent.exists()


def test_what_cannot_be_heard_gets_one_message(cli, whisper, monkeypatch):
    write_sound(SOUND * 0, Path("silent.wav"))
    write_sound(np.random.default_rng(0).normal(0, 0.02, (80_000, 1)), Path("noise.wav"))
    Path("text.mp3").write_text("#EXTM3U\n#EXTINF:1,\nnoise.wav\n")
    with av.open("mute.mp4", "w") as video:
        track = video.add_stream("mpeg4", 10, width=16, height=16)
        video.mux([*track.encode(av.VideoFrame(16, 16, "yuv420p")), *track.encode(None)])
    Path("cut.wav").write_bytes(Path("noise.wav").read_bytes()[:90_000])
    causes = {
        "cut.wav": "cut short",
        "silent.wav": "is silent",
        "noise.wav": "no speech",
        "text.mp3": "not a whole recording",
        "mute.mp4": "no sound track",
        "gone.wav": "no such file",
    }
    for name, cause in causes.items():
        cli("tag", name, "--recogniser", whisper).assert_refused(name, cause)
    cli("tag", LAMP, "--recogniser", "nowhere").assert_refused("not a folder")
    monkeypatch.setitem(extras._MODULES, "audio", ("absent_library",))
    cli("tag", LAMP).assert_refused('".[audio]"')


def test_a_folder_leaves_out_a_recording_that_has_its_transcript(cli, example):
    Path("calls").mkdir()
    shutil.copy(example, "calls/call.csv")
    Path("calls/call.wav").write_text("never opened")
    result = cli("summary", "calls")
    assert result.status == 0 and "share their name" in result.err and "call.wav" not in result.out


def test_the_service_hears_an_upload_and_keeps_nothing(tmp_path, whisper):
    with service(tmp_path, "--recogniser", whisper) as client:
        answer = client.post("/v1/tag/file", files={"file": ("blob", LAMP.read_bytes())})
    assert any("lamp" in segment["text"] for segment in answer.json()["segments"])
    assert not Path(os.environ["DIALACT_CACHE"]).exists()


def assert_plays(page, start, end):
    audio = page.locator("audio")
    until(lambda: audio.count() and audio.evaluate("a => a.paused && a.played.length"), 20)
    played = audio.evaluate("({ played }) => [played.start(0), played.end(0)]")
    assert played == pytest.approx([start, end], abs=0.6)


def test_the_report_plays_a_segment_and_works_without_the_recording(cli, whisper, page):
    shutil.copy(LAMP, "a b#.opus")
    assert cli("report", "a b#.opus", "--recogniser", whisper, "-o", "out/a.html").status == 0
    [segment] = [
        r for r in cli("tag", "a b#.opus", "--format=jsonl").records if "where" in r["text"]
    ]
    page.goto(Path("out/a.html").resolve().as_uri())
    page.locator("#segments li .said", has_text="where").click()
    assert_plays(page, segment["start"], segment["end"])
    Path("a b#.opus").unlink()
    page.reload()
    page.locator("#segments li .said", has_text="where").click()
    expect(page.locator("#listening")).to_contain_text("not here")
    page.set_input_files("#listening input", LAMP)
    page.locator("#segments li .said", has_text="where").click()
    assert_plays(page, segment["start"], segment["end"])


def test_the_review_page_plays_a_segment(cli, whisper, page):
    Path("calls").mkdir()
    shutil.copy(LAMP, "calls/a.opus")
    [segment] = [s for s in dialact.read("calls/a.opus", recogniser=whisper) if "where" in s.text]
    with review("calls", "--coder", "Ann") as process:
        page.goto(process.url)
        page.click("#queue-confidence")
        page.locator("#desk-rows li .text", has_text="where").click()
        assert_plays(page, segment.start, segment.end)
        source = page.evaluate("document.querySelector('audio').src")
        assert httpx.get(source.replace("token=", "x="), trust_env=False).status_code == 401
