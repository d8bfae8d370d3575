"""Turns as the JSON of further recognisers and chat programs, for `exports`."""

import json


def side(t):
    return int(t.speaker == "Bo")


def ms(time):
    return round(time * 1000)


def google(ts):
    def words(t, **more):
        return [{"word": w, "startTime": f"{s}s", "endTime": f"{e}s"} | more for w, s, e in t.words]

    results = [{"alternatives": [{"transcript": t.text, "words": words(t)}]} for t in ts]
    again = [word for t in ts for word in words(t, speakerTag=side(t) + 1)]
    return {"results": [*results, {"alternatives": [{"words": again}]}]}


def google_channels(ts):
    def result(t):
        words = [{"word": w, "startOffset": f"{s}s", "endOffset": f"{e}s"} for w, s, e in t.words]
        return {"alternatives": [{"transcript": t.text, "words": words}], "channelTag": side(t) + 1}

    return {"results": [result(t) for t in sorted(ts, key=side)]}


def azure_batch(ts):
    def span(start, end):
        return {"offsetInTicks": start * 1e7, "durationInTicks": (end - start) * 1e7}

    def phrase(t):
        words = [{"word": w.lower().strip(",.?"), **span(s, e)} for w, s, e in t.words]
        best = [{"display": t.text, "words": words}]
        return {"channel": side(t), "nBest": best, **span(t.start, t.end)}

    return {"recognizedPhrases": [phrase(t) for t in sorted(ts, key=side)]}


def azure_fast(ts):
    def timed(text, start, end):
        return {
            "text": text,
            "offsetMilliseconds": ms(start),
            "durationMilliseconds": ms(end - start),
        }

    def phrase(t):
        return timed(*t[1:]) | {"speaker": side(t) + 1, "words": [timed(*w) for w in t.words]}

    return {"combinedPhrases": [], "phrases": [phrase(t) for t in ts]}


def speechmatics(ts):
    def results(t):
        for word, start, end in t.words:
            stem = word.rstrip(",.?")
            for kind, text, first in (
                ("word", stem, start),
                ("punctuation", word[len(stem) :], end),
            ):
                if text:
                    best = [{"content": text, "speaker": f"S{side(t) + 1}"}]
                    yield {"type": kind, "start_time": first, "end_time": end, "alternatives": best}

    return {"format": "2.9", "results": [result for t in ts for result in results(t)]}


def call_analytics(ts):
    def timed(text, start, end):
        return {"Content": text, "BeginOffsetMillis": ms(start), "EndOffsetMillis": ms(end)}

    def items(t):
        for word, start, end in t.words:
            yield timed(stem := word.rstrip(",.?"), start, end) | {"Type": "pronunciation"}
            if stem != word:
                yield {"Type": "punctuation", "Content": word[-1]}

    turns = [timed(*t[1:]) | {"ParticipantRole": t.speaker, "Items": list(items(t))} for t in ts]
    return {"JobStatus": "COMPLETED", "Transcript": turns}


def deepgram_live(t, _):
    words = [
        {"punctuated_word": w, "start": s, "end": e, "speaker": side(t) + 1} for w, s, e in t.words
    ]
    result = {"type": "Results", "channel_index": [0, 1], "start": t.start, "duration": 9.0}
    messages = [
        {"type": "SpeechStarted", "channel": [0], "timestamp": t.start},
        result | {"is_final": False, "channel": {"alternatives": [{"transcript": "a guess"}]}},
        result
        | {"is_final": True, "channel": {"alternatives": [{"transcript": t.text, "words": words}]}},
    ]
    return "\n".join(map(json.dumps, messages))


def assemblyai(ts):
    def timed(text, start, end):
        return {"text": text, "start": ms(start), "end": ms(end), "confidence": 0.9}

    return [
        timed(*t[1:]) | {"speaker": t.speaker, "words": [timed(*w) for w in t.words]} for t in ts
    ]


def elevenlabs(ts):
    def channel(number):
        own = [t for t in ts if side(t) == number]
        words = [
            {"text": text, "start": first, "end": end, "speaker_id": "speaker_0"}
            for t in own
            for word, start, end in t.words
            for text, first in ((word, start), (" ", end))
        ]
        return {"text": " ".join(t.text for t in own), "words": words, "channel_index": number}

    return {"transcripts": [channel(0), channel(1)]}


def slack(t):
    profile = {"user": f"U{side(t)}", "user_profile": {"real_name": t.speaker}}
    return {"type": "message", "text": t.text.replace("&", "&amp;"), "ts": f"{t.start}"} | profile


def telegram(t):
    text = [t.text[:2], {"type": "bold", "text": t.text[2:]}]
    return {"type": "message", "from": t.speaker, "from_id": f"user{side(t)}", "text": text}


def whisper_cpp(t):
    return {
        "offsets": {"from": ms(t.start), "to": ms(t.end)},
        "text": f" {t.text}",
        "speaker": str(side(t)),
    }


def messenger(t):
    content = t.text.encode().decode("latin-1")
    return {"sender_name": t.speaker, "timestamp_ms": 17 * 10**11 + ms(t.start), "content": content}


def chatgpt(*messages, title="Plans"):
    """One branch of messages, each a role, a text or a list of parts, and other keys."""
    nodes = {"0": {"message": None, "parent": None}}
    for at, (role, parts, more) in enumerate(messages, 1):
        content = {"content_type": "text", "parts": parts if isinstance(parts, list) else [parts]}
        message = {"author": {"role": role}, "create_time": 1.7e9 + at, "content": content}
        nodes[str(at)] = {"message": message | more, "parent": str(at - 1)}
    return {"title": title, "mapping": nodes, "current_node": str(len(messages))}


def vapi(t):
    times = {"time": 17 * 10**11 + ms(t.start), "endTime": 17 * 10**11 + ms(t.end)}
    return {"role": t.speaker, "message": t.text, "secondsFromStart": t.start} | times


def contact_lens(t):
    times = {"BeginOffsetMillis": ms(t.start), "EndOffsetMillis": ms(t.end)}
    said = {"Id": f"t{t.start}", "ParticipantRole": t.speaker, "Content": t.text}
    return {"Transcript": said | times}
