import bz2
import gzip
import zipfile

import numpy as np
import pytest
from toy import write_data

from dialact import DialactError
from dialact.corpora import vectors
from dialact.corpora.vectors import load_vectors

ROWS = {"TEA": [9, 9, 9], "tea": [0.5, -1, 2e-3], "I": [1, 2, 3], "café": [4, 5, 6], "7": [7, 8, 9]}
WANTED = {"tea": ROWS["tea"], "i": ROWS["I"], "café": ROWS["café"], "7": ROWS["7"]}
HEADER = f"{len(ROWS)} 3\n".encode()


def text(prefix="", end="\n"):
    return "".join(f"{prefix}{w} {' '.join(map(str, v))}{end}" for w, v in ROWS.items()).encode()


def binary(end=b"\n"):
    return HEADER + b"".join(
        w.encode() + b" " + np.float32(v).tobytes() + end for w, v in ROWS.items()
    )


def zipped(path, **files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(f"{name}.txt", content)
    return str(path)


FILES = {
    "glove.txt": text() + b". . . 1 2 3\n",
    "windows.txt": b"\xef\xbb\xbf" + text(end="\r\n") + b"\r\n",
    "fasttext.vec": HEADER + text(end=" \n"),
    "word2vec.bin": binary(),
    "word2vec.gz": gzip.compress(binary(end=b"")),
    "deps.words.bz2": bz2.compress(text()),
    "numberbatch.txt.gz": gzip.compress(HEADER + text(prefix="/c/en/")),
}


def loaded(source, dimension=0):
    found = load_vectors(str(source), [*WANTED, "absent"], dimension)
    return {word: pytest.approx(row.tolist()) for word, row in found.items()}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_vectors(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    assert loaded(tmp_path / name) == WANTED
    assert loaded(tmp_path / name, 2) == {word: row[:2] for word, row in WANTED.items()}


def test_of_a_zips_files_the_narrowest_that_is_wide_enough_is_read(tmp_path):
    path = zipped(tmp_path / "glove.zip", README="Hello", wide=text(), narrow="tea 1 1\n")
    assert loaded(path) == WANTED == loaded(path, 3)
    assert loaded(path, 1) == {"tea": [1]}


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("a.txt", text()[:-5], "line 5 has 1 numbers, not 3"),
        ("a.txt", text().replace(b"0.5", b"x"), "line 2 has something other"),
        ("a.txt", text().replace(b"0.5", b"nan"), "not all numbers"),
        ("a.txt", b"<html>Not found</html>", "line 1 is not a word"),
        ("a.txt", b"", "line 1 is not a word"),
        ("a.txt", text().decode().encode("utf-16"), "UTF-8"),
        ("a.vec", b"6 3\n" + text(), "promises 6 words, but it has 5"),
        ("a.bin", binary()[:-4], "ends at word 5 of 5"),
        ("a.bin", b"\xba\x16\x4f\x2f\x0c", "fastText model"),
        ("a.gz", gzip.compress(text(), mtime=0)[:-9], "download it again"),
        ("a.bz2", b"BZh9 nonsense", "download it again"),
        ("a.zip", b"PK", "download it again"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, name, content, phrase):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DialactError, match=phrase):
        loaded(tmp_path / name)


def test_a_changed_file_is_read_again_and_a_dimension_it_lacks_is_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes(text())
    assert loaded(tmp_path / "a.txt", 3)
    (tmp_path / "a.txt").write_text("tea 1 1\n")
    with pytest.raises(DialactError, match="has only 2"):
        loaded(tmp_path / "a.txt", 3)


def test_training_downloads_vectors_by_name_and_reports_their_coverage(
    cli, site, monkeypatch, tmp_path
):
    files, url = site
    monkeypatch.setitem(vectors.PUBLISHED, "glove", f"{url}/glove.zip")
    write_data(tmp_path / "data")
    command = "train", "data", "--architecture", "cnn", "--set", "vectors=glove", "-o", "model"
    cli(*command).assert_refused("cannot download", 'vectors = "PATH"')
    zipped(files / "glove.zip", glove=text())
    assert "Vectors cover 2 of 14 words" in cli(*command).err
