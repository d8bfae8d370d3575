"""A model refuses a language that it was not trained on, through every interface."""

from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import dialact
from dialact import Conversation, DialactError
from dialact.serving.app import create_app
from dialact.serving.guard import Limits
from dialact.text.language import detect

GERMAN = [("A", "Wie geht es dir heute?"), ("B", "Gut, danke. Ich schicke dir das morgen.")]


def saved(turns, name="a.txt"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{speaker}: {text}\n" for speaker, text in turns))
    return name


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Lo siento mucho", "es"),
        ("Bonjour, vous allez bien ? Oui, merci.", "fr"),
        (
            "ja dat is goed we zien wel wat het was of niet dan, maar ik heb er geen zin meer in",
            "nl",
        ),
        ("Привет, как дела? Хорошо.", "ru"),
        ("请问有什么可以帮您", "zh"),
        ("そうですね、meetingは明日です。", "ja"),
    ],
)
def test_other_languages_are_told(text, language):
    assert detect([text]) == language


@pytest.mark.parametrize(
    "text",
    [
        "uh huh mm hmm",
        "ciao",
        "Is 田中太郎 here? Yes.",
        "My name is 王小明 Hi 王小明",
        "hi lol ya k brb",
        "Thanks, สมชาย ใจดี You're welcome",
        "coq au vin, creme brulee, foie gras, pain au chocolat, cafe au lait please sure",
        "those kind of things um",
        "paris dakar rally",
        "sudo apt install libfoo-dev",
        "ibuprofen paracetamol codeine",
        "We ate at La Belle Vie in Los Angeles. Merci, c'est la vie, as they say to you.",
        "call 王小明 before lunch please",
    ],
)
def test_short_or_odd_english_is_never_foreign(text):
    assert detect([text]) in ("en", None)


@pytest.mark.parametrize("command", ["tag", "tag --stream", "summary", "find --act yes"])
def test_commands_refuse_and_name_the_flag_that_goes_on(cli, command):
    arguments = *command.split(), saved(GERMAN)
    cli(*arguments).assert_refused(" in German", "only English", "--language any")
    assert cli(*arguments, "--language", "any").status == 0


def test_a_stated_language_overrules_the_text(cli):
    assert cli("tag", saved(GERMAN), "--language", "en-GB").status == 0
    english = saved([("A", "How are you?"), ("B", "Fine.")])
    cli("tag", english, "--language", "sv").assert_refused("is in Swedish")
    cli("tag", english, "--language", "eng").assert_refused("no code such as en")


def test_one_foreign_file_does_not_hold_up_a_folder(cli):
    saved(GERMAN, "in/de.txt"), saved([("A", "How are you?"), ("B", "Fine.")], "in/en.txt")
    result = cli("tag", "in", "-o", "out", "--format", "jsonl", "--threads", 1)
    assert result.status == 1 and "German" in result.err
    assert [path.name for path in Path("out").glob("??.*jsonl")] == ["en.jsonl"]
    result = cli("review", "in", "--export", "reviewed")
    assert "left out in/de.txt" in result.err and "German" in result.err


def test_python_refuses_unless_the_model_lists_no_language(tagger, tiny_model):
    talk = Conversation.from_turns(GERMAN)
    with pytest.raises(DialactError, match="German"):
        tagger.tag(talk)
    (stream := tagger.stream()).add(*GERMAN[0])
    with pytest.raises(DialactError, match="German"):
        stream.add(*GERMAN[1])
    assert dialact.summarise(talk, model="general", language="any")
    assert tagger.tag(Conversation.from_turns(GERMAN, language="any")).words == talk.words
    assert dialact.load(tiny_model).tag(talk).words == talk.words


def test_a_stream_may_open_with_foreign_names(tagger):
    stream = tagger.stream()
    stream.add("A", "Jan van der Berg, Pieter de Vries, Anneke van Dijk, Joost van den Broek")
    stream.add("B", "Hello everyone, thanks for coming to the meeting today.")
    assert stream.close()


def test_the_service_refuses():
    client = TestClient(
        create_app(None, 1, Limits(None, 10_000, 1, 1)), base_url="http://127.0.0.1"
    )
    turns = [{"speaker": speaker, "text": text} for speaker, text in GERMAN]
    talks = [{"conversation": "c", "turns": turns}]
    for route, body in ("tag", {"turns": turns}), ("find", {"conversations": talks, "text": "a"}):
        assert "German" in client.post(f"/v1/{route}", json=body).json()["detail"]
        assert client.post(f"/v1/{route}", json=body | {"language": "any"}).status_code == 200
