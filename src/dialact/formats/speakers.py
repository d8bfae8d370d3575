"""The names, and patterns of names, by which a user chooses or renames speakers."""

from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase

from dialact.core.errors import DialactError


def fits(name: str, pattern: str) -> bool:
    """`*` stands for any text and `?` for one character. Brackets are part of names."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def new_names(names: Collection[str], rules: Mapping[str, str]) -> dict[str, str]:
    """A name that is spelled out wins over any pattern, and an earlier pattern over a later one."""
    found, patterns = {}, [old for old in rules if old not in names]
    for name in names if rules else ():
        if (old := name if name in rules else _first_fitting(name, patterns)) is not None:
            found[name] = rules[old]
    return found


def _first_fitting(name: str, patterns: Iterable[str]) -> str | None:
    return next((pattern for pattern in patterns if fits(name, pattern)), None)


def unheard(patterns: Iterable[str], names: Collection[str]) -> list[str]:
    return [pattern for pattern in patterns if not any(fits(name, pattern) for name in names)]


def refuse_unheard(patterns: Iterable[str], names: Collection[str]) -> None:
    for pattern in unheard(patterns, names):
        raise DialactError(
            f"--speaker: nobody is called {pattern!r}. The speakers are {sorted(names)!r:.200}."
        )
