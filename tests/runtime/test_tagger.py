"""The Python interface, on the bundled model."""

import itertools
import random

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import turns

import dialact
from dialact import Conversation, DialactError
from dialact.bundle.bundled import BUNDLED, bundled_folder
from dialact.bundle.manifest import GRAPH, open_model
from dialact.core.tagsets import TAGSETS, get_tagset
from dialact.corpora.catalogue import CORPORA
from dialact.corpora.files import CorpusFiles
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.text.conditions import lower, whole_turns


def chatter(seed, length):
    chance = random.Random(seed)
    examples = [tag.example for tag in get_tagset("swda").tags]
    rows = [(chance.choice("AB"), chance.choice(examples)) for _ in range(length)]
    return Conversation.from_turns(rows, id=str(seed))


def test_the_example_is_tagged_sensibly(tagger, example):
    acts = {segment.text: segment.act_name for segment in tagger.tag(dialact.read(example))}
    assert acts["Do you have the order number?"] == "Yes-no question"
    assert acts["Yes."] == "Yes"
    assert acts["What can I do for you today?"] == "Offer"
    assert acts["It left the warehouse this morning."] == "Statement"
    assert acts["Bye-bye."] == "Goodbye"


@pytest.mark.parametrize(
    ("tagset", "act"),
    [
        ("swda", "qy"),
        ("mrda", "Q"),
        ("mrda-general", "qy"),
        ("mrda-full", "qy"),
        ("maptask", "query_yn"),
        ("ami", "el.inf"),
    ],
)
def test_every_head_finds_a_question_with_or_without_punctuation(tagger, tagset, act):
    rows = [("A", "Okay. Do you have a windmill?"), ("B", "No, I don't."), ("A", "Right.")]
    conversation = Conversation.from_turns(rows)
    for version in (conversation, lower(conversation)):
        tagged = tagger.tag(version, tagset=tagset)
        assert [s.act for s in tagged if "windmill" in s.text] == [act]


@settings(max_examples=60)
@given(turns, st.sampled_from(list(TAGSETS)), st.booleans())
def test_tagging_keeps_every_word(tagger, rows, tagset, keep_segments):
    conversation = Conversation.from_turns(rows, language="any")
    tagged = tagger.tag(conversation, tagset=tagset, keep_segments=keep_segments)
    assert tagged.words == conversation.words
    if keep_segments:
        assert [(s.speaker, s.text) for s in tagged] == rows
    latest = {}
    for segment in tagged:
        assert {word.speaker for word in segment.words} == {segment.speaker}
        assert segment.act_name == get_tagset(tagset).names[segment.act]
        assert 0 < segment.confidence <= 1
        assert not segment.resumed or latest[segment.speaker] == segment.act
        latest[segment.speaker] = segment.act


def test_a_result_depends_on_neither_its_neighbours_nor_the_threads(tagger):
    conversations = [chatter(seed, length) for seed, length in enumerate((3, 150, 1, 40, 3))]
    alone = [dialact.load(threads=1).tag(conversation) for conversation in conversations]
    assert list(dialact.load(threads=3).pipe(conversations)) == alone
    assert list(tagger.pipe(conversations[::-1])) == alone[::-1]


def test_pipe_streams(tagger):
    endless = (chatter(seed, 2) for seed in itertools.count())
    assert [c.id for c in itertools.islice(tagger.pipe(endless), 3)] == ["0", "1", "2"]


def test_turns_from_mappings_and_mistakes(tagger):
    assert len(tagger.tag(Conversation.from_turns([{"speaker": "A", "text": " "}]))) == 0
    with pytest.raises(DialactError, match="turn 2"):
        Conversation.from_turns([("A", "hi"), "hi"])
    with pytest.raises(TypeError, match="from_turns"):
        tagger.tag("hi")


def test_int8_products_cannot_overflow_without_vnni():
    graph = onnx.load(bundled_folder("swda") / GRAPH).graph
    used = {node.input[1] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"}
    weights = [onnx.numpy_helper.to_array(t) for t in graph.initializer if t.name in used]
    assert weights and all(weight.dtype == np.int8 for weight in weights)
    assert 2 * 255 * max(int(np.abs(weight).max()) for weight in weights) < 2**15


@pytest.mark.parametrize(
    ("name", "archive", "condition", "dser", "der"),
    [
        ("swda", "swda.zip", None, 12.5, 36.5),
        ("swda", "swda.zip", lower, 20, 43),
        ("mrda", "MRDA-Corpus.zip", None, 15.5, 24),
        ("mrda", "MRDA-Corpus.zip", lower, 35.5, 48),
    ],
)
def test_accuracy_on_whole_turns(tagger, shared, name, archive, condition, dser, der):
    references = list(CORPORA[name].read(CorpusFiles(shared / "corpora" / archive), "test", name))
    references = list(map(condition, references)) if condition else references
    predictions = tagger.pipe(map(whole_turns, references), tagset=name)
    result = evaluate(references, predictions, Protocol(paper_decoder=True, resamples=0))
    assert result["dser"] <= dser and result["der"] <= der
    assert result["predicted_segments"] <= 1.05 * result["reference_segments"]


def test_the_cards_benchmarks_are_of_these_weights():
    manifest, _ = open_model(bundled_folder("swda"))
    [header, *rows] = manifest.benchmarks[0].rows
    printed = {(row[0], row[1]): float(row[header.index("DSER")].split()[0]) for row in rows}
    measured = {(row["tagset"], row["text"]): row["dser"] for row in manifest.scores}
    both = printed.keys() & measured.keys()
    assert {tagset for tagset, _ in both} == set(BUNDLED["swda"])
    assert all(printed[key] == pytest.approx(measured[key], abs=0.01) for key in both)
