"""Choosing a bundled model by its name or its tag set, and what each says of its terms."""

import json
import random
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import dialact
from dialact import Conversation, DialactError, Segment, Word
from dialact.bundle.bundled import BUNDLED, bundled_folder
from dialact.bundle.card import card
from dialact.bundle.manifest import CARD, open_model
from dialact.core.tagsets import GROUPS, TAGSETS, get_tagset
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.serving.app import create_app
from dialact.serving.guard import Limits
from dialact.text.conditions import lower, whole_turns

JSONL = "--format", "jsonl"
GENERAL = get_tagset("general").names


@pytest.fixture(scope="module")
def wanted(example):
    return list(dialact.load("general").tag(dialact.read(example)).records())


def test_every_act_of_every_tag_set_has_a_group():
    assert {tag.group for name in TAGSETS for tag in get_tagset(name).tags} == set(GROUPS)


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_is_small_has_its_tag_sets_and_a_card_from_its_manifest(name):
    folder = bundled_folder(name)
    manifest, _ = open_model(folder)
    assert sum(file.stat().st_size for file in folder.iterdir()) <= (
        45e6 if name == "multilingual" else 30e6
    )
    assert {own: (head.names, head.groups) for own, head in manifest.heads.items()} == {
        own: (get_tagset(own).names, get_tagset(own).groups) for own in BUNDLED[name]
    }
    assert manifest.benchmarks and (folder / CARD).read_text("utf-8") == card(manifest)


@pytest.mark.parametrize("free", ["general", "multilingual"])
def test_two_models_are_free_for_any_use_and_swda_is_not(cli, free):
    general, swda = (open_model(bundled_folder(name))[0].sources for name in (free, "swda"))
    assert all(source.commercial_use and source.licence != "not stated" for source in general)
    assert {source.role for source in general} == {"data", "encoder", "teacher"}
    assert not all(source.commercial_use for source in swda)
    shown = cli("tagsets").out
    assert ["general", "22", "general"] in [line.split()[:3] for line in shown.splitlines()]
    assert "general: free for any use" in shown and "swda: non-commercial use only" in shown


@pytest.mark.parametrize("flags", [["--model", "general"], ["--tagset", "general"], []])
def test_every_way_of_tagging_reaches_general(cli, example, wanted, flags):
    assert cli("tag", example, *flags, *JSONL).records == wanted
    live = cli("tag", example, "--stream", *flags, *JSONL).records
    assert {record["act"] for record in live} <= GENERAL.keys()
    assert ",wh_question," in cli("summary", example, *flags).out
    Path("calls").mkdir()
    shutil.copy(example, "calls")
    assert not cli("tag", "calls", "-o", "acts", "--threads", 1, *flags, *JSONL).status
    assert list(map(json.loads, Path("acts/call.jsonl").read_text().splitlines())) == wanted


@pytest.mark.parametrize(("model", "settings"), [(None, {"tagset": "general"}), ("general", {})])
def test_the_service_reaches_general(model, settings):
    client = TestClient(create_app(model, 1, Limits(None, 10**6, 2, 2)))
    turns = [{"speaker": "A", "text": "Where do you live?"}]
    [found] = client.post("/v1/tag", json={"turns": turns, **settings}).json()["segments"]
    assert (found["act"], found["act_group"]) == ("wh_question", "question")
    listed = [tagset["name"] for tagset in client.get("/v1/tagsets").json()["tagsets"]]
    assert listed == ["general", *BUNDLED["swda"] * (model is None)]


def test_a_tag_set_chooses_swda_only_if_no_model_was_named(cli, example, wanted, monkeypatch):
    call = dialact.read(example)
    assert list(dialact.load().tag(call).records()) == wanted
    mrda = list(dialact.load("swda").tag(call, tagset="mrda").records())
    assert list(dialact.load().tag(call, tagset="mrda").records()) == mrda
    assert cli("tag", example, "--tagset", "mrda", *JSONL).records == mrda
    cli("tag", example, "--tagset", "mrda", "--model", "general").assert_refused("--model swda")
    monkeypatch.setenv("DIALACT_MODEL", "general")
    cli("tag", example, "--tagset", "mrda").assert_refused("--model swda")
    with pytest.raises(DialactError, match="The bundled model swda has it"):
        dialact.load().tag(call, tagset="mrda")


def test_a_model_folder_wins_over_a_name_but_a_corpus_folder_does_not(cli, tiny_model):
    Path("general").mkdir()
    assert dialact.load("general").tagsets == ("general",)
    shutil.copytree(tiny_model, "general", dirs_exist_ok=True)
    assert dialact.load("general").tagsets == ("custom",)


def test_an_unknown_model_is_refused_with_the_names(cli, example, monkeypatch):
    cli("tag", example, "--model", "genral").assert_refused("genral", "general, swda, multilingual")
    monkeypatch.setenv("DIALACT_MODEL", "gone")
    cli("tag", example).assert_refused("DIALACT_MODEL: gone")


def test_general_labels_what_people_want_to_count():
    turns = [
        ("A", "My card was charged twice. Can you refund one of them?", "statement request"),
        ("B", "Sorry about that. When did you pay?", "apology wh_question"),
        ("A", "On Monday.", "statement"),
        (
            "B",
            "I'll send the refund today.",
            "commitment",
        ),
        ("A", "thx", "thanks"),
    ]
    found = dialact.load("general").tag(dialact.Conversation.from_turns(t[:2] for t in turns))
    assert [s.act for s in found] == [act for *_, acts in turns for act in acts.split()]
    assert [s.act_group for s in found][:4] == ["statement", "action", "social", "question"]


def test_a_model_adapted_from_general_is_free_too(cli, example):
    rows = ["A,Is it far?,ask", "B,It is near.,tell", "A,Where is it?,ask", "B,By the sea.,tell"]
    Path("mine.csv").write_text("\n".join(["speaker,text,act", *rows * 3]))
    frozen = "--set", "freeze=all", "--epochs", 1
    result = cli("train", "mine.csv", "--base", "general", *frozen, "-o", "mine")
    assert result.status == 0 and "non-commercial" not in result.err
    inherited = open_model(bundled_folder("general"))[0].sources
    assert open_model(Path("mine"))[0].sources[1:] == inherited


def test_the_accuracy_of_general(shared):

    references = [c for p in (shared / "general/val").iterdir() for c in dialact.read_all(p)]
    found = dialact.load("general").pipe(map(whole_turns, references))
    result = evaluate(references, found, Protocol(resamples=0))
    assert result["der"] <= 23 and result["ece"] <= 0.05


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_model_cuts_more_where_timed_words_have_long_pauses(name, example):
    said = [Word(w.text, "A") for w in lower(dialact.read(example)).words] * 3
    random.Random(0).shuffle(said)  # so that the words alone leave the cuts in doubt

    def segments(pause):
        timed = (Word(w.text, "A", i * pause, i * pause + 0.3) for i, w in enumerate(said))
        return len(dialact.load(name).tag(Conversation("call", (Segment(tuple(timed)),))))

    assert segments(3.0) > segments(0.3)
