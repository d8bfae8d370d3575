"""Word vectors in their publishers' formats, streamed so that only the wanted rows are held."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.corpora.download import cache, cache_key, fetch
from dialact.text.tokens import Floats

PUBLISHED = {
    "glove": "https://nlp.stanford.edu/data/glove.840B.300d.zip",
    "word2vec": "https://github.com/piskvorky/gensim-data/releases/download/"
    "word2vec-google-news-300/word2vec-google-news-300.gz",
    "fasttext": "https://dl.fbaipublicfiles.com/fasttext/vectors-english/wiki-news-300d-1M.vec.zip",
    "dependency": "https://u.cs.biu.ac.il/~yogo/data/syntemb/deps.words.bz2",
    "numberbatch": "https://conceptnet.s3.amazonaws.com/downloads/2019/numberbatch/"
    "numberbatch-en-19.08.txt.gz",
}

_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_LONGEST_LINE, _MOST_SPACES_IN_A_WORD = 2**20, 8
_NUMBERS = re.compile(rb"\S+( +[-+.\deE]+)+\s*")

# A word, and a function that parses its vector, which only wanted words need.
_Row = tuple[bytes, Callable[[], NDArray[Any]]]


def load_vectors(source: str, words: Collection[str], dimension: int = 0) -> dict[str, Floats]:
    """The vectors that a file, or a published set, has for these words; 0 takes every column.

    A word that the file lacks takes the vector of its first spelling in another case.
    """
    if source in PUBLISHED:
        url = PUBLISHED[source]
        path = fetch(url.rpartition("/")[2], url, 'vectors = "PATH"')
    elif not (path := Path(source)).is_file():
        raise DialactError(
            f"vectors is {source!r}, which is not a file, nor one of random, {', '.join(PUBLISHED)}"
        )
    try:
        member = _member(path, dimension) if path.suffix.lower() == ".zip" else ""
        # A study asks again and again, and streaming gigabytes takes minutes.
        kept = cache() / "vectors" / f"{cache_key(path, member, sorted(words))}.npy"
        if not kept.exists():
            table = _read(path, member, sorted(words))
            with staged(kept) as scratch, scratch.open("wb") as file:
                np.save(file, table)
    except (ValueError, EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise DialactError(
            f"{path}: cannot read word vectors: {error}. Mend the file, or download it again."
        ) from None
    table = np.load(kept)
    if dimension > table.shape[1]:
        raise DialactError(f"dimension is {dimension}, but {path} has only {table.shape[1]}")
    rows = zip(sorted(words), table[:, : dimension or None], strict=True)
    return {word: row for word, row in rows if not np.isnan(row[0])}


def _member(path: Path, dimension: int) -> str:
    """Of a zip's files, the narrowest that has `dimension` columns, or else the widest."""
    with zipfile.ZipFile(path) as archive:
        widths = {}
        for name in archive.namelist():
            if re.fullmatch(r"(?!__MACOSX|(.*/)?(?i:readme|licen)).*\.(txt|vec|bin|words)", name):
                with archive.open(name) as stream:
                    widths[name] = _rows(stream)[0]
    if not widths:
        raise ValueError("it holds no .txt, .vec or .bin file")
    enough = [name for name, width in widths.items() if 0 < dimension <= width]
    return min(enough, key=widths.__getitem__, default=max(widths, key=widths.__getitem__))


def _read(path: Path, member: str, words: list[str]) -> Floats:
    """A row for each word, of NaN where the file has none."""
    folded: dict[str, list[int]] = {}
    for number, word in enumerate(words):
        folded.setdefault(word.lower(), []).append(number)
    with ExitStack() as files:
        if member:
            stream = files.enter_context(zipfile.ZipFile(path)).open(member)
        else:
            stream = _OPENERS.get(path.suffix.lower(), partial(open, mode="rb"))(path)
        width, rows = _rows(files.enter_context(stream))
        table = np.full((len(words), width), np.nan, np.float32)
        for spelling, parse in rows:
            word = spelling.decode(errors="replace").removeprefix("/c/en/")  # Numberbatch's keys
            for number in folded.get(word.lower(), ()):
                if words[number] == word or np.isnan(table[number, 0]):
                    table[number] = parse()
                    if not np.isfinite(table[number]).all():
                        raise ValueError(f"the vector of {word!r} is not all numbers")
    return table


def _rows(raw: Any) -> tuple[int, Iterator[_Row]]:
    """The vectors' width and their rows. word2vec's header gives the rows and the width."""
    stream = io.BufferedReader(raw, _LONGEST_LINE)
    first = stream.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
    if first.startswith(_FASTTEXT_MODEL):
        raise DialactError("that .bin is a fastText model. Give the .vec file published beside it.")
    lines = iter(partial(stream.readline, _LONGEST_LINE), b"")
    if not (header := re.fullmatch(rb"(\d+) +([1-9]\d{0,3})\s*", first)):
        if not _NUMBERS.fullmatch(first):
            raise ValueError("line 1 is not a word and its numbers, in UTF-8 with spaces between")
        width = len(first.split()) - 1
        return width, _text_rows(chain([first], lines), width, None)
    count, width = map(int, header.groups())
    line = stream.peek(_LONGEST_LINE).partition(b"\n")[0]
    if _NUMBERS.fullmatch(line) and len(line.split()) > min(width, 2):
        return width, _text_rows(lines, width, count)
    return width, _binary_rows(stream, width, count)


def _text_rows(lines: Iterator[bytes], width: int, count: int | None) -> Iterator[_Row]:
    rows = 0
    for number, line in enumerate(lines, 1 + (count is not None)):
        if not (line := line.rstrip()):
            continue
        if not width <= (spaces := line.count(b" ")) < width + _MOST_SPACES_IN_A_WORD:
            raise ValueError(f"line {number} has {spaces} numbers, not {width}")
        word, _, numbers = line.partition(b" ")
        rows += 1
        if spaces == width:  # GloVe has a few words with spaces, which no token matches
            yield word, partial(_parsed, numbers, number)
    if count not in (None, rows):
        raise ValueError(f"its header promises {count:,} words, but it has {rows:,}")


def _parsed(numbers: bytes, line: int) -> Floats:
    try:
        return np.array(numbers.split(b" "), np.float32)
    except ValueError:
        raise ValueError(f"line {line} has something other than numbers after its word") from None


def _binary_rows(stream: io.BufferedReader, width: int, count: int) -> Iterator[_Row]:
    size, block, at = 4 * width, b"", 0
    for number in range(count):
        if len(block) - at < size + 4096:
            block, at = block[at:] + stream.read(_LONGEST_LINE), 0
        space = block.find(b" ", at)
        if space < 0 or space + size >= len(block):
            raise ValueError(f"it ends at word {number + 1:,} of {count:,}")
        yield block[at:space].lstrip(b"\n"), partial(np.frombuffer, block, "<f4", width, space + 1)
        at = space + 1 + size
    if (block[at:] + stream.read(2)).strip():
        raise ValueError(f"it goes on after the {count:,} words that its header promises")
