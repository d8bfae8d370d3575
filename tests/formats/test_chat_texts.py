"""The text exports of messengers and transcribers, with all that they hold besides words."""

import pytest
from samples import spelled

from dialact.formats.transcript import open_transcript


def digits(text, zero):
    return text.translate({ord("0") + n: zero + n for n in range(10)})


@pytest.mark.parametrize(
    "stamp",
    [
        digits("9\u200f/3\u200f/2024\u060c 6:41 م -", 0x660),
        digits("\u200f[\u200f9\u200f/3\u200f/2024\u060c 6:41:07\u202fص]", 0x660),
        digits("1402/12/19\u060c\u200f 18:41 -", 0x6F0),
        digits("[1402/12/19, 6:41:07 بعد\u200cازظهر]", 0x6F0),
        digits("2024/3/9\u060c 6:41 ب.ظ. -", 0x6F0),
        digits("9/3/24, 6:41 अपराह्न -", 0x966),
        digits("[9/3/24, शाम 6:41:07]", 0x966),
        digits("9/3/24, 6:41 म.उ. -", 0x966),
    ],
)
def test_whatsapp_in_other_digits(read, stamp):
    media = f"{stamp} B: <تم استبعاد الوسائط>\n{stamp} B: <मीडिया के बिना>"
    found = read("a.txt", f"{stamp} Encrypted.\n{stamp} A: x\nz\n{media}\n{stamp} B: y")
    assert spelled(found) == "A/x z|B/y" and found.rows_bind


IMESSAGE = """\
May 07, 2024  9:05:00 AM You renamed the conversation to Trip

May 07, 2024  9:06:10 AM (Read by them after 1 hour, 2 seconds)
Me
attachments/4/17.jpeg
    May 07, 2024  9:30:00 AM
    +15550100
    Nice one.

Where is it?

Is this it?
Sent with Confetti
Tapbacks:
Loved by +15550100
Normal Sticker from Cy: attachments/4/18.heic from Cy


May 07, 2024  9:10:00 AM
Cy
May 07, 2024  9:10:00 AM Note: I am lat
Edited 4 seconds later: Note: I am lateee
Edited 1 minute, 2 seconds later: Note: I am late.


May 07, 2024  9:20:00 AM Cy unsent a message!

May 07, 2024  9:30:00 AM
+15550100
Nice one.

Where is it?
This message responded to an earlier message.

May 07, 2024 10:00:00 AM
Me
https://example.org/inn
The Inn
Rooms by the sea

May 07, 2024 10:01:00 AM
Cy
/Users/cy/Library/Messages/Attachments/0a/Audio Message.caf
Transcription: See you there.
"""


def test_imessage_exporter(read):
    found = read("a.txt", IMESSAGE)
    assert spelled(found) == (
        "Me/Is this it?|Cy/Note: I am late.|+15550100/Nice one. Where is it?"
        "|Me/https://example.org/inn|Cy/See you there."
    )
    assert found[0].extra == {"time": "May 07, 2024 9:06:10 AM"}


def test_a_reply_that_imessage_exporter_wrote_only_once(read):
    text = "May 07, 2024  9:06:10 AM\nMe\nx\n    May 08, 2024  9:30:00 AM\n    Bo\n    y\n"
    assert spelled(read("a.txt", text)) == "Me/x|Bo/y"


