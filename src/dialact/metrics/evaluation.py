"""A whole evaluation: conversations paired and checked, then scored under a named protocol."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import UNCHECKED, acts_in, get_tagset, go_together, holds
from dialact.core.version import __version__
from dialact.core.words import join_texts
from dialact.metrics.counts import count
from dialact.metrics.scores import intervals, per_act, scores

_MOST_FOREIGN = 0.4


@dataclass(frozen=True)
class Protocol:
    paper_decoder: bool = False
    count_turns: bool = False
    resamples: int = 1000
    seed: int = 0


def evaluate(
    references: Iterable[Conversation], predictions: Iterable[Conversation], protocol: Protocol
) -> dict[str, Any]:
    """The object that `dialact evaluate --json` prints."""
    counts = []
    hashed, partly = hashlib.sha256(), False
    for pair in paired(list(references), list(predictions)):
        reference, prediction = map(replace, pair)  # copies, whose lists of words do not pile up
        check_words(reference, prediction)
        acts = {segment.act for segment in reference}
        partly |= UNCHECKED in acts
        if acts == {UNCHECKED}:
            continue
        hashed.update(
            json.dumps([(s.speaker, s.text, s.act, s.resumed) for s in reference]).encode()
        )
        counts.append(
            count(
                reference,
                prediction,
                paper_decoder=protocol.paper_decoder,
                count_turns=protocol.count_turns,
            )
        )
    resamples = protocol.resamples if len(counts) > 1 else 0
    signature = {
        "decoder": "paper" if protocol.paper_decoder else "resumption",
        "turns": "counted" if protocol.count_turns else "ignored",
        "reference": hashed.hexdigest()[:8],
        **({"scored": "checked"} if partly else {}),
        "bootstrap": f"{resamples},seed={protocol.seed}" if resamples else "none",
        "dialact": __version__,
    }
    return {
        **scores(counts),
        "conversations": len(counts),
        "words": sum(c.totals["words"] for c in counts),
        "reference_segments": sum(c.totals["segments"] for c in counts),
        "predicted_segments": sum(c.totals["predicted_segments"] for c in counts),
        "intervals": intervals(counts, resamples, protocol.seed) if resamples else {},
        "per_act": per_act(counts),
        "signature": "|".join(f"{key}:{value}" for key, value in signature.items()),
    }


def check_tags(references: Sequence[Conversation], predictions: Sequence[Conversation]) -> None:
    sides = references, predictions
    known = {segment.act for conversation in references for segment in conversation}
    foreign = [segment.act not in known for conversation in predictions for segment in conversation]
    theirs, own = (acts_in(chain.from_iterable(side)) for side in sides)
    wanted, given = map(built_in_of, sides)
    stated = all(conversation.stated_tagset for side in sides for conversation in side)
    if not (stated and wanted and given and wanted != given):
        if sum(foreign) <= _MOST_FOREIGN * len(foreign):
            return
        telling = len(theirs) > 2 or (given and theirs.isdisjoint(get_tagset(given).names))
        wanted = wanted if telling and not go_together(theirs | own) else None
    if wanted and given:
        raise DialactError(
            f"the reference's acts are from {wanted}, and the prediction's from {given}. "
            f"Tag with --tagset {wanted}."
        )
    if UNCHECKED not in known:
        warn(
            f"{sum(foreign):,} predicted segments have acts that the reference never has. "
            "Do both use one tag set?"
        )


def built_in_of(conversations: Sequence[Conversation]) -> str | None:
    """The built-in tag set that most of them have, if it holds all their acts."""
    acts = acts_in(chain.from_iterable(conversations))
    ranked = Counter(conversation.tagset for conversation in conversations).most_common()
    return next((name for name, _ in ranked if holds(name, acts)), None)


def paired(
    references: list[Conversation], predictions: list[Conversation]
) -> Iterator[tuple[Conversation, Conversation]]:
    if len(references) == len(predictions) == 1:  # their ids may be just their files' names
        yield references[0], predictions[0]
        return
    wanted, found = ({c.id: c for c in side} for side in (references, predictions))
    for name in sorted(wanted | found):
        if name not in wanted or name not in found:
            raise DialactError(
                f"conversation {name!r} is only in the "
                f"{'reference' if name in wanted else 'prediction'}. "
                "Both must hold the same conversations, under the same ids."
            )
        yield wanted[name], found[name]


def check_words(
    reference: Conversation,
    prediction: Conversation,
    sides: tuple[str, str] = ("the reference", "the prediction"),
    remedy: str = "Tag the reference's own text.",
) -> None:
    wanted, found = ([word.text for word in c.words] for c in (reference, prediction))
    if wanted == found:
        return
    at = next(i for i, (a, b) in enumerate(zip_longest(wanted, found)) if a != b)
    ours, theirs = (
        f"{words[at]!r:.60}" if at < len(words) else "no more words" for words in (wanted, found)
    )
    after = f" (after {join_texts(wanted[max(0, at - 5) : at])!r:.100})" if at else ""
    raise DialactError(
        f"the words differ in conversation {reference.id!r} at word {at + 1}{after}: "
        f"{sides[0]} has {ours} and {sides[1]} {theirs}. {remedy}"
    )
