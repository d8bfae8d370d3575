"""Keeps the segments that people have checked, when a model tags a conversation again."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, pairwise

from dialact.core.conversation import Conversation, Links, Segment
from dialact.core.errors import DialactError
from dialact.runtime.segments import Acts, message_ends


def with_checked(given: Conversation, found: Conversation, acts: Acts) -> Conversation:
    """The model's segments are cut where a checked one begins or ends, and say `checked: false`."""
    if not any(segment.checked for segment in given):
        return found
    spans = pairwise([0, *accumulate(len(segment.words) for segment in given)])
    kept = {span: s for span, s in zip(spans, given, strict=True) if s.checked}
    if foreign := sorted({str(s.act) for s in kept.values()} - acts.names.keys()):
        raise DialactError(
            f"conversation {given.id!r} has checked acts that the model lacks, such as "
            f"{foreign[0]!r}. Give their --tagset or --model, or else --ignore-checked."
        )
    starts = [0, *accumulate(len(segment.words) for segment in found)]
    inside = {at for start, stop in kept for at in range(start + 1, stop)}
    edges = sorted({*starts, *(edge for span in kept for edge in span)} - inside)
    stops = {*message_ends(given)}
    segments: list[Segment] = []
    latest: dict[str, str | None] = {}
    for start, stop in pairwise(edges):
        if segment := kept.get((start, stop)):
            act = segment.act or ""
            name = segment.act_name or acts.names[act]
            group = segment.act_group or acts.groups.get(act)
            # Links count segments, whose numbers have changed.
            extra = {k: v for k, v in segment.extra.items() if not k.startswith(Links._fields)}
            segment = replace(segment, act_name=name, act_group=group, extra=extra, links=None)
        else:
            own = found[bisect_right(starts, start) - 1]
            extra = {**own.extra, "checked": False}
            segment = replace(own, words=found.words[start:stop], extra=extra)
        resumed = segment.resumed and latest.get(segment.speaker) == segment.act
        latest[segment.speaker] = segment.act
        mid = given.rows_bind and stop not in stops
        segments.append(replace(segment, resumed=resumed, mid_message=mid))
    return replace(found, segments=tuple(segments))
