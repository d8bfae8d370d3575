"""The traps of JSON."""

import json
import zipfile
from pathlib import Path

import pytest
from samples import pairs, spelled, times

import dialact
from dialact import DialactError
from dialact.formats.transcript import open_transcript


def test_whisper_pieces_untimed_words_and_corrections(read):
    pieces = [
        {"word": " wake", "start": 0, "end": 1, "speaker": "A"},
        {"word": "-up", "start": 1, "end": 2, "speaker": "A"},
        {"word": " 12"},
        {"word": " now", "start": 3, "end": 4, "speaker": "B"},
    ]
    segments = [
        {"text": " Wake-up 12 now.", "start": 0, "end": 4, "words": pieces},
        {"text": "Fixed", "start": 5, "end": 6, "speaker": "B", "words": [{"word": "wrong"}]},
        {"text": "Who?", "start": 7, "end": 8, "words": None},
    ]
    found = read("a.json", json.dumps({"segments": segments}))
    assert pairs(found) == [("A", "Wake-up 12"), ("B", "now."), ("B", "Fixed"), ("Unknown", "Who?")]
    assert times(found)[:4] == [("Wake-up", 0, 2), ("12", 2, 3), ("now.", 3, 4), ("Fixed", 5, 6)]


def test_whispers_separate_list_of_words(read):
    words = [{"word": "Hi", "start": 0, "end": 1}, {"word": "there", "start": 2, "end": 3}]
    segments = [{"text": "Hi.", "start": 0, "end": 1.5}, {"text": "There.", "start": 2, "end": 4}]
    for given in (segments, None):
        found = read(
            "a.json", json.dumps({"text": "Hi. There.", "words": words, "segments": given})
        )
        assert times(found) == [("Hi.", 0, 1), ("There.", 2, 3)]


def test_a_failed_or_unknown_recogniser(read):
    with pytest.raises(DialactError, match="failed: no audio"):
        read("a.json", '{"audio_url": "x", "error": "no audio"}')
    with pytest.raises(DialactError, match="no transcript that dialact knows"):
        read("a.json", '{"name": "a package"}')


def test_a_new_chat_message_starts_a_new_segment(read, tagger):
    parts = [{"type": "text", "text": "the shop"}, {"type": "image_url"}]
    messages = [{"role": "user", "content": "i went to"}, {"role": "user", "content": parts}]
    found = read("a.jsonl", "\n".join(map(json.dumps, messages)))
    assert [s.text for s in tagger.tag(found)] == ["i went to", "the shop"]
    assert len(tagger.tag(dialact.Conversation.from_turns(pairs(found)))) == 1


def segment(text, start, **more):
    return {"start": start, "end": start + 1, "text": text, **more}


@pytest.mark.parametrize(
    "spell",
    [json.dumps, lambda s: json.dumps({"segments": s}), lambda s: "\n".join(map(json.dumps, s))],
)
@pytest.mark.parametrize("key", ["speaker", "speaker_id"])
def test_segments_of_which_some_have_no_speaker(read, spell, key):
    named = segment("y", 1, words=[{"word": "y", "start": 1, "end": 2}], **{key: "S0"})
    bare = segment("x", 0, words=[{"word": "x", "start": 0, "end": 1}])
    assert spelled(read("a.json", spell([bare, named]))) == "Unknown/x|S0/y"
    assert spelled(read("a.json", spell([named, bare]))) == "S0/y|Unknown/x"


def test_aws_with_channels_and_speakers(read):
    def item(text, start, who):
        times = {"start_time": str(start), "end_time": str(start + 1), "speaker_label": who}
        return {"type": "pronunciation", "alternatives": [{"content": text}], **times}

    channels = [
        {"channel_label": "ch_0", "items": [item("x", 0, "spk_0"), item("z", 4, "spk_1")]},
        {"channel_label": "ch_1", "items": [item("y", 2, "spk_0")]},
    ]
    flat = [own | {"channel_label": c["channel_label"]} for c in channels for own in c["items"]]
    for results in ({"transcripts": [], "channel_labels": {"channels": channels}}, {"items": flat}):
        found = read("a.json", json.dumps({"results": results}))
        assert spelled(found) == "ch_0 spk_0/x|ch_1/y|ch_0 spk_1/z"


@pytest.mark.parametrize(("end", "wanted"), [(1500, 1.5), (2, 2)])
def test_utterances_alone_may_be_in_milliseconds(read, end, wanted):
    turn = {"speaker": "A", "text": "x y", "start": 0, "end": end}
    assert read("a.json", json.dumps({"utterances": [turn]}))[0].end == wanted