@pytest.mark.parametrize(
    ("head", "day", "time"),
    [
        (
            "[LINE] Chat history in Trip\nSaved on: 05/09/2024, 10:00\n\n",
            "Tue, 05/07/2024",
            "9:05 AM",
        ),
        ("[LINE] Chat with Bo\nSaved on: 2024/05/09 10:00\n\n", "2024.05.07 Tuesday", "09:05"),
        (
            "[LINE] Boとのトーク履歴\n保存日時\uff1a2024/05/09 10:00\n\n",
            "2024/05/07(火)",
            "午前9:05",
        ),
        (
            "[LINE] 與Bo的聊天記錄\n儲存日期\uff1a 2024/05/09 10:00\n\n",
            "2024/05/07\uff08二\uff09",
            "上午09:05",
        ),
        ("[LINE] ประวัติการแชทกับ Bo\nบันทึกเมื่อ 09/05/2567 10:00\n\n", "อ. 07/05/2567 BE", "09.05"),
        ("", "Tuesday, May 7, 2024", "9:05am"),
    ],
)
def test_line(read, caplog, head, day, time):
    entries = [
        'A\t"One\n\n10:30\tCy\tsaid ""no""\nend"',
        "Cy joined the group.",
        "\tCy left the group.",
        "B\t[Photo]",
        "B\t\u260e Call time 0:15",
        'B\t"Fine" is "fine"',
        'B\t"open',
        f'A\t"x "y"\nz"\n\n{day}',
        "B\tBye",
    ]
    found = read("a.txt", f"{head}{day}\n" + "".join(f"{time}\t{own}\n" for own in entries))
    assert spelled(found) == (
        'A/One 10:30 Cy said "no" end|B/"Fine" is "fine"|B/"open|A/x "y" z|B/Bye'
    )
    assert found[-1].extra == {"time": f"{day} {time}"} and not caplog.messages


@pytest.mark.parametrize(
    "stamp",
    [
        "[07.05.24 09:05]",
        "[5/7/2024 9:05\u202fAM]",
        "[7 May 2024 at 09:05:11]:",
        "[May 7, 2024 at 9:05:11 AM]:",
        "[7 мая 2024 \u0433., 09:05:11]:",
    ],
)
def test_text_copied_from_telegram(read, stamp):
    messages = [
        ("Roe, Ann", "x\nNote: [sic]\n[1]"),
        ("bo", "[In reply to Roe, Ann]\ny"),
        ("bo", "[ \U0001f44d Sticker ]"),
        ("bo", "[ Poll : When? ]\n- Now\n- Later"),
        ("bo", "[Forwarded from News]\n[ Photo ]\nz"),
    ]
    found = read("a.txt", "".join(f"{who}, {stamp}\n{text}\n\n" for who, text in messages))
    assert spelled(found) == "Roe, Ann/x Note: [sic] [1]|bo/y|bo/z"
    assert found[0].extra == {"time": stamp.strip("[]:")}


def test_text_copied_from_newer_telegram(read):
    stamp = "[07.05.2024 09:05]"
    text = f"{stamp} A: [ Photo ]\n\nx\n{stamp} B in reply to A:\n> x\ny\n{stamp} A: [ 2 videos ]"
    found = read("a.txt", text)
    assert spelled(found) == "A/x|B/y" and found[1].extra["reply_to"] == "A"
    assert spelled(read("b.txt", "> A:\nx\n\n> B:\ny")) == "A/x|B/y"


@pytest.mark.parametrize(
    "reply",
    [
        "\n\n> x\n> \n> more\n\ny  ",
        "\n>\n> x\nmore\n>\ny  ",
        "y  \n(- A: k, Cy: k -)![a.jpg](./media/a.jpg)  [b (1)](./media/b%20(1))  ",
        "y  \n(( \U0001f43a ))",
        "y  [\U0001f43a](../exported_stickers/1/2.webp)  ",
    ],
)
def test_sigexport(read, reply):
    stamp = "[2024-05-07 09:05:11]"
    calls = f"{stamp} A: Missed video call  \n{stamp} A: Incoming voice call (accepted, 2m 3s)  "
    text = f"{stamp} A: x  \n{stamp} Me: {reply}\n{calls}\n{stamp} A: 2\n> 1  \n"
    assert spelled(read("chat.md", text)) == "A/x|Me/y|A/2 > 1"


def test_whatsapp_with_signal_s_dates(tmp_path):
    stamp = "[2024-05-07 09:05:11]"
    (tmp_path / "a.txt").write_text(f"{stamp} A: \u200eEncrypted.\n{stamp} A: x\n{stamp} B: y")
    transcript = open_transcript(tmp_path / "a.txt")
    assert transcript.originals[0].layout == "WhatsApp on iOS" and len(transcript.rows) == 2


