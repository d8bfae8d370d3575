import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from dialact.core.tagsets import get_tagset
from dialact.corpora import swda
from dialact.corpora.catalogue import CORPORA, SPLITS
from dialact.corpora.download import cache
from dialact.corpora.files import CorpusFiles


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.fixture
def folder(tmp_path):
    """Three made-up meetings in the publisher's layout, and a stale file in no list."""
    root = tmp_path / "unpacked" / "MRDA-Corpus-abc" / "mrda_data"
    for name in ("metadata", *SPLITS):
        (root / name).mkdir(parents=True)
    for split in SPLITS:
        (root / "metadata" / f"{split}_split.txt").write_text(f"B{split}\n")
        (root / split / f"B{split}.txt").write_text("m1|all set?|Q|qy|rt\nf2|sure.|S|s|aa\n")
    (root / "test" / "stale.txt").write_text("m1|old.|S|s|s\n")
    return tmp_path / "unpacked"


@pytest.fixture
def served(folder, site, monkeypatch):
    """The corpus's zip on a loopback server, which the catalogue points to."""
    files, url = site
    monkeypatch.setitem(CORPORA, "mrda", replace(CORPORA["mrda"], url=f"{url}/corpus.zip"))
    return Path(shutil.make_archive(files / "corpus", "zip", folder))


@pytest.mark.parametrize(
    ("tagset", "acts"),
    [("mrda", ["Q", "S"]), ("mrda-general", ["qy", "s"]), ("mrda-full", ["qy", "aa"])],
)
def test_prepare_from_a_folder(cli, folder, tagset, acts):
    command = "corpus", "prepare", "mrda", "--from", folder, "--tagset", tagset, "-o", "out"
    cli(*command).assert_refused("75,067", "--any-edition")  # this copy is not the published one
    assert not Path("out").exists()
    result = cli(*command, "--any-edition")
    assert [record["act"] for record in records("out/test.jsonl")] == acts
    assert "Shriberg" in result.err and "CC BY" in result.err
    Path("out/test.jsonl").write_text("mine")
    cli(*command, "--any-edition").assert_refused("changed since", "--overwrite")


def test_a_download_is_cached(cli, served):
    assert "100%" in cli("corpus", "prepare", "mrda", "-o", "first", "--any-edition").err
    served.unlink()
    assert (
        cli("corpus", "prepare", "mrda", "--text", "lower", "-o", "second", "--any-edition").status
        == 0
    )
    assert [record["text"] for record in records("second/val.jsonl")] == ["all set", "sure"]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda zip: zip.write_bytes(zip.read_bytes()[:99])])
def test_a_failed_download_is_not_kept(cli, served, spoil):
    spoil(served)
    cli("corpus", "prepare", "mrda", "-o", "out").assert_refused("cannot download", "--from")
    assert not list(cache().glob("*")) and not Path("out").exists()


def test_a_damaged_corpus_leaves_no_output(cli, folder):
    next(folder.rglob("Btest.txt")).write_text("m1|cut off")
    cli("corpus", "prepare", "mrda", "--from", folder, "-o", "out").assert_refused("line 1")
    assert not list(Path().glob("out/*"))


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["nope"], "Choose from swda, swda-duran"),
        (["swda", "--tagset", "mrda"], "unknown tag set 'mrda'"),
        (["maptask"], "right corpus"),
    ],
)
def test_mistakes(cli, folder, arguments, phrase):
    cli("corpus", "prepare", *arguments, "--from", folder, "-o", "out").assert_refused(phrase)


def test_swda_mark_up_and_tags():
    raw = "# -- {D Well, } [ we, + we ] met (( in May )), <Laughter> <<faint>>. - / *[[note]]"
    assert swda.clean(raw).split() == ["Well,", "we,", "we", "met,", "<Laughter>.", "-"]
    assert swda.clean("(( )) . /") == ""
    tags = {"sd(^q)^t": "sd", "qy^d": "qy^d", "nn^e": "ng", "^2^g": "^2", "cc,sv": "oo_co_cc"}
    assert {tag: swda.cluster(tag) for tag in tags} == tags