def test_tools_are_set_aside(tmp_path):
    messages = [
        {"role": "user", "content": "x", "id": 7},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c"}]},
        {"role": "tool", "name": "weather", "content": '{"sky": "clear"}'},
        {"role": "assistant", "content": "y"},
    ]
    (tmp_path / "a.json").write_text(json.dumps([{"arm": "b", "messages": messages}]))
    transcript = open_transcript(tmp_path / "a.json")
    [found] = transcript
    assert spelled(found) == "user/x|assistant/y" and found[0].extra == {"arm": "b", "id": 7}
    assert [aside.text for aside in transcript.originals[0].aside] == [
        '[{"id": "c"}]',
        '{"sky": "clear"}',
    ]


def test_slack_s_mentions_links_notices_and_order(read):
    messages = [
        {"user": "U1", "ts": "3.0", "text": "<@U2> see <https://a.org|this> &amp; <!here>"},
        {"user": "U2", "ts": "2.0", "text": "x", "user_profile": {"real_name": "Bo"}},
        {"user": "U2", "ts": "1.0", "text": "<@U2> has joined", "subtype": "channel_join"},
    ]
    found = read("a.json", json.dumps({"ok": True, "messages": messages}))
    assert spelled(found) == "Bo/x|U1/@Bo see this & @here" and found[0].extra["ts"] == "2.0"


def test_a_whole_telegram_export(tmp_path):
    said = {"type": "message", "from": None, "from_id": "user9", "text": "x"}
    joined = {"type": "service", "actor": "Ann", "action": "join", "text": ""}
    chats = [{"name": "Trip", "id": id, "messages": [joined, said]} for id in (1, 2)]
    (tmp_path / "a.json").write_text(json.dumps({"chats": {"list": chats}}))
    found = [(c.id, spelled(c)) for c in dialact.read_all(tmp_path / "a.json")]
    assert found == [("Trip (1)", "user9/x"), ("Trip (2)", "user9/x")]


def test_a_last_interim_result_and_an_open_chunk_keep_their_words(read):
    interim = {"is_final": False, "channel": {"alternatives": [{"transcript": "x y"}]}}
    assert spelled(read("a.jsonl", f'{{"type": "Metadata"}}\n{json.dumps(interim)}')) == "/x y"
    chunks = {"chunks": [{"text": " x y", "timestamp": [1.0, None]}]}
    assert times(read("a.json", json.dumps(chunks))) == [("x", 1, None), ("y", None, None)]


DEALS = [
    {
        "dialogue_id": id,
        "logs": [{"id": "a", "text": "x y", "n": 1}, {"id": "b", "text": "z", "n": 2}],
    }
    for id in (4, 5)
]


@pytest.mark.parametrize(
    "columns",
    [
        {"text": "logs.text", "speaker": "logs.id", "conversation": "dialogue_id"},
        {"text": "$[*].logs[].text", "speaker": "logs[].id"},
        {"text": "Text", "speaker": "id"},
        {"speaker": "id"},
    ],
)
def test_paths_into_any_json(tmp_path, columns):
    (tmp_path / "a.json").write_text(json.dumps(DEALS))
    found = list(dialact.read_all(tmp_path / "a.json", columns=columns))
    assert [(c.id, spelled(c)) for c in found] == [("4", "a/x y|b/z"), ("5", "a/x y|b/z")]
    assert found[0].rows_bind and found[0][1].extra == {"n": 2}


@pytest.mark.parametrize(
    ("value", "columns", "id"),
    [
        (
            {"k": {"log": [{"by": {"n": "a"}, "t": "x"}]}},
            {"text": "*.log.t", "speaker": "by.n"},
            "k",
        ),
        ({"e": [{"k": 1, "who": "a", "t": "x"}, {"k": 2, "t": "y"}]}, {"text": "e[k=1,3].t"}, "a"),
        ({"said": ["x"], "by": ["a"]}, {"text": "said", "speaker": "by"}, "a"),
    ],
)
def test_paths_through_keys_choices_and_parallel_lists(read, value, columns, id):
    found = read("a.json", json.dumps(value), columns=columns)
    assert (found.id, spelled(found)) == (id, "a/x")


def test_a_missing_path_is_answered_with_the_file_s_own(read, caplog):
    for columns in ({}, {"text": "logs.said"}, {"text": "logs.text"}, {"speaker": "by"}):
        with pytest.raises(DialactError, match=r"--column text=logs\.text.*logs\.id"):
            read("a.json", json.dumps(DEALS), columns=columns)
    assert (
        spelled(read("a.json", '{"speaker": "A", "text": "x"}', columns={"text": "Said"})) == "A/x"
    )
    assert "nothing at 'Said'" in caplog.text


