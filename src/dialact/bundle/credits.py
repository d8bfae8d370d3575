"""What a model was made from, and on what terms."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import msgspec

UNSTATED = "not stated"

_OPEN = re.compile(r".*\b(?:CC[ -]BY|CC0|MIT|Apache|BSD)\b")
_RESTRICTED = re.compile(r"\bNC\b|non-?commercial|research", re.IGNORECASE)


@dataclass(frozen=True)
class Credit:
    """One entry of a manifest's `sources`. Terms that are not stated permit nothing."""

    name: str
    licence: str = UNSTATED
    commercial_use: bool = False
    by: str = ""
    role: str = "data"  # or "encoder", "teacher" for the teacher's encoder, or "vectors"

    @property
    def line(self) -> str:
        return f"{self.name} ({self.by})" if self.by else self.name

    @classmethod
    def from_terms(cls, credit: str, terms: str) -> "Credit":
        """For an older manifest or `corpus.json`, which has only a line of terms."""
        return cls(credit, terms, bool(_OPEN.match(terms)) and not _RESTRICTED.search(terms))


# The licences that their publishers state on huggingface.co.
_ENCODERS = {
    "sentence-transformers/all-MiniLM-L6-v2": "Apache-2.0",
    "sentence-transformers/all-MiniLM-L12-v2": "Apache-2.0",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "Apache-2.0",
    "FacebookAI/xlm-roberta-base": "MIT",
    "google-bert/bert-base-uncased": "Apache-2.0",
    "google-bert/bert-base-cased": "Apache-2.0",
    "distilbert/distilroberta-base": "Apache-2.0",
    "answerdotai/ModernBERT-base": "Apache-2.0",
    "allenai/longformer-base-4096": "Apache-2.0",
    "FacebookAI/roberta-base": "MIT",
    "FacebookAI/roberta-large": "MIT",
    "openai-community/gpt2": "MIT",
    "microsoft/DialoGPT-small": "MIT",
    "xlnet/xlnet-base-cased": "MIT",
}


def credits_in(sources: Any) -> tuple[Credit, ...]:
    """Those of a file. Each must say whether it allows commercial use."""
    stated = [own | {"licence": own["licence"] or UNSTATED} for own in sources]
    pairs = zip(msgspec.convert(stated, list[Credit]), stated, strict=True)
    return tuple(
        replace(credit, commercial_use=own["commercial_use"] and credit.licence != UNSTATED)
        for credit, own in pairs
    )


def encoder_credit(name: str) -> Credit:
    return Credit(name, _ENCODERS.get(name, UNSTATED), name in _ENCODERS, role="encoder")


def non_commercial(credits: Iterable[Credit]) -> bool:
    """Whether some stated terms forbid commercial use."""
    return any(not own.commercial_use and own.licence != UNSTATED for own in credits)
