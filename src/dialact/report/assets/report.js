// Draws tagged conversations. Every string enters the page as a text node or an attribute's value.

const byId = (id) => document.getElementById(id);

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child !== false) element.append(child);
  return element;
}

const SWATCHES = 16; // eight colours, plain and then striped; rarer acts are white

const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const speakerName = (speaker) => speaker || "Unnamed";
const isAct = (segment) => !segment.resumed && !segment.isNote;
const isGuess = (segment) => !segment.checked && typeof segment.confidence === "number";
const joined = (parts, between) => parts.map((part, index) => [index > 0 && between, part]);

/** A user's name for something. Its direction stays inside it, and a line may end between its parts. */
const nameOf = (text) =>
  h("bdi", {}, text.split(/(?<=[_@./])(?=\p{L})/u).map((part, index) => [index > 0 && h("wbr"), part]));

/** The start of a text, cut between whole characters as a reader sees them. */
function opening(text, length) {
  if (text.length <= length) return text;
  opening.characters ??= new Intl.Segmenter();
  return `${text.slice(0, opening.characters.segment(text).containing(length).index)}…`;
}

function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  const two = (number) => String(number % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(whole)}`;
}

/** Each value with its number of uses, the commonest first. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]));
}

function table(label, header, rows) {
  const row = ([first, ...rest]) =>
    h("tr", {}, h("th", { scope: "row" }, first), rest.map((cell) => h("td", {}, cell)));
  const head = h("tr", {}, header.map((name) => h("th", { scope: "col" }, name)));
  return h(
    "div",
    { class: "scrolls", tabindex: 0, role: "region", "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(row))),
  );
}

const section = (id, title, note, ...content) =>
  h("section", { id }, h("h2", {}, title), note && h("p", { class: "note" }, note), ...content);

class Report {
  /** `onChange` is called when the reader changes the conversation, a filter or the marked segment.
   * Its argument is true for a step that Back should undo. `about` gives a line for under the title.
   * `onPick` is called with the conversation and the index of a segment that is clicked.
   * `findings` gives a conversation's sections for beside the transcript. */
  constructor(root, { conversations, tags }, { onChange, onPick, about, findings, links = [] } = {}) {
    Object.assign(this, { root, conversations, onChange, onPick, about, findings, links });
    Object.assign(this, { current: 0, filters: {}, at: null });
    this.tags = new Map(tags.map((tag) => [tag.tag, tag]));
    // Tags that bring their counts spare a large report from unpacking every conversation.
    const acts = tags.every((tag) => "count" in tag)
      ? tags.toSorted((a, b) => b.count - a.count).map((tag) => tag.tag)
      : [...tally(conversations.flatMap((c) => c.segments.map(({ act }) => act))).keys()];
    this.ranks = new Map(acts.map((act, rank) => [act, rank]));
  }

  /** A link that scrolls to a section, and leaves the address for the page's own state. */
  static jump(id, text) {
    const click = (event) => {
      event.preventDefault();
      byId(id).tabIndex = -1;
      byId(id).focus({ preventScroll: true });
      byId(id).scrollIntoView();
    };
    return h("a", { href: `#${id}`, click }, text);
  }

  static groups = ["question", "statement", "response", "action", "social", "other"];

  get segments() {
    return this.conversations[this.current].segments;
  }

  draw() {
    this.said = this.segments.filter((segment) => !segment.isNote);
    this.speakers = [...new Set(this.said.map((segment) => segment.speaker))];
    this.acts = this.segments.filter(isAct);
    this.counts = tally(this.acts.map((segment) => segment.act));
    for (const { act } of this.said) if (!this.counts.has(act)) this.counts.set(act, 0);
    const used = new Set([...this.counts.keys()].map((act) => this.group(act)));
    this.groups = Report.groups.filter((group) => used.has(group));
    this.timeline = new ReportTimeline(this);
    this.transcript = new ReportTranscript(this);
    const tables = new ReportTables(this);
    const findings = this.findings?.(this.conversations[this.current]) ?? [];
    this.root.replaceChildren(
      this.heading(findings),
      this.timeline.draw(),
      h(
        "div",
        { class: "columns" },
        this.transcript.draw(),
        h("div", {}, findings, tables.counts(), tables.sequences(), tables.legend()),
      ),
    );
    this.applyFilters();
    tables.fit();
  }

  colour(act) {
    if (!this.ranks.has(act)) this.ranks.set(act, this.ranks.size);
    const rank = this.ranks.get(act);
    return rank < SWATCHES ? `c${rank % 8}${rank < 8 ? "" : " striped"}` : "rare";
  }

  name(act) {
    return this.tags.get(act).name;
  }

  group(act) {
    return this.tags.get(act).group;
  }

  label(act, ...after) {
    const swatch = h("span", { class: `swatch ${this.colour(act)}` });
    return h("span", { class: "label" }, swatch, h("span", {}, nameOf(this.name(act)), after));
  }

  heading(findings) {
    const { id } = this.conversations[this.current];
    const words = this.said.reduce((sum, segment) => sum + segment.words, 0);
    const facts = [
      plural(this.speakers.length, "speaker"),
      plural(words, "word"),
      `${plural(this.acts.length, "act")} in ${plural(this.said.length, "segment")}`,
    ];
    const checked = this.said.filter((segment) => segment.checked).length;
    if (checked) facts.push(`${checked.toLocaleString("en")} of them checked`);
    const source = this.said.some(isGuess) ? " Labelled by a model, which makes mistakes." : "";
    const change = (event) => {
      Object.assign(this, { current: event.target.selectedIndex, filters: {}, at: null });
      this.draw();
      this.onChange?.();
      byId("conversation").focus();
    };
    const options = this.conversations.map(({ id }, i) =>
      h("option", { selected: i === this.current }, id),
    );
    const parts = {
      transcript: "Transcript",
      ...Object.fromEntries(findings.map(({ id, firstChild }) => [id, firstChild.textContent])),
      ...{ counts: "Counts", sequences: "Sequences", legend: "Legend" },
    };
    return h(
      "header",
      {},
      h("h1", {}, nameOf(id)),
      this.about?.(this.conversations[this.current]) ?? false,
      h("p", { class: "note" }, `${facts.join(", ")}.${source}`),
      h(
        "nav",
        { class: "controls", "aria-label": "Parts of the report" },
        this.links,
        options.length > 1 &&
          h("label", {}, "Conversation", h("select", { id: "conversation", change }, options)),
        Object.entries(parts).map(([id, text]) => Report.jump(id, text)),
      ),
    );
  }

  applyFilters() {
    this.timeline.fade(this.transcript.filter());
  }

  /** Scroll to a segment and mark it. One that the filters hide is shown beside those that pass. */
  reveal(index) {
    this.mark(index);
    this.transcript.scrollTo(index);
  }

  mark(index) {
    this.at = index;
    this.transcript.mark(index);
    this.onChange?.();
  }

  /** Drop the filters, and show this segment among its neighbours. */
  showInContext(index) {
    this.mark(index);
    this.filters = {};
    this.applyFilters();
    this.onChange?.(true);
    this.transcript.scrollTo(index);
  }
}
