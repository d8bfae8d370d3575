"""A conversation's acts as tokens, in passages that the encoder reads one at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from dialact.analysis.acts import Act
from dialact.analysis.roles import OPENING, Role
from dialact.analysis.scorer.relations import Relations
from dialact.text.normalise import MARKS
from dialact.text.tokens import Ints, Spell, Vocabulary

WINDOW = 256  # tokens
# A token's features travel as one number: its mark or what it opens, its role, its speaker's slot.
FEATURE_SIZES = (len(MARKS) + 3, len(Role), 4)

_GOES_ON, _TAKES_A_TURN, _ENDS_THE_TALK = range(len(MARKS), len(MARKS) + 3)
_ROLE_STEP, _SLOT_STEP, _ = np.cumprod(FEATURE_SIZES).tolist()
_HEAD, _TAIL = 26, 14  # the tokens that a long act keeps
_BEFORE, _AFTER_A_PROMPT, _AFTER = 16, 40, 8  # the fewest tokens that an act is judged with
_UNREAD_WORDS = 8


class Passage(NamedTuple):
    """`acts` are judged here. `edges` bound their tokens, and those of later acts in sight."""

    ids: Ints
    features: Ints
    words: Ints  # each token's word, counted in its act; -1 for none
    acts: range
    edges: Ints
    later: Ints  # [acts, reach], counted from the first of `acts`
    relations: Ints  # [acts, reach, kinds]


def passages(
    acts: Sequence[Act],
    spell: Spell,
    vocabulary: Vocabulary,
    reads: bool = True,
    lead: int = 0,
    first: int = 0,
) -> Iterator[Passage]:
    """Unless it `reads`, the words are hidden. The `first` act's passage is `lead` tokens short."""
    relations = Relations(acts)
    ids, features, words, owners = _tokens(acts, spell, vocabulary, reads, relations)
    edges = np.searchsorted(owners, np.arange(len(acts) + 1)).astype(np.int32)
    speakers = relations.speakers[owners.clip(max=len(acts) - 1)]
    needs = edges[1:] + [_AFTER_A_PROMPT if act.role in OPENING else _AFTER for act in acts]
    needs = np.maximum.accumulate(needs.clip(max=len(ids)))
    while first < len(acts):
        start = max(0, edges[first] - _BEFORE)
        tokens = slice(start, stop := max(start + WINDOW - 1 - lead, needs[first]))
        judged = range(first, int(np.searchsorted(needs, stop, "right")))
        seen = int(np.searchsorted(edges[1:], stop, "right"))
        _, firsts, own = np.unique(speakers[tokens], return_index=True, return_inverse=True)
        slots = firsts.argsort().argsort()[own] % FEATURE_SIZES[-1]
        later, rows = relations.of(judged, seen)
        yield Passage(
            np.insert(ids[tokens], 0, vocabulary.first),
            np.insert(features[tokens] + slots.astype(np.int32) * _SLOT_STEP, 0, 0),
            np.insert(words[tokens], 0, -1),
            judged,
            edges[first : seen + 1] - start + 1,
            later - first,
            rows,
        )
        first, lead = judged.stop, 0


def _tokens(
    acts: Sequence[Act], spell: Spell, vocabulary: Vocabulary, reads: bool, relations: Relations
) -> Sequence[Ints]:
    """Each token's id, features, word and act. One opens each act, and one ends the talk."""
    rows: list[tuple[int, int, int, int]] = []
    for number, (act, role) in enumerate(zip(acts, relations.roles.tolist(), strict=True)):
        base, own = role * _ROLE_STEP, list[tuple[int, int, int, int]]()
        for at, word in enumerate(act.said):
            ids, spelling = spell(word.text)
            *opening, last = ids if reads else (vocabulary.unknown,)
            own += [(id, base, at, number) for id in opening]
            own.append((last, base + spelling % len(MARKS), at, number))
        if not reads:
            del own[:-_UNREAD_WORDS]
        del own[_HEAD:-_TAIL]
        goes_on = number and acts[number - 1].speaker == act.speaker
        rows += (vocabulary.turn, base + (_GOES_ON if goes_on else _TAKES_A_TURN), -1, number), *own
    rows.append((vocabulary.last, _ENDS_THE_TALK, -1, len(acts)))
    return list(np.fromiter(chain.from_iterable(rows), np.int32).reshape(-1, 4).T)
