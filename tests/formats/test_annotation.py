"""The traps of ELAN, Praat, CHAT and NIST files."""

from pathlib import Path

import pytest
from samples import elan, pairs, spelled, textgrid, times, turns

import dialact
from dialact import DialactError


def test_stm_and_ctm_mark_up(read):
    stm = ";; note\nf 1 A 0 2 <o> (uh) { @ / a } b;tag { c d / e }\n"
    stm += "f 1 gap 2 3 IGNORE_TIME_SEGMENT_IN_SCORING"
    assert pairs(read("a.stm", stm)) == [("A", "uh a b c d")]
    ctm = "f A * * <ALT_BEGIN>\nf A 0 1 x\nf A * * <ALT>\nf A 0 1 y\nf A * * <ALT_END>\nf A 1 1 z"
    assert pairs(read("a.ctm", ctm)) == [("A", "x z")]


def test_a_ctm_takes_speakers_from_the_rttm_beside_it(read, tmp_path):
    rttm = "SPEAKER f 1 {} {} <NA> <NA> {} <NA> <NA>\n"
    (tmp_path / "a.rttm").write_text(rttm.format(0, 1.1, "Ann") + rttm.format(1.1, 1, "Bo"))
    assert pairs(read("a.ctm", "f 1 0 1 x\nf 1 1 1 y\nf 1 2.5 1 z")) == [
        ("Ann", "x"),
        ("Bo", "y z"),
    ]
    with pytest.raises(DialactError, match="no speakers for the recording 'g'"):
        read("a.ctm", "g 1 0 1 x")


TIERS = {
    "Ann - words": [("so", 0, 0.2), ("sil", 0.2, 1), ("yes", 1, 2)],
    "Ann - utterances": [("<UNSURE>So</UNSURE> <UNIN/>, yes.", 0, 2)],
    "Ann - phones": [("s", 0, 0.1)],
    "Bo": [("<laughs>", 0.5, 1)],
    "comments": [("loud", 0, 2)],
}


def test_tiers_of_speech_are_chosen_and_the_rest_named(read, caplog):
    found = read("a.TextGrid", textgrid(TIERS))
    assert times(found) == [("So,", 0, 0.2), ("yes.", 1, 2), ("<laughs>", 0.5, 1)]
    assert [segment.speaker for segment in found] == ["Ann", "Bo"]
    assert "'comments'" in caplog.text and "--tier" in caplog.text
    assert pairs(read("a.TextGrid", textgrid(TIERS), tiers=["comments"])) == [("", "loud")]
    with pytest.raises(DialactError, match=r"no tier 'Cy'.*'Bo'"):
        read("a.TextGrid", textgrid(TIERS), tiers=["Cy"])


def test_overlapping_tiers_of_words_do_not_interleave(read):
    tiers = {"A words": [("we", 0, 1), ("left", 1, 2), ("so", 5, 6)], "B words": [("oh", 0.5, 1)]}
    assert [word.text for word in read("a.TextGrid", textgrid(tiers)).words] == [
        "we",
        "left",
        "oh",
        "so",
    ]


def test_elan_speech_on_a_dependent_tier(read):
    def child(name, parent, *annotations):
        inner = "".join(
            f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}{i}" ANNOTATION_REF="{ref}">'
            f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
            for i, (ref, text) in enumerate(annotations)
        )
        return f'<TIER TIER_ID="{name}" PARENT_REF="{parent}">{inner}</TIER>'

    nested = child("wd", "tx", ("tx0", "so"), ("tx0", "yes")) + child(
        "tx", "ref@Ann", ("a1", "So yes.")
    )
    xml = elan(turns()[:1]).replace("said@", "ref@").replace("<LINGUISTIC", nested + "<LINGUISTIC")
    found = read("a.eaf", xml)
    assert (found[0].speaker, times(found)) == ("Ann", [("So", 1, 1.75), ("yes.", 1.75, 2.5)])


