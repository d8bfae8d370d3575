// The report as a file. Its address holds the view, so that Back, a reload and a bookmark keep it.

/** A segment record from the array that contents.py made of it. */
function unpack({ speakers, rows }, index) {
  const [who, text, act, confidence, start, end, flags, ...links] = rows[index];
  const [responds_to, response, response_delay, response_stance, unanswered_confidence] = links;
  return {
    ...{ speaker: speakers[who], text, act, confidence, start, end, responds_to, response_delay },
    ...{ response_stance, unanswered_confidence },
    resumed: Boolean(flags & 1),
    checked: Boolean(flags & 2),
    isNote: Boolean(flags & 4),
    words: flags >> 3,
    got_response: (response ?? null) === null ? null : response >= 0,
    response_index: response,
  };
}

const data = JSON.parse(byId("data").textContent);
for (const conversation of data.conversations) {
  let segments;
  const get = () => (segments ??= conversation.rows.map((_, index) => unpack(conversation, index)));
  Object.defineProperty(conversation, "segments", { get });
}

const hasOverview = data.conversations.length !== 1 || Boolean(data.comparison);
const remember = (state, isStep) => history[isStep ? "pushState" : "replaceState"](null, "", address(state));
const overview = new Overview(byId("report"), data, () => remember(overview.filters));
const listening = new Listening();
const report = new Report(byId("report"), data, {
  links: hasOverview ? [h("a", { href: "#" }, "Overview")] : [],
  about: (conversation) => [
    Boolean(data.comparison) && h("p", { id: "membership" }, membership(data.comparison, conversation)),
    listening.line(conversation),
  ],
  findings: findingSections,
  onPick: (conversation, index) => listening.play(conversation, index),
  onChange: (isStep) => remember({ c: data.conversations[report.current].id, ...report.filters, at: report.at }, isStep),
});

let leftAt = 0; // how far down the overview was, when a link led out of it

function show() {
  const { c, at, ...filters } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const current = hasOverview ? data.conversations.findIndex(({ id }) => id === c) : 0;
  if (byId("totals")) leftAt = scrollY;
  if (current < 0) {
    overview.filters = { speaker: filters.speaker, text: filters.text };
    overview.draw();
    return scrollTo(0, leftAt);
  }
  Object.assign(report, { current, filters, at: null });
  report.draw();
  if (/^\d+$/.test(at) && report.segments[at]) report.reveal(Number(at));
  else scrollTo(0, 0);
}

// A browser scrolls to the top for a link to a fragment that no element has, before it tells us.
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  show();
});
history.scrollRestoration = "manual";
addEventListener("popstate", show);
show();
