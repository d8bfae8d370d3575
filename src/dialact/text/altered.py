"""Corpus text made to look like what users bring. The same conversation and seed give the same."""

import random
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, islice

from dialact.core.conversation import Conversation
from dialact.core.words import SENTENCE_ENDS, Word, join_texts
from dialact.text.conditions import rewritten, uninterrupted
from dialact.text.heard import heard

# Fillers, events such as <Laughter>, lone dashes and words that were broken off.
_UNWRITTEN = re.compile(r"(?:u+[hm]+|er+m?|<.*|.*>|.*-)\W*", re.IGNORECASE)
_SUBSTITUTED, _DELETED, _INSERTED = 0.05, 0.02, 0.01
_SHORT = {"you": "u", "are": "r", "okay": "ok", "because": "cuz", "uh-huh": "yeah", "yes": "yep"}
_MURMUR = re.compile(r"(?:(?:m+|m+-?hm+|uh-huh|hm+)\W*)+", re.IGNORECASE)
_SLANG = {
    "thank you": "ty thx", "thanks": "thx ty thanx", "please": "pls plz", "sorry": "sry soz",
    "no problem": "np", "you're welcome": "yw np", "i don't know": "idk dunno",
    "okay": "k kk okie", "ok": "k kk", "yes": "ya yup yea", "yeah": "ya yea ye",
    "to be honest": "tbh", "hello": "hey hiya", "hi": "hey yo", "see you": "cya",
    "goodbye": "bye ttyl", "going to": "gonna", "want to": "wanna", "let me know": "lmk",
    "let me": "lemme", "of course": "ofc", "oh my god": "omg", "haha": "lol lmao",
    "by the way": "btw", "what about you": "wbu", "how about you": "hbu", "never mind": "nvm",
    "right now": "rn", "your": "ur", "people": "ppl", "really": "rly", "probably": "prob prolly",
    "tomorrow": "tmrw", "about": "abt", "though": "tho", "definitely": "def", "something": "smth",
}  # fmt: skip
_PHRASES = re.compile(
    rf"(?<![\w'])(?:{'|'.join(sorted(_SLANG, key=len, reverse=True))})(?![\w'])", re.I | re.ASCII
)
_EMOJI = (*"🙂😂👍🙏😊😭😅🎉🤔😍", ":)", ":(", ":D")
# Sounds that each transcriber spells in their own way. A `_` stands for a space.
_SOUNDS = (
    "uh-huh uh_huh uhhuh mm-hmm mm-hm mhm mmhmm mm_hmm mm_hm uh_hmm um-hum mhmm mmhm aha",
    "yeah yeah yep yup aye yea ya yah yeh",
    "okay okay ok OK mkay 'kay alright all_right",
    "uh-uh huh-uh mm-mm nuh-uh uh_uh",
    "mm mmm hmm hm",
    "um erm em ehm umm uhm",
    "uh er eh uhh",
)
_SPELLINGS = {own: sound for sound in _SOUNDS for own in sound.split() if own not in ("ya", "em")}


def recognised(conversation: Conversation, seed: object) -> Conversation:
    """As from a speech recogniser: tidied, with 8% wrong words and with guessed punctuation."""
    chance = random.Random(f"{conversation.id}/{seed}")
    tidy = rewritten(conversation, _tidied)
    stems = [_split(word.text)[0].lower() for word in tidy.words]

    def guessed(word: Word, previous: Word | None, closes: bool) -> str:
        stem, mark = _split(word.text)
        mark, opens = mark[-1:], previous is None or previous.text[-1] in SENTENCE_ENDS
        if chance.random() < {"": 0.03, ",": 0.5}.get(mark, 0.2):
            mark = chance.choice({"": ",.", ",": ["", "", "."]}.get(mark, ["", ",", "."]))
        stem = stem if stem.partition("'")[0] == "I" else stem.lower()
        stem = stem[0].upper() + stem[1:] if opens else stem
        return stem + ("." if closes and mark in "," else mark)

    return _by_turn(
        rewritten(tidy, lambda texts: [_misheard(t, stems, chance) for t in texts]), guessed
    )


def without_speakers(conversation: Conversation, seed: object) -> Conversation:
    """One long turn, in which each piece of an interrupted act is an act of its own."""
    segments = (
        replace(s, words=tuple(replace(word, speaker="") for word in s.words), resumed=False)
        for s in conversation
    )
    return replace(conversation, segments=tuple(segments))


def typed(conversation: Conversation, seed: object) -> Conversation:
    """As chat: tidied, never interrupted, with slips, and from half the typists in lower case."""
    chance = random.Random(f"{conversation.id}/{seed}")
    hasty = {speaker: chance.random() < 0.5 for speaker in (s.speaker for s in conversation)}

    def keyed(word: Word, previous: Word | None, closes: bool) -> str:
        stem, mark = _split(word.text)
        if hasty[word.speaker]:
            stem, mark = _SHORT.get(stem.lower(), stem.lower()), mark.strip(",")
            stem = stem.replace("'", "") or stem
        if len(stem) > 3 and chance.random() < 0.03:
            at = chance.randrange(1, len(stem) - 1)
            stem = stem[:at] + stem[at + 1] + stem[at] + stem[at + 2 :]
        return stem + (mark.strip(",.") if closes else mark)

    tidy = rewritten(uninterrupted(conversation), _tidied_and_fluent)
    return _by_turn(tidy, keyed)


