"""The language chooses the model, and one that it does not know is refused, everywhere."""

from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import dialact
from dialact import Conversation, DialactError
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import read_manifest
from dialact.corpora.multilingual.parts import LANGUAGES
from dialact.serving.app import create_app
from dialact.serving.guard import Limits
from dialact.text.language import detect

GERMAN = [("A", "Wie geht es dir heute?"), ("B", "Gut, danke. Ich schicke dir das morgen.")]
POLISH = [
    ("A", "Dzień dobry, jak się dzisiaj czujesz?"),
    ("B", "Dziękuję, wyślę ci to jutro rano."),
]
ENGLISH = [("A", "How are you?"), ("B", "Fine.")]
JSONL = "--format", "jsonl"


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
        ("Как дела? Хорошо. Пока!", "ru"),
        ("안녕하세요? 네.", "ko"),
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
    assert cli(*arguments).status == 0
    cli(*arguments, "--model", "general").assert_refused(" in German", "only English")
    saved(POLISH)
    cli(*arguments).assert_refused(" in Polish", "multilingual knows only", "--language any")
    assert cli(*arguments, "--language", "any").status == 0


@pytest.mark.parametrize(
    ("question", "promise"),
    [
        ("Wann kommt das Paket?", "Ich schicke es Ihnen morgen."),
        ("¿Cuándo llega el paquete?", "Se lo enviaré mañana."),
        ("Quand est-ce que le colis arrive ?", "Je vous l'enverrai demain."),
        ("Когда придёт посылка?", "Я отправлю её вам завтра."),
        ("包裹什么时候到？", "我明天给您寄过去。"),
    ],
)
def test_other_languages_are_cut_and_labelled(question, promise):
    turn = question + " " * (" " in question) + promise
    found = dialact.load().tag(Conversation.from_turns([("A", turn)]))
    assert [(s.text, s.act) for s in found] == [(question, "wh_question"), (promise, "commitment")]
    assert found.model == "multilingual"


@pytest.mark.parametrize("flags", [[], ["--stream"]])
def test_each_conversation_of_a_file_gets_its_own_model(cli, flags):
    talks = {"en": ENGLISH, "de": GERMAN, "short": [("A", "uh huh ciao")]}
    rows = [f'{id},{speaker},"{text}"' for id, turns in talks.items() for speaker, text in turns]
    Path("all.csv").write_text("\n".join(["conversation,speaker,text", *rows]))
    records = [r for r in cli("tag", "all.csv", *flags, *JSONL).records if r.get("final", True)]
    models = {(r["conversation"], r["tagged_with"]) for r in records}
    assert models == {("en", "general"), ("de", "multilingual"), ("short", "general")}
    assert " ".join(r["text"] for r in records) == " ".join(t for o in talks.values() for _, t in o)


def test_a_folder_and_its_review_say_which_model_was_used(cli):
    saved(GERMAN, "in/de.txt"), saved(ENGLISH, "in/en.txt")
    assert not cli("tag", "in", "-o", "out", *JSONL, "--threads", 1).status
    assert not cli("review", "in", "--export", "reviewed", *JSONL).status
    for folder in ("out", "reviewed"):
        models = [dialact.read(f"{folder}/{name}.jsonl").model for name in ("de", "en")]
        assert models == ["multilingual", "general"]


def test_a_stated_language_overrules_the_text(cli):
    for turns, code, model in (GERMAN, "en-GB", "general"), (ENGLISH, "de", "multilingual"):
        assert (
            cli("tag", saved(turns), "--language", code, *JSONL).records[0]["tagged_with"] == model
        )
    english = saved(ENGLISH)
    cli("tag", english, "--language", "sv").assert_refused("is in Swedish")
    cli("tag", english, "--language", "eng").assert_refused("no code such as en")


def test_one_foreign_file_does_not_hold_up_a_folder(cli):
    saved(POLISH, "in/pl.txt"), saved(ENGLISH, "in/en.txt")
    result = cli("tag", "in", "-o", "out", "--format", "jsonl", "--threads", 1)
    assert result.status == 1 and "Polish" in result.err
    assert [path.name for path in Path("out").glob("??.*jsonl")] == ["en.jsonl"]
    result = cli("review", "in", "--export", "reviewed")
    assert "left out in/pl.txt" in result.err and "Polish" in result.err


def test_python_refuses_unless_the_model_lists_no_language(tagger, tiny_model):
    talk = Conversation.from_turns(POLISH)
    with pytest.raises(DialactError, match="Polish"):
        tagger.tag(talk)
    (stream := tagger.stream()).add(*POLISH[0])
    with pytest.raises(DialactError, match="Polish"):
        stream.add(*POLISH[1])
    assert dialact.summarise(talk, model="general", language="any")
    assert tagger.tag(Conversation.from_turns(POLISH, language="any")).words == talk.words
    assert dialact.load(tiny_model).tag(talk).words == talk.words


def test_a_stream_may_open_with_foreign_names(tagger):
    stream = tagger.stream()
    stream.add("A", "Jan van der Berg, Pieter de Vries, Anneke van Dijk, Joost van den Broek")
    stream.add("B", "Hello everyone, thanks for coming to the meeting today.")
    assert stream.conversation(stream.close()).model == "general"


def test_the_service_goes_by_the_language():
    client = TestClient(
        create_app(None, 1, Limits(None, 10_000, 1, 1)), base_url="http://127.0.0.1"
    )
    turns = [{"speaker": speaker, "text": text} for speaker, text in POLISH]
    talks = [{"conversation": "c", "turns": turns}]
    for route, body in ("tag", {"turns": turns}), ("find", {"conversations": talks, "text": "a"}):
        assert "Polish" in client.post(f"/v1/{route}", json=body).json()["detail"]
        assert client.post(f"/v1/{route}", json=body | {"language": "any"}).status_code == 200
    turns = [{"speaker": speaker, "text": text} for speaker, text in GERMAN]
    assert "multilingual" in client.post("/v1/tag", json={"turns": turns}).text


def test_the_multilingual_model_takes_only_the_languages_that_it_learned():
    assert set(read_manifest(bundled_folder("multilingual")).languages) == {"en", *LANGUAGES}
    ukrainian = [("A", "Який у вас номер замовлення? Я зараз перевірю його в нашій системі.")]
    with pytest.raises(DialactError, match="knows only"):
        dialact.load().tag(Conversation.from_turns(ukrainian))