def test_ami_joins_marks_orders_by_time_and_drops_what_has_no_words_or_type(cli):
    def save(name, body):
        Path("ami", name).parent.mkdir(parents=True, exist_ok=True)
        root = f'<n:root xmlns:n="http://nite.sourceforge.net/">{body}</n:root>'
        Path("ami", name).write_text(
            f'<?xml version="1.0" encoding="ISO-8859-1"?>{root}', "latin-1"
        )

    def act(words, typed=True):
        kind = '<n:pointer role="da-aspect" href="t#id(t1)"/>' * typed
        return f'<dact>{kind}<n:child href="w#{words}"/></dact>'

    save("ontologies/da-types.xml", '<da-type n:id="t1" name="inf"/>')
    save(
        "words/ES2004a.A.words.xml",
        '<w n:id="a" starttime="5" endtime="6">Café</w><vocalsound n:id="b"/>'
        '<w n:id="c" starttime="6" endtime="7">T_V_</w><w n:id="d" punc="true">.</w>',
    )
    save("dialogueActs/ES2004a.A.dialog-act.xml", act("id(a)..id(d)") + act("id(b)"))
    save("words/ES2004a.B.words.xml", '<w n:id="a" starttime="1" endtime="2">Hi</w>')
    save("dialogueActs/ES2004a.B.dialog-act.xml", act("id(a)") + act("id(a)", typed=False))
    assert (
        cli("corpus", "prepare", "ami", "--from", "ami", "-o", "out", "--any-edition").status == 0
    )
    found = [(r["speaker"], r["text"], r["start"], r["end"]) for r in records("out/test.jsonl")]
    assert found == [("B", "Hi", 1, 2), ("A", "Café TV.", 5, 7)]
    save("dialogueActs/ES2004a.B.dialog-act.xml", act("id(z)"))
    cli("corpus", "prepare", "ami", "--from", "ami", "-o", "out").assert_refused("do not fit")


SWDA = "swda", "swda.zip"
MRDA = "mrda", "MRDA-Corpus.zip"
MRDA_SIZES = (51, 12, 12), (75_067, 16_433, 16_702)
PUBLISHED = [
    (*SWDA, "swda", (1003, 112, 19), (192_983, 20_174, 4_500), 42),
    ("swda-duran", "Switchboard-Corpus.zip", "swda", (1115, 21, 19), (192_390, 3_272, 4_078), 41),
    (*MRDA, "mrda", *MRDA_SIZES, 5),
    (*MRDA, "mrda-general", *MRDA_SIZES, 12),
    (*MRDA, "mrda-full", *MRDA_SIZES, 51),
    ("maptask", "Maptask-Corpus.zip", "maptask", (102, 13, 13), (21_052, 2_929, 2_762), 12),
    ("ami", "ami.zip", "ami", (98, 20, 20), (77_435, 16_404, 15_845), 15),
]


def test_published_counts_and_that_no_recipe_trains_on_anothers_test_set(shared):
    seen, tested = set(), set()
    for name, archive, tagset, conversations, segments, tags in PUBLISHED:
        corpus = CORPORA[name]
        with closing(CorpusFiles(shared / "corpora" / archive)) as source:
            train, val, test = splits = [
                {c.id: [segment.act for segment in c] for c in corpus.read(source, split, tagset)}
                for split in SPLITS
            ]
        assert tuple(map(len, splits)) == conversations
        sizes = tuple(sum(map(len, split.values())) for split in splits)
        assert sizes == segments == corpus.segments
        acts = {act for split in splits for own in split.values() for act in own}
        assert len(acts) == tags and acts <= get_tagset(tagset).names.keys()
        seen |= {*train, *val}
        tested |= {*test}
    assert len(tested) == 19 + 12 + 13 + 20
    assert not seen & tested


def test_a_published_corpus_is_written_whole_and_without_a_warning(cli, shared):
    source = shared / "corpora" / "Maptask-Corpus.zip"
    result = cli("corpus", "prepare", "maptask", "--from", source, "-o", "out")
    assert result.status == 0 and "Warning" not in result.err
    sizes = tuple(len(records(f"out/{split}.jsonl")) for split in SPLITS)
    assert sizes == CORPORA["maptask"].segments


@pytest.mark.parametrize(("text", "twin"), [("original", ""), ("lower", "-lower")])
def test_swdas_test_set_is_the_papers(cli, shared, monkeypatch, text, twin):
    for split in ("train", "val"):
        monkeypatch.setitem(swda.SPLITS, split, swda.SPLITS[split][:1])
    source = shared / "corpora" / "swda.zip"
    cli("corpus", "prepare", "swda", "--from", source, "--text", text, "-o", "out", "--any-edition")
    wanted = records(shared / "reference" / f"swda-test{twin}.jsonl")
    assert [{key: row[key] for key in wanted[0]} for row in records("out/test.jsonl")] == wanted
