"""The part that an act plays in an exchange, whatever its tag set calls it."""

from dataclasses import replace
from enum import Enum, auto
from functools import cache

from dialact.core.conversation import Conversation, Segment
from dialact.core.tagsets import GROUPS, TAGSETS, get_tagset, nearest


class Role(Enum):
    OPEN = auto()
    CLOSED = auto()
    CHECK = auto()  # puts what was understood up for confirming, as a reflection does
    REPEAT = auto()  # asks to hear it again
    QUESTION = auto()  # of a kind that the tag set does not tell
    REQUEST = auto()
    OFFER = auto()
    SUGGESTION = auto()
    COMMITMENT = auto()
    YES = auto()
    NO = auto()
    REPLY = auto()  # of a kind that the tag set does not tell
    ACKNOWLEDGEMENT = auto()
    REACTION = auto()
    STATEMENT = auto()
    SOCIAL = auto()
    FILLER = auto()


QUESTIONS = frozenset({Role.OPEN, Role.CLOSED, Role.CHECK, Role.REPEAT, Role.QUESTION})
PROMPTS = QUESTIONS | {Role.REQUEST, Role.OFFER}  # what may want a response
OPENING = PROMPTS | {Role.SUGGESTION, Role.COMMITMENT}  # what may get one
TELLING = frozenset({Role.STATEMENT, Role.YES, Role.NO, Role.REPLY})
FLOOR_TAKING = OPENING | TELLING

_BARE_HOLD, _LONGEST_HOLD = 2, 5  # words
_OF_GROUP: dict[str | None, Role] = {
    "question": Role.QUESTION,
    "response": Role.REPLY,
    "action": Role.REQUEST,
    "social": Role.SOCIAL,
    "other": Role.FILLER,
}
_MRDA = {
    Role.OPEN: "qw qo",
    Role.CLOSED: "qy qr qrr d g bu f",
    Role.REPEAT: "br",
    Role.REQUEST: "co",
    Role.SUGGESTION: "cs",
    Role.COMMITMENT: "cc",
    Role.YES: "aa",
    Role.NO: "ar",
    Role.ACKNOWLEDGEMENT: "b bk bh",
    Role.REACTION: "ba by fe",
}
# The built-in acts that say more than their group does.
_TAGS = {
    "general": {
        Role.OPEN: "wh_question",
        Role.CLOSED: "yes_no_question choice_question",
        Role.CHECK: "check_question",
        Role.REPEAT: "repeat_question",
        Role.REQUEST: "request",
        Role.OFFER: "offer",
        Role.SUGGESTION: "suggestion",
        Role.COMMITMENT: "commitment",
        Role.YES: "yes",
        Role.NO: "no",
        Role.ACKNOWLEDGEMENT: "acknowledgement",
        Role.REACTION: "reaction",
    },
    "swda": {
        Role.OPEN: "qw qo qw^d",
        Role.CLOSED: "qy qy^d qrr ^g",
        Role.REPEAT: "br",
        Role.REQUEST: "ad",
        Role.COMMITMENT: "oo_co_cc",
        Role.YES: "aa ny",
        Role.NO: "ar nn",
        Role.ACKNOWLEDGEMENT: "b bk bh b^m",
        Role.REACTION: "ba",
    },
    "mrda": {Role.ACKNOWLEDGEMENT: "B"},
    "mrda-general": _MRDA,
    "mrda-full": _MRDA,
    "maptask": {
        Role.OPEN: "query_w",
        Role.CLOSED: "query_yn check align",
        Role.REQUEST: "instruct",
        Role.YES: "reply_y",
        Role.NO: "reply_n",
        Role.ACKNOWLEDGEMENT: "acknowledge",
    },
    "ami": {Role.OFFER: "off", Role.SUGGESTION: "sug", Role.ACKNOWLEDGEMENT: "bck und"},
}


def built_in(conversation: Conversation) -> str | None:
    """Its tag set or, for a codebook that adds to a built-in one, that one."""
    return conversation.tagset if conversation.tagset in (*TAGSETS, None) else nearest(conversation)


@cache
def _names(tagset: str | None) -> dict[str, str]:
    return get_tagset(tagset).names if tagset else {}


@cache
def _groups(tagset: str | None) -> dict[str, str]:
    return get_tagset(tagset).groups if tagset else {}


@cache
def _roles(tagset: str | None) -> dict[str | None, Role]:
    listed = _TAGS.get(tagset or "", {}).items()
    return {tag: role for role, tags in listed for tag in tags.split() if tag in _names(tagset)}


def completed(conversation: Conversation) -> Conversation:
    """With the names and groups that its file left out, or that a corrected act left behind."""
    tagset = built_in(conversation)
    names, groups = _names(tagset), _groups(tagset)

    def complete(segment: Segment) -> Segment:
        act, name = segment.act or "", segment.act_name
        if act in names and name != names[act] and name in names.values():
            return replace(segment, act_name=names[act], act_group=groups[act], confidence=None)
        group = segment.act_group or groups.get(act)
        group = group or (act.lower() if act.lower() in GROUPS else None)
        if name and group == segment.act_group:
            return segment
        return replace(segment, act_name=name or names.get(act, act), act_group=group)

    return replace(conversation, segments=tuple(map(complete, conversation)))


def roles_of(conversation: Conversation) -> list[Role]:
    """Each segment's role, in a `completed` conversation. A group of the user's own decides."""
    tagset = built_in(conversation)
    roles, groups = _roles(tagset), _groups(tagset)
    found = [
        roles[s.act]
        if s.act in roles and groups[s.act or ""] == s.act_group
        else _OF_GROUP.get(s.act_group, Role.STATEMENT)
        for s in conversation
    ]
    if tagset in ("mrda-general", "mrda-full"):
        return list(map(_with_later_parts, conversation, found))
    return found


def _with_later_parts(segment: Segment, role: Role) -> Role:
    """The prepared MRDA names a row by its first part, so "so, is it on?" is a floor grabber."""
    if segment.act not in ("fg", "fh", "h", "s") or len(segment.words) <= _BARE_HOLD:
        return role
    mark = segment.words[-1].text[-1]
    if mark == "?":
        return Role.QUESTION
    return Role.STATEMENT if mark in ".!" or len(segment.words) > _LONGEST_HOLD else role


def roles_told(conversation: Conversation) -> set[Role]:
    """The roles for which its tag set has acts of their own, so that a count of 0 means none."""
    return set(_roles(built_in(conversation)).values())
