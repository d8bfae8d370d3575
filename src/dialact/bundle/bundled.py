"""The models that ship in the wheel, and the one function that chooses a model."""

import os
from pathlib import Path

from dialact.bundle.manifest import MANIFEST, Head, read_manifest
from dialact.core.errors import DialactError

# Each bundled model's tag sets. Its folder under `models/` has its name.
BUNDLED = {
    "general": ("general",),
    "swda": ("swda", "mrda", "mrda-general", "mrda-full", "maptask", "ami"),
}
DEFAULT = "general"
VARIABLE = "DIALACT_MODEL"

Choice = str | os.PathLike[str] | None


def bundled_folder(name: str) -> Path:
    return Path(__file__).parents[1] / "models" / name


def bundled_with(tagset: str | None) -> str | None:
    """The name of the bundled model that has this tag set."""
    return next((name for name, tagsets in BUNDLED.items() if tagset in tagsets), None)


def portable(folder: Path) -> str:
    """What to call a model elsewhere: on another machine, the bundled ones lie in another place."""
    return next(
        (name for name in BUNDLED if bundled_folder(name) == folder), str(folder.absolute())
    )


def located(name: str) -> Path:
    """The folder that has this portable name."""
    return bundled_folder(name) if name in BUNDLED else Path(name)


def default_bundled() -> str:
    """The name of the default model, if that is a bundled one, or else `general`."""
    return name if (name := os.environ.get(VARIABLE, "")) in BUNDLED else DEFAULT


def find_model(choice: Choice = None, tagset: str | None = None) -> Path:
    """The folder of the chosen model. A model folder wins over a bundled model's name.

    A folder without a manifest does not, since `general` and `swda` also name corpora. Where
    none is named, it is the bundled model that has `tagset`, or else the default one.
    """
    if (given := _named(choice)) is None:
        return bundled_folder(bundled_with(tagset) or DEFAULT)
    folder = Path(given)
    if given in BUNDLED and not (folder / MANIFEST).is_file():
        folder = bundled_folder(given)
    elif not folder.exists():
        raise DialactError(
            f"{f'{VARIABLE}: ' * (choice is None)}{given} is not a folder, nor a bundled model. "
            f"Give {' or '.join(BUNDLED)}, or a model folder made by `dialact train`."
        )
    return folder


def _named(choice: Choice) -> str | None:
    return (os.environ.get(VARIABLE) or None) if choice is None else os.fspath(choice)


def reachable(choice: Choice = None) -> dict[str, Head]:
    """Every tag set that this choice of model can tag with, the default first."""
    heads = read_manifest(find_model(choice)).heads
    for name in BUNDLED if _named(choice) is None else ():
        heads |= {
            k: v for k, v in read_manifest(bundled_folder(name)).heads.items() if k not in heads
        }
    return heads
