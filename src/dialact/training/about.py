"""Where a model's data and its starting weights came from, for its manifest."""

import json
from pathlib import Path
from typing import NamedTuple

from dialact.bundle.credits import UNSTATED, Credit, credits_in, encoder_credit
from dialact.core.errors import DialactError
from dialact.corpora.prepare import ABOUT


class Origin(NamedTuple):
    """What training starts from: an encoder, word vectors or another model."""

    name: str = ""
    credits: tuple[Credit, ...] = ()
    languages: tuple[str, ...] = ()

    @classmethod
    def of(cls, settings: object) -> "Origin":
        if base := shareable(getattr(settings, "base", "")):
            return cls(base, (encoder_credit(base),))
        vectors = shareable(getattr(settings, "vectors", "random"))
        return cls() if vectors == "random" else cls(vectors, (Credit(vectors, role="vectors"),))


class About(NamedTuple):
    """What a folder's `corpus.json` says of its data."""

    tagset: str | None = None
    credits: tuple[Credit, ...] = (Credit("The model maker's own data"),)


def shareable(name: str) -> str:
    """A model is shared, but its maker's paths are not."""
    return Path(name).resolve().name if name and Path(name).exists() else name


def read_about(folder: Path) -> About:
    if not (path := folder / ABOUT).exists():
        return About()
    try:
        given = json.loads(path.read_bytes())
        credits = credits_in(given.get("sources", ()))
        if not credits and given.keys() & {"credit", "terms"}:
            credit, terms = (str(given.get(key, UNSTATED)) for key in ("credit", "terms"))
            credits = (Credit.from_terms(credit, terms),)
        return About(str(given.get("tagset") or "") or None, credits or About().credits)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise DialactError(
            f'{path}: expected a JSON object with "tagset" and "sources", a list of objects with '
            '"name", "licence" and "commercial_use" (true or false)'
        ) from None
