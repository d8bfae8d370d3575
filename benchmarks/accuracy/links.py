"""Scores the link rules against people's links in MRDA's meetings and in IRC's group chat."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path

import dialact
from benchmarks.accuracy.linked_corpora import Linked, irc, mrda
from benchmarks.shared.timing import show
from dialact import Conversation
from dialact.analysis.analysed import with_links
from dialact.analysis.roles import completed
from dialact.corpora.files import CorpusFiles

Rule = Callable[[Conversation], dict[int, int]]  # from each question to its first response

_IRC_SAMPLES = {"train": "0", "val": "0", "test": "12"}


def next_of_another(conversation: Conversation, skipped: tuple[str, ...] = ()) -> dict[int, int]:
    segments, found = completed(conversation).segments, {}
    for at, asked in enumerate(segments):
        if asked.act_group == "question":
            for later in range(at + 1, len(segments)):
                if segments[later].speaker != asked.speaker and segments[later].act not in skipped:
                    found[at] = later
                    break
    return found


def ours(conversation: Conversation) -> dict[int, int]:
    return {
        at: segment.links.response_index
        for at, segment in enumerate(with_links(conversation))
        if segment.act_group != "action" and segment.links.got_response
    }


def without_times(conversation: Conversation) -> dict[int, int]:
    segments = (
        replace(s, words=tuple(dialact.Word(w.text, w.speaker) for w in s.words))
        for s in conversation
    )
    return ours(replace(conversation, segments=tuple(segments)))


_NO_CONTENT = ("b", "fh", "fg", "h", "%", "acknowledgement", "hold", "abandoned")
RULES: dict[str, Rule] = {
    "The next segment of another speaker": next_of_another,
    "The same, skipping backchannels, holds and fragments": partial(
        next_of_another, skipped=_NO_CONTENT
    ),
    "dialact": ours,
    "dialact, with the times removed": without_times,
}


def rows_of(given: Conversation, tagged: Conversation) -> list[int]:
    """For each tagged segment, the given row that holds its first word."""
    rows = [row for row, segment in enumerate(given) for _ in segment.words]
    starts = accumulate((len(segment.words) for segment in tagged), initial=0)
    return [rows[start] for start in list(starts)[:-1]]


def score(title: str, pairs: Iterable[tuple[Linked, Conversation]], any_row: bool = False) -> None:
    """With `any_row` people marked no questions, so those that the model found are scored."""
    counts = {name: Counter[str]() for name in RULES}
    for (given, responses), tagged in pairs:
        rows = rows_of(given, tagged)
        if any_row:
            asked = {rows[at] for at, s in enumerate(tagged) if s.act_group == "question"}
            responses = {row: response for row, response in responses.items() if row in asked}
        wanted = {pair for pair in responses.items() if pair[1] is not None}
        for name, rule in RULES.items():
            by_row = {rows[question]: rows[answer] for question, answer in rule(tagged).items()}
            found = {pair for pair in by_row.items() if not any_row or pair[0] in responses}
            counts[name].update(
                right=len(found & wanted), found=len(found), wanted=len(wanted), all=len(responses)
            )
    total = counts["dialact"]
    print(f"\n{title}: {total['all']:,} questions, {total['wanted']:,} with a response\n")
    rows = []
    for name, count in counts.items():
        right, found, wanted = (count[key] for key in ("right", "found", "wanted"))
        shares = right / found, right / wanted, 2 * right / (found + wanted)
        rows.append((name, *(f"{100 * share:.1f}" for share in shares)))
    show(("Rule", "Precision", "Recall", "F1"), rows)


def run(options: argparse.Namespace) -> None:
    tagger = dialact.load(options.model, threads=options.threads)
    if options.mrda:
        meetings = list(mrda(CorpusFiles(options.mrda), options.split))
        score("MRDA, given acts", ((meeting, meeting.conversation) for meeting in meetings))
        tagset = "mrda-general" if "mrda-general" in tagger.tagsets else None
        given = (meeting.conversation for meeting in meetings)
        tagged = tagger.pipe(given, tagset=tagset, keep_segments=True)
        score("MRDA, predicted acts on the given rows", zip(meetings, tagged, strict=True))
    if options.irc:
        logs = list(irc(CorpusFiles(options.irc), _IRC_SAMPLES[options.split]))
        tagged = tagger.pipe(log.conversation for log in logs)
        score("IRC, predicted segments and acts", zip(logs, tagged, strict=True), any_row=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mrda", type=Path, help="MRDA-Corpus.zip")
    parser.add_argument("--irc", type=Path, help="irc-disentanglement.zip")
    parser.add_argument("--split", choices=_IRC_SAMPLES, default="val")
    parser.add_argument("--model", default="swda")
    parser.add_argument("--threads", type=int)
    run(parser.parse_args())
