"""Keeps the segments that people have checked, when a model tags a conversation again."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, pairwise

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.extra import is_true
from dialact.runtime.models import Labeller


def with_checked(given: Conversation, found: Conversation, labeller: Labeller) -> Conversation:
    """The model's segments are cut where a checked one begins or ends, and say `checked: false`."""
    if not any(map(_is_checked, given)):
        return found
    spans = pairwise([0, *accumulate(len(segment.words) for segment in given)])
    kept = {span: s for span, s in zip(spans, given, strict=True) if _is_checked(s)}
    if foreign := sorted({str(s.act) for s in kept.values()} - labeller.names.keys()):
        raise DialactError(
            f"conversation {given.id!r} has checked acts that the model lacks, such as "
            f"{foreign[0]!r}. Give their --tagset or --model, or else --ignore-checked."
        )
    starts = [0, *accumulate(len(segment.words) for segment in found)]
    inside = {at for start, stop in kept for at in range(start + 1, stop)}
    edges = sorted({*starts, *(edge for span in kept for edge in span)} - inside)
    segments: list[Segment] = []
    latest: dict[str, str | None] = {}
    for start, stop in pairwise(edges):
        if segment := kept.get((start, stop)):
            act = segment.act or ""
            name = segment.act_name or labeller.names[act]
            group = segment.act_group or labeller.groups.get(act)
            # These count segments, whose numbers have changed.
            extra = {k: v for k, v in segment.extra.items() if not k.startswith(_LINKS)}
            segment = replace(segment, act_name=name, act_group=group, extra=extra)
        else:
            own = found[bisect_right(starts, start) - 1]
            extra = {**own.extra, "checked": False}
            segment = replace(own, words=found.words[start:stop], extra=extra)
        resumed = segment.resumed and latest.get(segment.speaker) == segment.act
        latest[segment.speaker] = segment.act
        segments.append(replace(segment, resumed=resumed))
    return replace(found, segments=tuple(segments))


_LINKS = "responds_to", "got_response", "response_index", "response_speaker", "response_delay"


def _is_checked(segment: Segment) -> bool:
    return bool(segment.act) and is_true(segment.extra.get("checked"))