def captioned(conversation: Conversation, seed: object) -> Conversation:
    """As Whisper writes: no speakers, few fillers or murmurs, and sentences of its own choosing."""
    chance = random.Random(f"{conversation.id}/{seed}")
    verbatim = chance.random() < 0.25
    kept = (s for s in conversation if not _MURMUR.fullmatch(s.text) or chance.random() < 0.3)
    tidy = replace(conversation, segments=tuple(kept))
    tidy = tidy if verbatim else rewritten(tidy, _tidied_and_fluent)
    stems = [_split(word.text)[0].lower() for word in tidy.words]

    def sentence(texts: list[str]) -> list[str]:
        inner = [_misheard(t, stems, chance) if chance.random() < 0.5 else t for t in texts[:-1]]
        stem, mark = _split(texts[-1])
        if not mark or chance.random() < 0.15:
            mark = chance.choice([".", ".", ",", ",", ""])
        return [*inner, stem + mark]

    def cased(word: Word, previous: Word | None, closes: bool) -> str:
        if previous is None or previous.text[-1] in SENTENCE_ENDS:
            return word.text[0].upper() + word.text[1:]
        return word.text.lower() if word.text.lower() in common else word.text

    common = {word.text for word in tidy.words if word.text.islower()} - {"i"}
    return _by_turn(without_speakers(rewritten(tidy, sentence), seed), cased)


def texted(conversation: Conversation, seed: object) -> Conversation:
    """As `typed`, with slang and emoji, and with few full stops."""
    chance = random.Random(f"{conversation.id}/{seed}")

    def shortened(match: re.Match[str]) -> str:
        return chance.choice([match[0], *_SLANG[match[0].lower()].split()])

    def message(texts: list[str]) -> list[str]:
        text = _PHRASES.sub(shortened, join_texts(texts))
        if chance.random() < 0.4:
            text = text.rstrip(".") or text
        if chance.random() < 0.08:
            text += f" {chance.choice(_EMOJI)}"
        return [text, *[""] * (len(texts) - 1)]

    return typed(rewritten(conversation, message), seed)


def respelled(conversation: Conversation, seed: object) -> Conversation:
    """With another transcriber's spellings of backchannels and fillers."""
    chance = random.Random(f"{conversation.id}/{seed}")
    habits = {sound: chance.choices(sound.split(), k=2) for sound in _SOUNDS}

    def spelled(text: str) -> str:
        stem, mark = _split(text)
        if not (sound := _SPELLINGS.get(stem.lower())):
            return text
        new = chance.choice(habits[sound]).replace("_", " ")
        return (new[0].upper() + new[1:] if stem[0].isupper() else new) + mark

    return rewritten(conversation, lambda texts: list(map(spelled, texts)))


ALTERED = {
    "recognised": recognised,
    "no-speakers": without_speakers,
    "typed": typed,
    "captioned": captioned,
    "texted": texted,
    "heard": heard,
    "respelled": respelled,
}


def _split(text: str) -> tuple[str, str]:
    stem = text.rstrip(",.?!") or text
    return stem, text[len(stem) :]


def _tidied(texts: list[str]) -> list[str]:
    return ["" if _UNWRITTEN.fullmatch(text) else text for text in texts]


def _tidied_and_fluent(texts: list[str]) -> list[str]:
    kept, following = _tidied(texts), ""
    for at in reversed(range(len(kept))):
        if stem := _split(kept[at])[0].lower():
            kept[at], following = "" if stem == following else kept[at], stem
    return kept


def _misheard(text: str, stems: list[str], chance: random.Random) -> str:
    draw, other = chance.random(), chance.choice(stems)
    if draw < _SUBSTITUTED:
        return other + _split(text)[1]
    if draw < _SUBSTITUTED + _DELETED:
        return ""
    return f"{other} {text}" if draw < _SUBSTITUTED + _DELETED + _INSERTED else text


def _by_turn(
    conversation: Conversation, respell: Callable[[Word, Word | None, bool], str]
) -> Conversation:
    """Respell each word, given the one before it in its turn and whether it closes the turn."""
    words: list[Word] = []
    for _, group in groupby(conversation.words, lambda word: word.speaker):
        turn = list(group)
        for number, word in enumerate(turn):
            text = respell(word, words[-1] if number else None, number == len(turn) - 1)
            words.append(replace(word, text=text))
    fresh = iter(words)
    segments = (replace(s, words=tuple(islice(fresh, len(s.words)))) for s in conversation)
    return replace(conversation, segments=tuple(segments))
