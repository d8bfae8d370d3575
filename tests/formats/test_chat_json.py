"""The JSON of Messenger, ChatGPT, Vapi and Contact Lens, with all that it holds besides words."""

import base64
import json

import pytest
import vendors
from samples import Turn, spelled

import dialact

TURNS = [Turn("bot", "Is it you?", 1.5, 2.5), Turn("user", "Yes.", 3, 3.5)]


def timed(conversation):
    return [(s.speaker, s.text, s.start, s.end) for s in conversation]


def read_all(folder, *values):
    (folder / "a.json").write_text("\n".join(map(json.dumps, values)))
    return {conversation.id: conversation for conversation in dialact.read_all(folder / "a.json")}


def test_messenger_and_instagram(read):
    others = [
        {"photos": [{"uri": "a.jpg"}]},
        {"sticker": {"uri": "a.png"}},
        {"content": "Zoë sent an attachment.", "share": {"link": "https://example.org"}},
        {"content": "Zoë hat einen Anhang gesendet.", "share": {"link": "https://example.org"}},
        {"content": "Zoë called you.", "call_duration": 0},
        {"content": "Gone", "is_unsent": True},
        {"content": "Liked a message"},
        {"content": "Reacted \u2764 to your message "},
        {"content": "Zoë Roe added Cy to the group."},
        {"content": "You sent the wrong one."},
        {"content": "Ça va \U0001f600 (edited)", "reactions": [{"reaction": "\u2764"}]},
        {"content": "Look.", "photos": [{"uri": "b.jpg"}]},
    ]
    messages = [{"sender_name": "Zoë Roe", "timestamp_ms": 17 * 10**11} | own for own in others]
    text = json.dumps({"messages": messages[::-1]}, ensure_ascii=False)
    for saved in (json.dumps(json.loads(text.encode().decode("latin-1"))), text):
        found = read("a.json", saved)
        assert [s.text for s in found] == ["You sent the wrong one.", "Ça va \U0001f600", "Look."]
        assert found[1].speaker == "Zoë Roe" and found.rows_bind
        assert found[1].extra == {
            "timestamp_ms": 17 * 10**11,
            "reactions": [{"reaction": "\u2764"}],
        }


def test_messenger_s_encrypted_chats(read):
    others = [
        {"senderName": "A", "text": "Ã© is a slip", "type": "text"},
        {"senderName": "B", "text": "", "type": "media", "media": [{"uri": "a.jpg"}]},
        {"senderName": "B", "text": "User unsent a message", "isUnsent": True},
        {"senderName": "B", "text": "y", "type": "text"},
    ]
    messages = [{"isUnsent": False, "timestamp": at} | own for at, own in enumerate(others, 1)]
    found = read("a.json", json.dumps({"participants": ["A", "B"], "messages": messages}))
    assert spelled(found) == "A/Ã© is a slip|B/y"


def test_chatgpt(tmp_path):
    cited = (
        'In \ue200entity\ue202["city","Oslo",0]\ue201 it rains \ue200cite\ue202turn0search1\ue201. '
        "\ue203Often\ue204\u30104\u2020source\u3011."
    )
    first = vendors.chatgpt(
        ("system", "Be brief.", {}),
        ("user", "About me", {"metadata": {"is_visually_hidden_from_conversation": True}}),
        ("user", [{"content_type": "image_asset_pointer"}, "Where?"], {}),
        (
            "assistant",
            "",
            {"content": {"content_type": "thoughts", "thoughts": [{"content": "h"}]}},
        ),
        ("assistant", "search(rain)", {"recipient": "web"}),
        ("tool", "Results", {}),
        ("assistant", cited, {"recipient": "all"}),
        ("user", [{"content_type": "audio_transcription", "text": "Thanks."}], {}),
    )
    second = vendors.chatgpt(("user", "x", {}), ("assistant", "old", {}), ("assistant", "new", {}))
    second["mapping"]["3"]["parent"] = "1"
    found = read_all(tmp_path, [first, second | {"current_node": "2"}, vendors.chatgpt(title="No")])
    assert {name: spelled(own) for name, own in found.items()} == {
        "Plans (1)": "user/Where?|assistant/In Oslo it rains. Often.|user/Thanks.",
        "Plans (2)": "user/x|assistant/old",
    }
    [alone] = read_all(tmp_path, second | {"current_node": None}).values()
    assert spelled(alone) == "user/x|assistant/new"
    assert alone[0].extra["create_time"] == 1.7e9 + 1


VAPI = [
    {"role": "system", "message": "Be brief.", "time": 17 * 10**11, "secondsFromStart": 0},
    vendors.vapi(TURNS[0]),
    {"role": "tool_calls", "message": "", "toolCalls": [{"id": "1"}], "secondsFromStart": 2.6},
    {"role": "tool_call_result", "result": "ok", "secondsFromStart": 2.8},
    {"role": "user", "message": "Yes.", "time": 17 * 10**11 + 3000, "duration": "500"},
]


def webhook(id, **keys):
    return {"message": {"type": "end-of-call-report", "call": {"id": id}, **keys}}


@pytest.mark.parametrize(
    "value",
    [
        {"id": "c", "messages": VAPI, "transcript": "AI: Is it you?"},
        {"id": "c", "artifact": {"messages": VAPI}},
        webhook("c", artifact={"messages": VAPI}),
        VAPI,
    ],
)
def test_a_call_of_vapi(read, value):
    assert timed(read("a.json", json.dumps(value))) == TURNS


def test_several_calls_of_vapi(tmp_path):
    calls = [{"id": "none"}, {"id": "c", "messages": VAPI}, {"id": "d", "messages": VAPI}]
    log = [webhook(id, artifact={"messages": VAPI[:n]}) for id in "cd" for n in (2, 5)]
    for values in ([calls], [{"results": calls}], calls, log):
        found = read_all(tmp_path, *values)
        assert {name: timed(own) for name, own in found.items()} == {"c": TURNS, "d": TURNS}


def test_contact_lens_s_stream(tmp_path):
    def event(contact, *segments):
        return {"ContactId": contact, "EventType": "SEGMENTS", "Segments": segments}

    def piece(turn):
        whole = vendors.contact_lens(turn)["Transcript"]
        own = {"Id": f"u{turn.start}", "TranscriptId": whole["Id"]}
        return {"Utterance": whole | own | {"PartialContent": turn.text, "Content": None}}

    first, second = map(vendors.contact_lens, TURNS)
    events = [
        {"ContactId": "c", "EventType": "STARTED"},
        event("c", {"Categories": {"MatchedCategories": ["Refund"]}}, piece(TURNS[0])),
        event("d", first, piece(TURNS[1])),
        event("c", second, first),
        event("c", second),
        {"ContactId": "c", "EventType": "COMPLETED"},
    ]
    packed = [base64.b64encode(json.dumps(own).encode()).decode() for own in events]
    for values in (events, [events], [{"Records": [{"kinesis": {"data": d}} for d in packed]}]):
        found = read_all(tmp_path, *values)
        assert {name: timed(own) for name, own in found.items()} == {"c": TURNS, "d": TURNS}


def test_a_chat_in_contact_lens(read):
    time = {"AbsoluteTime": "2024-05-07T09:05:11.000Z"}
    said = [{"Transcript": {"ParticipantRole": who, "Content": "x", "Time": time}} for who in "AB"]
    found = read("a.json", json.dumps({"Segments": [{"Event": {"EventType": "joined"}}, *said]}))
    assert spelled(found) == "A/x|B/x" and found.rows_bind and found[0].extra == {"Time": time}
