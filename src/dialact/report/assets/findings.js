// The lists of unanswered questions and follow-ups, whose entries lead to their places.

const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, v]) => v || v === 0))}`;

const FINDINGS = [
  {
    id: "unanswered",
    key: "unanswered",
    title: "Unanswered questions",
    unknown: "They are found only in English, among two or more speakers, and where acts have groups",
  },
  {
    id: "follow-ups",
    key: "followUps",
    title: "Follow-ups",
    unknown: "They are found only in English, and where acts have groups",
  },
];
const BY_A_MODEL = " Found by a model, which misses some and lists others wrongly.";

const findingsIn = (conversation, { key }) =>
  (conversation[key] ?? []).map(([at, confidence, when]) => ({
    ...{ id: conversation.id, at, confidence, when },
    ...wholeAct(conversation, at),
  }));

function findingList(findings, withPlace) {
  const item = ({ id, at, text, speaker, confidence, when, response }) =>
    h(
      "li",
      {},
      h("a", { href: address({ c: id, at }), dir: "auto" }, text),
      h(
        "span",
        { class: "note" },
        nameOf(speakerName(speaker)),
        withPlace && [" in ", nameOf(id)],
        Boolean(when) && [". When: ", h("b", {}, nameOf(when))],
        Boolean(response) && [". Response: ", h("q", { dir: "auto" }, opening(response, 60))],
        `. Confidence ${confidence.toFixed(2)}`,
      ),
    );
  return h("ol", { class: "found" }, findings.map(item));
}

/** Both lists of one conversation. */
function findingSections(conversation) {
  return FINDINGS.map((kind) => {
    if (!conversation[kind.key]) return section(kind.id, kind.title, `Unknown. ${kind.unknown}.`);
    const found = findingsIn(conversation, kind);
    const count = found.length ? `${found.length.toLocaleString("en")} in all.` : "None.";
    return section(kind.id, kind.title, count + BY_A_MODEL, found.length > 0 && findingList(found, false));
  });
}

/** Who said the act that begins at this segment, the words of all its pieces, and of its response. */
function wholeAct(conversation, at) {
  const first = unpack(conversation, at);
  const texts = [first.text];
  for (let index = at + 1; index < conversation.rows.length; index++) {
    const { speaker, act, resumed, text } = unpack(conversation, index);
    if (speaker !== first.speaker) continue;
    if (!resumed || act !== first.act) break;
    texts.push(text);
  }
  const response = first.got_response && unpack(conversation, first.response_index).text;
  return { speaker: first.speaker, text: texts.join(" "), response };
}