def test_chat_codes(read):
    main = (
        "+< &-uh <I wan(t)> [//] (.) I nee:d 0a ⌈ball@c⌉ [= toy] &=laughs &*MOT:mhm\n"
        "\txxx , goed [: went] +/? [+ bch] \x15100_900\x15"
    )
    found = read("a.cha", f"@Begin\n*CHI:\t{main}\n%mor:\tx\n\ty\n*MOT:\twww .\n@End")
    assert pairs(found) == [("CHI", "uh I want I need ball, goed?"), ("MOT", "mhm")]
    assert (found[0].start, found[0].end) == (0.1, 0.9)


@pytest.mark.parametrize("bullet", ["_", "882399_", "720075_mute", "Interva_30", "14_mute_NA"])
def test_chat_events_and_broken_bullets_are_not_speech(read, bullet):
    main = f"((laugh)) B & Q (   ) is ((tv on (loud))) shut . •{bullet}•\n        Is it? •5_9•"
    found = read("a.cha", f"@Begin\n*ANN:\t{main}\n*BOB:\t ((clears throat)) \n@End")
    assert pairs(found) == [("ANN", "B & Q is shut. Is it?")]


def test_a_chat_line_without_a_name_is_an_unknown_speaker_s(read):
    found = read("a.cha", "@Begin\n*ANN:\tMine.\n*:\tOoh!\n*:\t ((laugh))\n@End")
    assert pairs(found) == [("ANN", "Mine."), ("Unknown", "Ooh!")]


def test_elan_words_follow_their_previous_annotation(read):
    words = [("w3", "w2", "c"), ("w1", "", "b"), ("w2", "w1", "a")]
    inner = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{id}" ANNOTATION_REF="a1" '
        + f'PREVIOUS_ANNOTATION="{before}"' * bool(before)
        + f"><ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        for id, before, text in words
    )
    tier = f'<TIER TIER_ID="words" PARENT_REF="ref@Ann">{inner}</TIER><LINGUISTIC'
    found = read("a.eaf", elan(turns()[:1]).replace("said@", "ref@").replace("<LINGUISTIC", tier))
    assert [(word.text, word.estimated) for word in found.words] == [(t, True) for t in "bac"]


def test_two_tiers_of_one_participant(read, cli, tiny_model):
    xml = elan(turns()).replace('PARTICIPANT="Bo"', 'PARTICIPANT="Ann"')
    assert pairs(read("a.eaf", xml)) == [("Ann", turn.text) for turn in turns()]
    assert cli("tag", "a.eaf", "-o", "b.eaf", "--model", tiny_model).status == 0
    assert all(segment.act for segment in dialact.read("b.eaf"))
    assert len(dialact.read("b.eaf").words) == len(dialact.read("a.eaf").words)
    beside = {"Ann text": [("oui", 0, 1)], "Ann speech": [("yes", 0, 1)]}
    assert spelled(read("a.TextGrid", textgrid(beside))) == "Ann/oui"


def test_a_chronological_textgrid_is_given_back_with_its_points(cli, tiny_model):
    Path("a.TextGrid").write_text(
        '"Praat chronological TextGrid text file"\n0 2\n2\n"IntervalTier" "Ann" 0 2\n'
        '"TextTier" "marks" 0 2\n1 0 1.5 "I like tea."\n2 0.25 "beep"\n1 1.5 2 ""\n'
    )
    for source, target in ("ab", "bc"):
        cli("tag", f"{source}.TextGrid", "-o", f"{target}.TextGrid", "--model", tiny_model)
    assert [(s.speaker, s.end, s.act) for s in dialact.read("c.TextGrid")] == [("Ann", 1.5, "tell")]
    assert Path("b.TextGrid").read_text() == Path("c.TextGrid").read_text()
    assert '2 0.25\n"beep"' in Path("c.TextGrid").read_text()


def test_chat_s_numbered_overlaps_and_spaced_codes(read):
    lines = "*Speaker 1:\t⌈2so we⌉2 ⌈3 left ⌉3 .\n*MOT :\t⌊2 dollars⌋ ⌊2yes ⌋2 ."
    found = read("a.cha", f"@Begin\n{lines}\n@End")
    assert spelled(found) == "Speaker 1/so we left.|MOT/2 dollars yes."
