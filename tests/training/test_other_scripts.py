"""A model that is trained on a script without spaces."""

import random
from pathlib import Path

import toy
from reviewing import write_records

import dialact
from dialact.bundle.manifest import read_manifest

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
