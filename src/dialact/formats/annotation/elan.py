"""ELAN annotation documents."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import count, pairwise
from pathlib import Path
from typing import Any

from lxml import etree

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import limits
from dialact.formats.annotation.tiers import Guess, Interval, Tier, act_tiers, all_tiers, tier_rows
from dialact.formats.labels import Placed
from dialact.formats.markup import xml_safe
from dialact.formats.source import Document, Source, damaged, refuse_entities

Span = tuple[float, float]

_DECLARATION = re.compile(r"\s*<\?xml[^>]*>")
_ALIGNED, _DEPENDENT, _ASSOCIATION = "dialact", "dialact name", "Symbolic_Association"
_DEEPEST = 64  # tiers under tiers
_BLANK = """\
<ANNOTATION_DOCUMENT AUTHOR="" DATE="{}" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds"/><TIME_ORDER/></ANNOTATION_DOCUMENT>"""


def read(source: Source) -> Document:
    declaration = _DECLARATION.match(source.text)  # it may name an encoding that no longer holds
    xml = source.text[declaration.end() if declaration else 0 :].encode()
    refuse_entities(xml)
    limits.check_xml(xml)
    with damaged("ELAN document"):
        tiers = _tiers(_parse(xml))

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        _save(_parse(xml), act_tiers(placed, tiers), target)

    return Document(tier_rows(tiers, source), annotate)


def write(conversations: Iterable[Conversation], target: Path) -> None:
    blank = _BLANK.format(datetime.now(UTC).isoformat(timespec="seconds"))
    _save(_parse(blank.encode()), all_tiers(conversations), target)


def _parse(xml: bytes) -> Any:
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False, no_network=True))
    if root.tag != "ANNOTATION_DOCUMENT" or root.find("TIME_ORDER") is None:
        raise DialactError("this XML is not an ELAN document. Save it from ELAN as .eaf.")
    return root


def _tiers(root: Any) -> list[Tier]:
    times = _slot_times(root)
    unaligned = set(root.xpath("TIME_ORDER/TIME_SLOT[not(@TIME_VALUE)]/@TIME_SLOT_ID"))
    spans: dict[str, Span] = {}
    elements = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}

    def lineage(name: str) -> list[Any]:
        line = [elements[name]]
        while parent := line[-1].get("PARENT_REF"):
            line.append(elements[parent])
            if len(line) > _DEEPEST:
                raise DialactError(f"its tiers are nested more than the limit of {_DEEPEST} deep")
        return line

    tiers = {}
    for name in sorted(elements, key=lambda name: len(lineage(name))):
        annotations = [a for a in elements[name].iterfind("ANNOTATION/*") if isinstance(a.tag, str)]
        annotations = _in_order(annotations)
        shares = Counter(a.get("ANNOTATION_REF") for a in annotations)
        used: Counter[str] = Counter()
        intervals = []
        for annotation in annotations:
            guessed = False
            if parent := annotation.get("ANNOTATION_REF"):  # these share their parent's time
                start, end = spans[parent]
                step = (end - start) / shares[parent]
                span = start + step * used[parent], start + step * (used[parent] + 1)
                used[parent] += 1
                guessed = shares[parent] > 1
            else:
                slots = annotation.get("TIME_SLOT_REF1"), annotation.get("TIME_SLOT_REF2")
                span = times[slots[0]], times[slots[1]]
                guessed = not unaligned.isdisjoint(slots)
            spans[annotation.attrib["ANNOTATION_ID"]] = span
            text = "".join(annotation.itertext()).strip()
            intervals.append((Guess if guessed else Interval)(*span, text))
        line = lineage(name)
        speaker = next(filter(None, (tier.get("PARTICIPANT") for tier in line)), None)
        tiers[name] = Tier(name, intervals, speaker, elements[name].get("PARENT_REF"))
    return [tiers[name] for name in elements]


def _in_order(annotations: list[Any]) -> list[Any]:
    """Those that subdivide another name the one before them, and may be listed in any order."""
    after = {key: own for own in annotations if (key := own.get("PREVIOUS_ANNOTATION"))}
    if not after:
        return annotations
    ordered = []
    for annotation in annotations:
        following = None if annotation.get("PREVIOUS_ANNOTATION") else annotation
        while following is not None:
            ordered.append(following)
            following = after.pop(following.get("ANNOTATION_ID"), None)
    return list(dict.fromkeys([*ordered, *annotations]))  # with those of any broken chain