def test_columns_leave_our_own_records_alone(read):
    [record] = dialact.Conversation.from_turns(
        [{"speaker": "A", "text": "x", "gold": "g"}]
    ).records()
    found = read("a.jsonl", json.dumps(record | {"act": "p"}), columns={"act": "gold"})
    assert found[0].act == "p"


def test_casino_and_star_need_no_converter(shared, tmp_path):
    def extracted(archive, name):
        return zipfile.ZipFile(shared / "corpora" / archive).extract(name, tmp_path)

    path = extracted("CaSiNo.zip", "CaSiNo/data/split/casino_valid.json")
    found = dialact.read_all(path, columns={"text": "chat_logs.text", "speaker": "id"})
    assert [(c.id, len(c)) for c in found] == [
        (str(chat["dialogue_id"]), len(chat["chat_logs"]))
        for chat in json.loads(Path(path).read_text())
    ]
    columns = {"text": "Events[Action=utter,pick_suggestion].Text", "speaker": "Agent"}
    found = dialact.read(extracted("STAR.zip", "STAR/dialogues/1.json"), columns=columns)
    assert [segment.speaker for segment in found][:4] == ["User", "Wizard"] * 2


def piece(text, start, end):
    return {"text": text, "offsets": {"from": start * 1000, "to": end * 1000}}


def test_whisper_s_tokens_make_words(read):
    texts = [" I", "'m", " well", "-known", "."]
    pieces = [piece(text, at, at + 1) for at, text in enumerate(texts)]
    chunks = [{"text": text, "timestamp": [at, at + 1]} for at, text in enumerate(texts)]
    for value in ({"transcription": [piece("", 0, 0), *pieces]}, {"chunks": chunks}):
        assert times(read("a.json", json.dumps(value))) == [("I'm", 0, 2), ("well-known.", 2, 5)]


@pytest.mark.parametrize("start", [0, 10])
def test_whisper_cpp_s_token_times_count_if_they_lie_in_their_segment(read, start):
    tokens = [piece("[_BEG_]", 0, 0), piece(" I", 1, 2), piece("'m", 2, 3), piece(" in", 4, 5)]
    whole = piece(" I'm in", start, start + 6) | {"tokens": tokens}
    found = read("a.json", json.dumps({"transcription": [whole]}))
    assert (found[0].text, found[0].start) == ("I'm in", start or 1)
    assert start or times(found) == [("I'm", 1, 3), ("in", 4, 5)]


def test_hugging_face_s_bare_list_and_times_that_start_again(read, caplog):
    chunks = [{"speaker": "A", "text": "x y", "timestamp": [at, at + 1]} for at in (28, 0)]
    assert [(s.start, s.end) for s in read("a.json", json.dumps(chunks))] == [(28, 29), (0, 1)]
    read("a.json", json.dumps({"chunks": chunks}))
    assert "start again" in caplog.text


def test_two_channels_of_one_mix_are_read_once(read):
    phrases = [
        {"channel": channel, "text": "x y", "offsetMilliseconds": at, "durationMilliseconds": 900}
        for channel in (0, 1)
        for at in (0, 2000)
    ]
    found = read("a.json", json.dumps({"phrases": phrases}))
    assert [(s.text, s.start) for s in found] == [("x y", 0), ("x y", 2)]
    phrases += [phrases[0] | {"channel": n, "text": f"own{n} " * 9} for n in (0, 1)]
    with pytest.raises(DialactError, match="bleeds"):
        read("a.json", json.dumps({"phrases": phrases}))


def test_sharegpt_s_empty_chats_repeated_text_and_tools(tmp_path):
    said = [
        {"from": "human", "value": "x", "text": None, "markdown": None},
        {"from": "gpt", "value": '<tool_call>\n{"name": "w"}\n</tool_call> y'},
    ]
    chats = [
        {"id": id, "conversations": own} for id, own in zip("abc", ([], said, []), strict=True)
    ]
    (tmp_path / "a.json").write_text(json.dumps(chats))
    assert [spelled(found) for found in dialact.read_all(tmp_path / "a.json")] == ["human/x|gpt/y"]


def test_discord_s_notices_and_a_text_of_a_usual_name(read):
    author = {"id": "1", "name": "ann", "nickname": "Ann"}
    messages = [
        {"type": "GuildMemberJoin", "content": "Joined.", "author": author},
        {"type": "Reply", "content": "x", "author": author},
    ]
    text = json.dumps({"messages": messages})
    assert spelled(read("a.json", text)) == "Ann/x"
    assert spelled(read("a.json", text, columns={"speaker": "author.name"})) == "ann/Joined.|ann/x"
