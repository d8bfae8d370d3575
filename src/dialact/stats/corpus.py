"""What Duran et al. count in a corpus: its sizes, and what a vocabulary or a length covers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from dialact.core.conversation import Conversation
from dialact.text.sentences import lower_tokens, sentences

_VOCABULARIES = (100, 200, 400, 800, 1600, 2500, 5000, 10_000, 20_000)
_LENGTHS = (5, 10, 15, 20, 25, 30, 40, 50, 100)


def describe_corpus(splits: Mapping[str, Sequence[Conversation]]) -> dict[str, Any]:
    """Tokens are those of the sentence encoders. Coverage is of the first split."""
    tokens = {
        name: [lower_tokens(text) for c in conversations for text in sentences(c)[0]]
        for name, conversations in splits.items()
    }
    everything = [sentence for part in tokens.values() for sentence in part]
    first = next(iter(tokens.values()))
    uses = sorted(Counter(token for sentence in first for token in sentence).values(), reverse=True)
    covered = list(accumulate(uses))
    acts = Counter(s.act for part in splits.values() for c in part for s in c if not s.resumed)
    return {
        "conversations": {name: len(part) for name, part in splits.items()},
        "sentences": {name: len(part) for name, part in tokens.items()},
        "vocabulary": len({token for sentence in everything for token in sentence}),
        "longest": max(map(len, everything)),
        "mean_length": sum(map(len, everything)) / len(everything),
        "by_vocabulary": [
            {
                "words": size,
                "tokens_covered": 100 * covered[size - 1] / covered[-1],
                "mean_uses_of_added_words": sum(uses[before:size]) / (size - before),
            }
            for before, size in zip((0, *_VOCABULARIES), _VOCABULARIES, strict=False)
            if size <= len(uses)
        ],
        "by_length": [
            {"tokens": n, "sentences_covered": 100 * sum(len(s) <= n for s in first) / len(first)}
            for n in _LENGTHS
        ],
        "acts": dict(acts.most_common()),
    }