def _slot_times(root: Any) -> dict[str, float]:
    """Each slot's seconds. Slots are listed in order, so unaligned ones lie between neighbours."""
    slots = root.findall("TIME_ORDER/TIME_SLOT")
    known = {i: int(s.get("TIME_VALUE")) / 1000 for i, s in enumerate(slots) if s.get("TIME_VALUE")}
    known = {-1: 0.0, **known, len(slots): max(known.values(), default=0) + len(slots) - len(known)}
    for (first, start), (last, end) in pairwise(list(known.items())):
        for i in range(first + 1, last):
            known[i] = round(start + (end - start) * (i - first) / (last - first), 3)
    return {slot.attrib["TIME_SLOT_ID"]: known[i] for i, slot in enumerate(slots)}


def _save(root: Any, tiers: list[Tier], target: Path) -> None:
    """Add the tiers, in place of any that an earlier run made, and write the document."""
    names = {xml_safe(tier.name) for tier in tiers}
    for old in root.findall("TIER"):
        if old.get("TIER_ID") in names:
            root.remove(old)
        elif old.get("PARENT_REF") in names:
            raise DialactError(
                f"the tier {old.get('TIER_ID')!r} depends on {old.get('PARENT_REF')!r}, which "
                "would be replaced. Rename that tier in ELAN first."
            )
    ids = root.xpath("//@ANNOTATION_ID | //@TIME_SLOT_ID")
    numbers = count(1 + max((int(n) for i in ids for n in re.findall(r"\d{1,15}", i)), default=0))
    order = root.find("TIME_ORDER")
    annotations: dict[str | None, list[str]] = {}
    for tier in tiers:
        element = _insert(root, "TIER", TIER_ID=xml_safe(tier.name))
        element.set("LINGUISTIC_TYPE_REF", _DEPENDENT if tier.parent else _ALIGNED)
        for key, value in (("PARTICIPANT", tier.speaker), ("PARENT_REF", tier.parent)):
            if value:
                element.set(key, xml_safe(value))
        own = annotations[tier.name] = []
        for at, (start, end, text) in enumerate(tier.intervals):
            own.append(f"a{next(numbers)}")
            kind = "REF_ANNOTATION" if tier.parent else "ALIGNABLE_ANNOTATION"
            wrapper = etree.SubElement(element, "ANNOTATION")
            annotation = etree.SubElement(wrapper, kind, ANNOTATION_ID=own[-1])
            if tier.parent:
                annotation.set("ANNOTATION_REF", annotations[tier.parent][at])
            for side, time in () if tier.parent else enumerate((start, end), 1):
                slot, value = f"ts{next(numbers)}", str(round(time * 1000))
                etree.SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=value)
                annotation.set(f"TIME_SLOT_REF{side}", slot)
            etree.SubElement(annotation, "ANNOTATION_VALUE").text = xml_safe(text)
    _sort_slots(root)
    for last_used in root.iterfind("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']"):
        last_used.text = str(next(numbers))
    _declare_types(root)
    etree.indent(root, "    ")
    target.write_bytes(etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True))


def _sort_slots(root: Any) -> None:
    """Put the new slots in their place, leaving unaligned ones behind the slot that they follow."""
    order = root.find("TIME_ORDER")
    keys, time = {}, 0
    for slot in order:
        keys[slot] = time = int(slot.get("TIME_VALUE") or time)
    order[:] = sorted(keys, key=keys.__getitem__)


def _declare_types(root: Any) -> None:
    known = root.xpath("LINGUISTIC_TYPE/@LINGUISTIC_TYPE_ID")
    if _ALIGNED not in known:
        _insert(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_ALIGNED, TIME_ALIGNABLE="true")
    if _DEPENDENT not in known:
        _insert(
            root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_DEPENDENT, TIME_ALIGNABLE="false",
            CONSTRAINTS=_ASSOCIATION,
        )  # fmt: skip
    if _ASSOCIATION not in root.xpath("CONSTRAINT/@STEREOTYPE"):
        _insert(root, "CONSTRAINT", STEREOTYPE=_ASSOCIATION, DESCRIPTION="1-1 association")


def _insert(root: Any, tag: str, **attributes: str) -> Any:
    """A new child of the root, where the schema's order wants it."""
    order = ["TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT"]
    before = [child for child in root if child.tag in order[: order.index(tag) + 1]]
    element = etree.Element(tag, attributes)
    before[-1].addnext(element)
    return element