A, B = "SPEAKER_00", "SPEAKER_01"


@pytest.mark.parametrize(
    ("text", "speakers", "timed"),
    [
        (f"\n{A}\nOne.\nTwo: so.\n\n{B}\nYes\n", (A, A, B), False),
        (
            f"\n{A}\n[00:00:01] - One. [00:00:02] - Two: so. \n\n{B}\n[00:01:00] - Yes ",
            (A, A, B),
            True,
        ),
        (
            f"\n{A}\n00:00:01 - One.\n00:00:02 - Two: so.\n\nSpeaker undefined\n00:01:00 - Yes",
            (A, A, "Unknown"),
            True,
        ),
        (
            "\nAnn\n[00:00:01] - One.\n[00:00:02] - Two: so.\n\nBo\n[00:01:00] - Yes",
            ("Ann", "Ann", "Bo"),
            True,
        ),
        ("\n[00:00:01] - One.\n[00:00:02] - Two: so.\n[00:01:00] - Yes\n", ("", "", ""), True),
        ("\n[00:00:01] - One. [00:00:02] - Two: so. [00:01:00] - Yes ", ("", "", ""), True),
        ("\nOne.\nTwo: so.\nYes\n", ("", "", ""), False),
    ],
)
def test_atrain(read, text, speakers, timed):
    found = read("a.txt", f"Transcription for 2024-05-07 09-05-11 visit\n{text}")
    starts = (1, 2, 60) if timed else (None,) * 3
    wanted = zip(speakers, ("One.", "Two: so.", "Yes"), starts, strict=True)
    assert [(s.speaker, s.text, s.start) for s in found] == list(wanted)


@pytest.mark.parametrize(
    ("head", "pause"),
    [
        ("Transcribed with noScribe vers. 0.6\nAudio file: C:/a.mp3", "(2 minute[s] pause)"),
        ("Transkribiert mit noScribe Vers. 0.6\nAudiodatei: a.mp3", "(12 Sekunden Pause)"),
        ("Transcrit avec noScribe vers. 0.6\nFichier audio : a.mp3", "(12 secondes pause)"),
        ("Сделано в noScribe версии 0.6\nФайл: a.mp3", "(12 секунд паузы)"),
        ("noScribe vers. 0.6で転写されました\n音声ファイル\uff1aa.mp3", "(12秒休止)"),
        ("使用noScribe 0.6 版本转录\n音频文件\uff1aa.mp3", "(1 分钟 暂停)"),
    ],
)
def test_noscribe(read, caplog, head, pause):
    found = read(
        "a.txt",
        f"visit\n\n{head}\n(Language: en | Pause: 1)\n\n{pause} \n\n"
        f"S00 [00:00:12]: One (.) //S01: Mm. //S02: Oh.// two. {pause} [00:01:15] See http://a.b\n\n"
        "Bo Chan: [00:01:20] Three (3 of them). //S00: Yes.//\n",
    )
    assert spelled(found) == (
        "S00/One|S01/Mm.|S02/Oh.|S00/two.|S00/See http://a.b|Bo Chan/Three (3 of them).|S00/Yes."
    )
    assert [s.start for s in found if s.start] == [12, 75, 80] and not caplog.messages


def test_text_from_a_terminal_or_a_word_processor(read):
    assert spelled(read("a.txt", "\x1b[1;32mA: x\x1b[0m\nB: y")) == "A/x|B/y"
    assert spelled(read("b.txt", f"{A}\n[00:00:01] \u2013 x")) == f"{A}/x"


def test_noscribe_without_speakers_or_its_heading(read):
    head = "a\n\nTranscribed with noScribe vers. 0.6\nAudio file: a.mp3\n\n"
    found = read("a.txt", f"{head}[00:00:01] So (..) he said: no. [00:01:02] Yes.")
    assert [(s.text, s.start) for s in found] == [("So he said: no.", 1), ("Yes.", 62)]
    assert spelled(read("b.txt", "S00: x //S01: y// z (..)")) == "S00/x|S01/y|S00/z"
