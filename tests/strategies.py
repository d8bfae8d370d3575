"""Random conversations for the property tests."""

from hypothesis import strategies as st

from dialact import Conversation, Segment, Word

words = st.one_of(
    st.sampled_from(
        ["yeah", "Uh-huh.", "-", "<Laughter>", "[SEP]", "TURN", "=1+1", "'-", '"', "?"]
    ),
    st.sampled_from(["你好", "ねOK"]),
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), min_size=1, max_size=6),
).filter(lambda text: text.split() == [text])

turns = st.lists(
    st.tuples(
        st.sampled_from("ABCDEFGHIJK"), st.lists(words, min_size=1, max_size=12).map(" ".join)
    ),
    min_size=1,
    max_size=20,
)

acts = st.sampled_from(["sd", "qy", "b", "I", "TURN"])


@st.composite
def labelled(draw, resume_at_once=False):
    """Acts, some resumed after another speaker or, if asked, straight away."""
    segments, latest = [], {}
    for speaker in draw(st.lists(st.sampled_from("ABC"), min_size=1, max_size=12)):
        may_resume = speaker in latest and (resume_at_once or segments[-1].speaker != speaker)
        resumed = may_resume and draw(st.booleans())
        latest[speaker] = latest[speaker] if resumed else draw(acts)
        own = (Word("word", speaker),) * draw(st.integers(1, 3))
        segments.append(Segment(own, latest[speaker], resumed=resumed))
    return Conversation("c", tuple(segments))


def conversation(*rows, id="c"):
    """From rows such as "A sd we left", where "+sd" marks a resumption."""
    segments = []
    for speaker, act, *texts in map(str.split, rows):
        own = tuple(Word(text, speaker) for text in texts)
        segments.append(Segment(own, act.lstrip("+"), resumed=act.startswith("+")))
    return Conversation(id, tuple(segments))
