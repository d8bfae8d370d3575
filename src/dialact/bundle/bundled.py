"""The models that ship in the wheel, and the one function that chooses a model."""

import os
from pathlib import Path

from dialact.bundle.manifest import MANIFEST, Head, fingerprint, read_manifest
from dialact.core.errors import DialactError

# Each bundled model's tag sets. Its folder under `models/` has its name.
BUNDLED = {
    "general": ("general",),
    "swda": ("swda", "mrda", "mrda-general", "mrda-full", "maptask", "ami"),
    "multilingual": ("general",),
}
DEFAULT, FOR_OTHER_LANGUAGES = "general", "multilingual"
AUTO = "auto"  # as if no model were named, whatever the variable says
VARIABLE = "DIALACT_MODEL"

Choice = str | os.PathLike[str] | None


def bundled_folder(name: str) -> Path:
    return Path(__file__).parents[1] / "models" / name


def bundled_with(tagset: str | None) -> str | None:
    """The name of the bundled model that has this tag set."""
    return next((name for name, tagsets in BUNDLED.items() if tagset in tagsets), None)


def goes_by_language(choice: Choice = None, tagset: str | None = None) -> bool:
    return _named(choice) is None and bundled_with(tagset) in (None, DEFAULT)


def portable(choice: Choice = None, tagset: str | None = None) -> str:
    """A name for this choice that also holds on another machine, or in another folder."""
    if goes_by_language(choice, tagset):
        return AUTO
    folder = find_model(choice, tagset)
    return next(
        (name for name in BUNDLED if bundled_folder(name) == folder), str(folder.absolute())
    )


def fingerprint_of(choice: Choice = None, tagset: str | None = None) -> str:
    """Changes whenever a model that this choice may tag with does."""
    folders = dict.fromkeys(find_model(choice, tagset, language) for language in (None, "de"))
    return " ".join(map(fingerprint, folders))


def default_bundled() -> str:
    """The name of the default model, if that is a bundled one, or else `general`."""
    return name if (name := os.environ.get(VARIABLE, "")) in BUNDLED else DEFAULT


def find_model(
    choice: Choice = None, tagset: str | None = None, language: str | None = None
) -> Path:
    """The folder of the chosen model. A model folder wins over a bundled model's name.

    A folder without a manifest does not, since `general` and `swda` also name corpora. Where
    none is named, it is the bundled model that has `tagset`, or else the one for `language`.
    """
    if language not in (None, "en") and goes_by_language(choice, tagset):
        return bundled_folder(FOR_OTHER_LANGUAGES)
    if (given := _named(choice)) is None:
        return bundled_folder(bundled_with(tagset) or DEFAULT)
    folder = Path(given)
    if given in BUNDLED and not (folder / MANIFEST).is_file():
        folder = bundled_folder(given)
    elif not folder.exists():
        raise DialactError(
            f"{f'{VARIABLE}: ' * (choice is None)}{given} is not a folder, nor a bundled model. "
            f"Give {', '.join(BUNDLED)}, or a model folder made by `dialact train`."
        )
    return folder


def _named(choice: Choice) -> str | None:
    name = (os.environ.get(VARIABLE) or None) if choice is None else os.fspath(choice)
    return None if name == AUTO and not Path(AUTO, MANIFEST).is_file() else name


def reachable(choice: Choice = None) -> dict[str, Head]:
    """Every tag set that this choice of model can tag with, the default first."""
    heads = read_manifest(find_model(choice)).heads
    for name in BUNDLED if _named(choice) is None else ():
        heads |= {
            k: v for k, v in read_manifest(bundled_folder(name)).heads.items() if k not in heads
        }
    return heads
