"""A model that is trained on a script without spaces."""

import random
from pathlib import Path

import toy
from reviewing import write_records
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModel

import dialact
from dialact.bundle.manifest import read_manifest
from dialact.core.words import split_words
from dialact.text.normalise import Style
from dialact.text.tokens import Featuriser, Vocabulary
from dialact.text.units import units
from dialact.training.joint.model import word_table
from dialact.training.joint.pieces import keep_pieces

THINGS = "茶", "雨", "书"


def test_it_learns_to_cut_inside_a_turn_and_lists_its_language(cli, monkeypatch):
    monkeypatch.setattr(toy, "THINGS", [*"茶雨书你我喜欢吗好的"])
    chance = random.Random(0)
    kinds = ("你喜欢{}吗？", "ask"), ("我喜欢{}。", "tell")
    for number in range(14):
        rows = [
            (chance.choice("AB"), text.format(chance.choice(THINGS)), act)
            for text, act in chance.choices(kinds, k=30)
        ]
        write_records(f"data/{number}.jsonl", rows)
    Path("recipe.toml").write_text(f'{toy.RECIPE}epochs = 4\nbase = "{toy.write_base("base")}"\n')
    assert (
        cli("train", *Path("data").iterdir(), "--recipe", "recipe.toml", "-o", "model").status == 0
    )
    assert read_manifest(Path("model")).languages == ("zh",)

    turn = "A", "我喜欢茶。你喜欢书吗？我喜欢雨"
    wanted = [("我喜欢茶。", "tell"), ("你喜欢书吗？", "ask"), ("我喜欢雨", "tell")]
    tagger = dialact.load("model")
    tagged, live = tagger.tag(dialact.Conversation.from_turns([turn])), tagger.stream()
    assert [(s.text, s.act) for s in tagged] == wanted
    assert [(s.text, s.act) for s in (*live.add(*turn), *live.close())] == wanted
    refusal = cli("tag", "--model", "model", stdin="A: How are you?\nB: I am fine.\n")
    refusal.assert_refused("in English", "only Chinese")


def test_a_cut_vocabulary_keeps_its_rows_and_reads_its_pieces_whole(tmp_path):
    pieces = ["<s>", "<unk>", "▁", "ま", "し", "た", "ました", "▁the", "t", "h", "e", "雨"]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.add_special_tokens([*pieces[:2], "<mask>"])
    encoder = AutoModel.from_pretrained(toy.write_base(tmp_path))
    before = word_table(encoder).detach().clone()

    cut = keep_pieces(encoder, tokenizer, pieces[2:7] + pieces[8:11])
    assert cut.encode("the 雨").tokens[:4] == ["▁", "t", "h", "e"]
    assert cut.encode("雨").ids[-1] == 1 and cut.get_vocab_size() == len(word_table(encoder)) == 10
    assert word_table(encoder)[cut.token_to_id("t")].equal(before[pieces.index("t")])
    featuriser = Featuriser(cut, Vocabulary(0, 0, 1, 10), Style())
    read = units(split_words("しました。また", "A"), featuriser.first_unit)
    assert [word.text for word in read] == ["し", "ました。", "ま", "た"]
    assert featuriser.spell("ました。")[0] == (cut.token_to_id("ました"),)
