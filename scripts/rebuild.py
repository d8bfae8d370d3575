"""Rebuilds a bundled model and its whole card. If it stops, run it again to go on.

    python scripts/rebuild.py general work
    python scripts/rebuild.py swda work --card-only

WORK keeps the prepared corpora, each finished stage and the checkpoints. To train a stage again,
delete its folder there and those of the later stages.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dialact.bundle.bundled import BUNDLED, bundled_folder
from dialact.bundle.manifest import open_model, write_manifest
from dialact.core.files import staged
from dialact.corpora.catalogue import CORPORA
from dialact.corpora.multilingual.parts import LANGUAGES
from dialact.corpora.prepare import ABOUT
from dialact.training.architectures import read_toml, resolve

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))

from benchmarks.accuracy.swda import ARCHIVES  # noqa: E402

# Training frees and takes back gigabytes a step. This has glibc keep them, which is faster.
KEEP_MEMORY = (
    "glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184"
)
SWDA_HEADS = {
    tagset: name for name in ("swda", "mrda", "maptask", "ami") for tagset in CORPORA[name].tagsets
}


def python(*arguments: object) -> None:
    environment = {"GLIBC_TUNABLES": KEEP_MEMORY, "DIALACT_CACHE": "cache"} | dict(os.environ)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, (str(ROOT), os.getenv("PYTHONPATH"))))
    if status := subprocess.call([sys.executable, *map(str, arguments)], env=environment):
        sys.exit(status)


def prepare(corpus: str, folder: str, source: Path | None, *flags: str) -> None:
    if not Path(folder, ABOUT).exists():
        given = ("--from", source) if source else ()
        python("-m", "dialact", "corpus", "prepare", corpus, *given, *flags, "-o", folder)


def prepare_general(archives: Path | None) -> None:
    prepare("general", "data/general", archives, "--unlabelled")
    python(ROOT / "scripts" / "taught_labels.py", "restore", ".")


def prepare_multilingual(archives: Path | None) -> None:
    if not archives:
        sys.exit("give --archives, with tatoeba.zip, MIAM.zip and XDailyDialog.zip")
    prepare("multilingual", "data/multilingual", archives, "--unlabelled")
    recipe = read_toml(ROOT / "recipes" / "multilingual" / "first-stage.toml")
    if not Path(pieces := recipe["pieces"]).exists():
        python(ROOT / "scripts" / "choose_pieces.py", recipe["base"], pieces, "en", *LANGUAGES)
    if not (folder := Path("data/multilingual/sources/tatoeba")).exists():
        python(ROOT / "scripts" / "label_tatoeba.py", archives / "tatoeba.zip", folder)


def prepare_swda(archives: Path | None) -> None:
    for tagset, corpus in SWDA_HEADS.items():
        prepare(
            corpus, f"data/{tagset}", archives and archives / ARCHIVES[corpus], "--tagset", tagset
        )


def prepare_swda_next(archives: Path | None) -> None:
    prepare_general(archives)  # for its unlabelled speech
    prepare_swda(archives)


def measure_general(model: Path, archives: Path | None) -> None:
    card = "--model", model, "--card"
    given = ("--archives", archives) if archives else ()
    python("-m", "benchmarks.accuracy.people", *given, "--corpora", "forms", *card)
    python("-m", "benchmarks.accuracy.general", "data/general", *card)
    python("-m", "benchmarks.accuracy.leave_one_out", "data/general", "folds", *card)


def measure_multilingual(model: Path, archives: Path | None) -> None:
    card = "--model", model, "--card"
    python("-m", "benchmarks.accuracy.languages", "data/multilingual", archives, *card)


def measure_swda(model: Path, archives: Path | None) -> None:
    given = ("--archives", archives) if archives else ()
    python(
        "-m", "benchmarks.accuracy.swda", *given, "--corpora", "forms", "--model", model, "--card"
    )


class Build(NamedTuple):
    prepare: Callable[[Path | None], None]
    data: str
    stages: tuple[str, ...]  # recipes, each of which may name the folders of those before it
    measure: Callable[[Path, Path | None], None]


BUILDS = {
    "general": Build(
        prepare_general,
        "data/general/sources",
        ("first-stage", "second-teacher", "second-stage", "student"),
        measure_general,
    ),
    "swda": Build(
        prepare_swda, "data", ("first-stage", "second-stage", "teacher", "student"), measure_swda
    ),
    "swda-next": Build(prepare_swda_next, "data", ("teacher", "student"), measure_swda),
    "multilingual": Build(
        prepare_multilingual,
        "data/multilingual/sources",
        ("../general/teacher", "first-stage", "student"),
        measure_multilingual,
    ),
}


def train(name: str, stage: str, changes: list[str]) -> None:
    recipe = ROOT / "recipes" / name / f"{stage}.toml"
    stage = recipe.stem
    if not Path(stage).exists():
        flags = (part for change in changes for part in ("--set", change))
        python("-m", "dialact", "train", BUILDS[name].data, "--recipe", recipe, *flags, "-o", stage)
    else:
        used = resolve(open_model(Path(stage))[0].training["settings"])
        if not changes and used != resolve(read_toml(recipe)):
            print(
                f"Warning: {stage} was trained with other settings than {recipe}.", file=sys.stderr
            )


def claim(name: str) -> None:
    """Models' stages share names, so one would be taken for another's."""
    if (file := Path("model.txt")).exists() and (owner := file.read_text("utf-8")) != name:
        sys.exit(f"{Path.cwd()} is the work folder of {owner}. Give {name} one of its own.")
    file.write_text(name, "utf-8")


def run(options: argparse.Namespace) -> None:
    build, archives = BUILDS[options.model], options.archives and options.archives.resolve()
    if options.model not in BUNDLED and not (options.output or options.only or options.until):
        sys.exit(f"{options.model} is not bundled, so give -o FOLDER")
    output = (options.output or bundled_folder(options.model)).resolve()
    if output.exists():
        open_model(output)  # nothing but a model is replaced
    options.work.mkdir(parents=True, exist_ok=True)
    os.chdir(options.work)
    claim(options.model)
    build.prepare(archives)
    if options.only:
        train(options.model, options.only, options.set)
        return
    for stage in () if options.card_only else build.stages:
        train(options.model, stage, options.set)
        if stage == options.until:
            return
    with staged(output) as model:
        shutil.copytree(output if options.card_only else build.stages[-1], model)
        write_manifest(replace(open_model(model)[0], benchmarks=()), model)
        build.measure(model, archives)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("model", choices=BUILDS)
    add("work", type=Path, metavar="WORK")
    add("--archives", type=Path, help="a folder with the publishers' archives; default: download")
    add("-o", "--output", type=Path, help="default: the bundled model's own folder")
    add("--card-only", action="store_true", help="keep the weights, and measure them again")
    add(
        "--only", metavar="RECIPE", help="train this one of the model's recipes into WORK, and stop"
    )
    add("--until", metavar="STAGE", help="stop after this stage")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="such as matmul_precision=float",
    )
    run(parser.parse_args())
