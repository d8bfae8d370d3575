"""One conversation in each further layout, as `samples` has it in each format."""

from collections.abc import Callable
from typing import NamedTuple

import vendors
from samples import as_json, clock, each, word_document
from vendors import ms, side


class Export(NamedTuple):
    layout: str  # as `dialact inspect` names it
    write: Callable
    keeps: str = ""  # of "start", "end" and "words": the times that read back
    names: tuple[str, str] = ("Ann", "Bo")  # what the two speakers are then called


NUMBERED, CHANNELS = ("Speaker 1", "Speaker 2"), ("Channel 0", "Channel 1")
ROLES = "user", "assistant"


def hms(time):
    return clock(time)[:8]


def lines(template, head="", foot=""):
    return lambda ts: head + each(lambda t, i: template(t, i) + "\n")(ts) + foot


def cues(template, head="WEBVTT\n\n", mark="."):
    def cue(t, i):
        return template(t, i, f"{clock(t.start, mark)} --> {clock(t.end, mark)}") + "\n"

    return lines(cue, head)


ARABIC = str.maketrans("0123456789", "".join(map(chr, range(0x660, 0x66A))))

EXPORTS = {
    "android-arabic.txt": Export(
        "WhatsApp on Android",
        lines(
            lambda t, _: (
                "9\u200f/3\u200f/2024\u060c 6:41 \u0645".translate(ARABIC)
                + f" - {t.speaker}: {t.text}"
            )
        ),
    ),
    "atrain.txt": Export(
        "aTrain",
        lines(
            lambda t, _: f"\nSPEAKER_0{side(t)}\n[{hms(t.start)}] - {t.text}",
            "Transcription for 2401020304-visit\n",
        ),
        "start",
        ("SPEAKER_00", "SPEAKER_01"),
    ),
    "noscribe.txt": Export(
        "noScribe",
        lines(
            lambda t, _: f"S0{side(t)}: [{hms(t.start)}] {t.text} (...)\n",
            "visit\n\nTranscribed with noScribe vers. 0.6\nAudio file: visit.wav\n\n",
        ),
        "start",
        ("S00", "S01"),
    ),
    "line.txt": Export(
        "LINE",
        lines(
            lambda t, _: f"6:41PM\t{t.speaker}\t{t.text}",
            "[LINE] Chat history with Bo\nSaved on: 03/10/2024, 09:00\n\nSat, 03/09/2024\n",
        ),
    ),
    "imessage.txt": Export(
        "imessage-exporter",
        lines(lambda t, _: f"Mar 09, 2024  6:41:07 PM\n{t.speaker}\n{t.text}\n"),
    ),
    "telegram.txt": Export(
        "Copied from Telegram", lines(lambda t, _: f"{t.speaker}, [09.03.2024 18:41]\n{t.text}\n")
    ),
    "telegram-newer.txt": Export(
        "Copied from newer Telegram",
        lines(lambda t, _: f"[3/9/24 6:41 PM] {t.speaker} in reply to Cy:\n> Well?\n{t.text}"),
    ),
    "signal.md": Export(
        "Signal",
        lines(lambda t, _: f"[2024-03-09 18:41:07] {t.speaker}: {t.text}  \n(- Cy: \u2764 -)"),
    ),
    "android.txt": Export(
        "WhatsApp on Android", lines(lambda t, _: f"3/9/24, 6:41\u202fPM - {t.speaker}: {t.text}")
    ),
    "ios.txt": Export(
        "WhatsApp on iOS", lines(lambda t, _: f"[09.03.24, 18:41:07] {t.speaker}: {t.text}")
    ),
    "zendesk.txt": Export(
        "Zendesk chat",
        lines(
            lambda t, _: f"(2:10:39 PM) {t.speaker}: {t.text}", "(2:10:05 PM) *** Ann joined ***\n"
        ),
    ),
    "zoom-chat.txt": Export(
        "Zoom chat",
        lines(lambda t, _: f"{hms(t.start)} From {t.speaker} to Everyone:\n\t{t.text}"),
        "start",
    ),
    "zoom-cloud.txt": Export(
        "Zoom recording's chat",
        lines(lambda t, _: f"{hms(t.start)}\t{t.speaker}:\t{t.text}"),
        "start",
    ),
    "irc.log": Export("IRC", lines(lambda t, _: f"[13:21] <{t.speaker}> {t.text}")),
    "hour-first.txt": Export(
        "Time of day, then Name: text", lines(lambda t, _: f"10:33 AM {t.speaker}: {t.text}")
    ),
    "hour-after.txt": Export(
        "Name (time of day): text", lines(lambda t, _: f"{t.speaker} (10:33 am): {t.text}")
    ),
    "discord.txt": Export(
        "Time of day and name above the text",
        lines(lambda t, _: f"[17-May-23 02:21 PM] {t.speaker}\n{t.text}\n"),
    ),
    "slack.txt": Export(
        "Name and time of day above the text", lines(lambda t, _: f"{t.speaker}  2:21 PM\n{t.text}")
    ),
    "discord-copied.txt": Export(
        "Copied from Discord", lines(lambda t, _: f"{t.speaker} \u2014 Today at 2:21 PM\n{t.text}")
    ),
    "slack-copied.txt": Export(
        "Copied from Slack", lines(lambda t, _: f"{t.speaker}\n  2:21 PM\n{t.text}")
    ),
    "rev-ai.txt": Export(
        "Rev AI", lines(lambda t, _: f"{t.speaker}    {hms(t.start)}    {t.text}"), "start"
    ),
    "rev.txt": Export(
        "Name: text", lines(lambda t, _: f"{t.speaker} ({hms(t.start)}):\n{t.text}\n"), "start"
    ),
    "speechmatics.txt": Export(
        "Speechmatics", lines(lambda t, _: f"SPEAKER: {t.speaker}\n{t.text}")
    ),
    "whisper-cpp.txt": Export(
        "whisper.cpp",
        lines(lambda t, _: f"[{clock(t.start)} --> {clock(t.end)}]  (speaker {side(t)}) {t.text}"),
        "start end",
        ("speaker 0", "speaker 1"),
    ),
    "transcribe.docx": Export(
        "Word's Transcribe",
        lambda ts: word_document(
            [
                "Audio file",
                "a.m4a",
                "Transcript",
                *(f"{hms(t.start)} {t.speaker}\n{t.text}" for t in ts),
            ]
        ),
        "start",
    ),
    "transcribe.txt": Export(
        "Word's Transcribe without times",
        lines(lambda t, _: f"{t.speaker}\n{t.text}", "Audio file\na.m4a\nTranscript\n"),
    ),
    "meet.txt": Export(
        "Google Meet",
        lines(
            lambda t, _: f"{hms(t.start)}\n \n{t.speaker}: {t.text}",
            "Mar 4, 2025\nPlans: spring - Transcript\n",
            "Transcription ended after 00:09:30\n",
        ),
        "start",
    ),
    "f4.txt": Export(
        "f4",
        lines(lambda t, _: f"{t.speaker}: {t.text} #{hms(t.end)}-{clock(t.end)[9:]}#\n"),
        "end",
    ),
    "descript.md": Export(
        "Descript or other Markdown",
        lines(
            lambda t, _: f"**{t.speaker}:** [{hms(t.start)}] {t.text} [00:09:00]\n", "# Show 4\n"
        ),
        "start",
    ),
    "court.txt": Export(
        "Court or deposition, with numbered lines",
        lines(lambda t, i: f"{(i - 1) % 25 + 1:2}     {'QA'[side(t)]}.   {t.text}"),
        names=("Q", "A"),
    ),
    "numbered.txt": Export(
        "Name: text, with numbered lines", lines(lambda t, i: f"{i:03} {t.speaker}: {t.text}")
    ),
    "brackets.txt": Export("[Name] text", lines(lambda t, _: f"[{t.speaker}] {t.text}")),
    "time-above.txt": Export(
        "Time and name above the text",
        lines(lambda t, _: f"{hms(t.start)} {t.speaker}\n{t.text}"),
        "start",
    ),
    "speaker-above.txt": Export(
        "Speaker 1 above the text",
        lines(lambda t, _: f"Speaker {side(t) + 1}\n{t.text}"),
        names=NUMBERED,
    ),
    "pipes.txt": Export("Name|text|act", lines(lambda t, _: f"{t.speaker}|{t.text}|sd")),
    "tabs.txt": Export("Name, tab, text", lines(lambda t, _: f"{t.speaker}\t{t.text}")),
    "youtube.sbv": Export(
        "YouTube's SBV",
        lines(lambda t, _: f"{clock(t.start)[1:]},{clock(t.end)[1:]}\n>> {t.speaker}: {t.text}\n"),
        "start end",
    ),
    "webex.vtt": Export(
        "WebVTT",
        cues(lambda t, i, span: f'{i} "{t.speaker}" (77{side(t)})\n{span}\n{t.text}'),
        "start end",
    ),
    "meet.vtt": Export(
        "WebVTT", cues(lambda t, _, span: f"{span}\n({t.speaker})\n{t.text}"), "start end"
    ),
    "cue-names.vtt": Export(
        "WebVTT",
        cues(lambda t, _, span: f"Speaker {side(t) + 1}\n{span}\n{t.text}"),
        "start end",
        NUMBERED,
    ),
    "whisper-cpp.srt": Export(
        "SRT",
        cues(lambda t, i, span: f"{i}\n{span}\n(speaker {side(t)}) {t.text}", "", ","),
        "start end",
        ("speaker 0", "speaker 1"),
    ),
    "whisper.tsv": Export(
        "Table with text=text, start=start, end=end",
        lines(lambda t, _: f"{ms(t.start)}\t{ms(t.end)}\t{t.text}", "start\tend\ttext\n"),
        "start end",
        ("", ""),
    ),
    "discord.csv": Export(
        "Discord with speaker=Author, text=Content",
        lines(
            lambda t, _: f'"{side(t)}","{t.speaker}","17-May-23 02:21 PM","{t.text}",""',
            "AuthorID,Author,Date,Content,Attachments\n",
        ),
    ),
    "chronological.TextGrid": Export(
        "Chronological TextGrid",
        lines(
            lambda t, _: f'\n! {t.speaker}:\n{side(t) + 1} {t.start} {t.end}\n"{t.text}"',
            '"Praat chronological TextGrid text file"\n0 99999 ! Time domain.\n2\n'
            '"IntervalTier" "Ann" 0 99999\n"IntervalTier" "Bo" 0 99999\n',
        ),
        "start end",
    ),
    "whisper-cpp.json": Export(
        "whisper.cpp",
        as_json(lambda ts: {"transcription": list(map(vendors.whisper_cpp, ts))}),
        "start end",
        ("0", "1"),
    ),
    "chunks.json": Export(
        "Hugging Face",
        as_json(
            lambda ts: {"text": "", "chunks": [{"text": t.text, "timestamp": t[2:]} for t in ts]}
        ),
        "start end",
        ("", ""),
    ),
    "google.json": Export("Google", as_json(vendors.google), "words", NUMBERED),
    "google-channels.json": Export(
        "Google", as_json(vendors.google_channels), "words", ("Channel 1", "Channel 2")
    ),
    "azure-batch.json": Export("Azure batch", as_json(vendors.azure_batch), "words", CHANNELS),
    "azure-fast.json": Export("Azure fast", as_json(vendors.azure_fast), "words", NUMBERED),
    "speechmatics.json": Export(
        "Speechmatics", as_json(vendors.speechmatics), "words", ("S1", "S2")
    ),
    "call-analytics.json": Export("AWS Call Analytics", as_json(vendors.call_analytics), "words"),
    "deepgram-live.jsonl": Export("Deepgram live", lines(vendors.deepgram_live), "words", NUMBERED),
    "sentences.json": Export(
        "AssemblyAI",
        as_json(lambda ts: {"audio_duration": 9, "sentences": vendors.assemblyai(ts)}),
        "words",
    ),
    "utterances.json": Export("AssemblyAI", as_json(vendors.assemblyai), "words"),
    "elevenlabs.json": Export("ElevenLabs", as_json(vendors.elevenlabs), "words", CHANNELS),
    "slack.json": Export("Slack", as_json(lambda ts: list(map(vendors.slack, ts)))),
    "telegram.json": Export(
        "Telegram", as_json(lambda ts: {"messages": list(map(vendors.telegram, ts))})
    ),
    "discord.json": Export(
        "Discord",
        as_json(
            lambda ts: {
                "messages": [
                    {"content": t.text, "author": {"id": side(t), "nickname": t.speaker}}
                    for t in ts
                ]
            }
        ),
    ),
    "messenger.json": Export(
        "Messenger or Instagram",
        as_json(lambda ts: {"messages": list(map(vendors.messenger, reversed(ts)))}),
    ),
    "chatgpt.json": Export(
        "ChatGPT",
        as_json(lambda ts: [vendors.chatgpt(*((ROLES[side(t)], t.text, {}) for t in ts))]),
        names=ROLES,
    ),
    "vapi.json": Export(
        "Vapi", as_json(lambda ts: {"messages": list(map(vendors.vapi, ts))}), "start end"
    ),
    "contact-lens.json": Export(
        "Contact Lens in real time",
        as_json(lambda ts: {"Segments": list(map(vendors.contact_lens, ts))}),
        "start end",
    ),
    "sharegpt.json": Export(
        "ShareGPT",
        as_json(lambda ts: [{"conversations": [{"from": t.speaker, "value": t.text} for t in ts]}]),
    ),
}
