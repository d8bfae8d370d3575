// Corrections to a list of segments. Each gives a new list, so that an old one can undo it.

/** A segment like `segment` with other words, each a [text, start, end]. */
function withWords(segment, words) {
  const times = (i) => words.map((word) => word[i]).filter((time) => time !== null);
  const start = words[0][1] === null ? null : times(1).reduce((a, b) => Math.min(a, b));
  const end = words.at(-1)[2] === null ? null : times(2).reduce((a, b) => Math.max(a, b), start ?? 0);
  return { ...segment, words, start, end, text: words.map(([text]) => text).join(" ") };
}

/** The index of the same speaker's segment before (-1) or after (1) this one, or else -1. */
function neighbour(segments, index, step) {
  let other = index + step;
  while (segments[other] && segments[other].speaker !== segments[index].speaker) other += step;
  return segments[other] ? other : -1;
}

/** Give every piece of an interrupted act this act, and mark them as checked. */
function setAct(segments, index, act) {
  const changed = [...segments];
  let at = index;
  while (segments[at].resumed && neighbour(segments, at, -1) >= 0) at = neighbour(segments, at, -1);
  do {
    changed[at] = { ...segments[at], act, confidence: null, checked: true };
    at = neighbour(segments, at, 1);
  } while (segments[at]?.resumed);
  return changed;
}

/** Cut before a word. The model never judged the halves, so they come first in the review. */
function split(segments, index, word) {
  const segment = { ...segments[index], confidence: null, checked: false };
  const first = withWords(segment, segment.words.slice(0, word));
  const second = withWords({ ...segment, resumed: false }, segment.words.slice(word));
  return segments.toSpliced(index, 1, first, second);
}

const canJoin = (segments, index) =>
  index >= 0 && segments[index].speaker === segments[index + 1]?.speaker;

/** Join a segment and the next under one act. */
function join(segments, index, act) {
  const words = [...segments[index].words, ...segments[index + 1].words];
  return setAct(segments.toSpliced(index, 2, withWords(segments[index], words)), index, act);
}

function setResumed(segments, index, resumed) {
  const { act } = segments[resumed ? neighbour(segments, index, -1) : index];
  return setAct(segments.with(index, { ...segments[index], resumed }), index, act);
}

/** The index of the least confident segment that is not checked, or else -1. */
function leastConfident(segments) {
  const sure = (index) => segments[index].confidence ?? 0;
  return segments.reduce(
    (least, { checked }, i) => (!checked && (least < 0 || sure(i) < sure(least)) ? i : least),
    -1,
  );
}

/** Segment records, as `dialact train` reads them. */
function toJsonl({ conversations, tags }) {
  const names = new Map(tags.map(({ tag, name }) => [tag, name]));
  const lines = conversations.flatMap(({ id, segments }) =>
    segments.map(({ speaker, text, act, confidence, start, end, resumed, checked = false }) => {
      const record = { conversation: id, speaker, text, act, act_name: names.get(act) };
      return `${JSON.stringify({ ...record, confidence, start, end, resumed, checked })}\n`;
    }),
  );
  return lines.join("");
}

/** The records of a file that `toJsonl` wrote, or else null. */
function fromJsonl(text) {
  try {
    const records = text.trim().split("\n").map((line) => JSON.parse(line));
    return records.every(({ checked }) => typeof checked === "boolean") ? records : null;
  } catch {
    return null;
  }
}
