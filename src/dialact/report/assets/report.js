// Draws tagged conversations. Every string enters the page as a text node or an attribute's value.

const byId = (id) => document.getElementById(id);

function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child !== false) element.append(child);
  return element;
}

const SWATCHES = 16; // eight colours, plain and then striped; rarer acts are white
const MOST_FOLLOWERS = 3;

const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const speakerName = (speaker) => speaker || "Unnamed";
const wordCount = (segment) => segment.text.split(" ").length;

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
  const head = h("tr", {}, header.map((name) => h("th", { scope: "col" }, h("bdi", {}, name))));
  return h(
    "div",
    { class: "scrolls", tabindex: 0, role: "region", "aria-label": label },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows.map(row))),
  );
}

const section = (id, title, note, ...content) =>
  h("section", { id }, h("h2", {}, title), note && h("p", { class: "note" }, note), ...content);

class Report {
  /** With `onPick`, each act is a button that calls it with its segment's index. */
  constructor(root, { conversations, tags }, { onPick, onSwitch } = {}) {
    Object.assign(this, { root, conversations, onPick, onSwitch, current: 0 });
    this.tags = new Map(tags.map((tag) => [tag.tag, tag]));
    const acts = conversations.flatMap((c) => c.segments.map((segment) => segment.act));
    this.ranks = new Map([...tally(acts).keys()].map((act, rank) => [act, rank]));
    this.clearFilters();
  }

  get segments() {
    return this.conversations[this.current].segments;
  }

  clearFilters() {
    this.filters = { act: "", speaker: "", confidence: "" };
  }

  draw() {
    this.speakers = [...new Set(this.segments.map((segment) => segment.speaker))];
    this.acts = this.segments.filter((segment) => !segment.resumed);
    this.counts = tally(this.acts.map((segment) => segment.act));
    for (const { act } of this.segments) if (!this.counts.has(act)) this.counts.set(act, 0);
    if (!this.counts.has(this.filters.act)) this.filters.act = "";
    this.root.replaceChildren(
      this.heading(),
      this.timeline(),
      h(
        "div",
        { class: "columns" },
        this.transcript(),
        h("div", {}, this.countsBySpeaker(), this.sequences(), this.legend()),
      ),
    );
    this.applyFilters();
  }

  colour(act) {
    if (!this.ranks.has(act)) this.ranks.set(act, this.ranks.size);
    const rank = this.ranks.get(act);
    return rank < SWATCHES ? `c${rank % 8}${rank < 8 ? "" : " striped"}` : "rare";
  }

  name(act) {
    return this.tags.get(act).name;
  }

  label(act, ...after) {
    const swatch = h("span", { class: `swatch ${this.colour(act)}` });
    return h("span", { class: "label" }, swatch, h("span", {}, h("bdi", {}, this.name(act)), after));
  }

  heading() {
    const words = this.segments.reduce((sum, segment) => sum + wordCount(segment), 0);
    const facts = [
      plural(this.speakers.length, "speaker"),
      plural(words, "word"),
      `${plural(this.acts.length, "act")} in ${plural(this.segments.length, "segment")}`,
    ];
    const change = (event) => {
      this.current = event.target.selectedIndex;
      this.clearFilters();
      this.draw();
      this.onSwitch?.();
      byId("conversation").focus();
    };
    const options = this.conversations.map(({ id }, i) =>
      h("option", { selected: i === this.current }, id),
    );
    const parts = { transcript: "Transcript", counts: "Counts", sequences: "Sequences", legend: "Legend" };
    return h(
      "header",
      {},
      h("h1", {}, h("bdi", {}, this.conversations[this.current].id)),
      h("p", { class: "note" }, `${facts.join(", ")}. Labelled by a model, which makes mistakes.`),
      h(
        "nav",
        { class: "controls", "aria-label": "Parts of the report" },
        options.length > 1 &&
          h("label", {}, "Conversation", h("select", { id: "conversation", change }, options)),
        Object.entries(parts).map(([id, text]) => h("a", { href: `#${id}` }, text)),
      ),
    );
  }

  timeline() {
    const timed = this.segments.every(({ start, end }) => start !== null && end !== null);
    let said = 0;
    const spans = this.segments.map((s) => (timed ? [s.start, s.end] : [said, (said += wordCount(s))]));
    const first = spans.reduce((least, [start]) => Math.min(least, start), Infinity);
    const length = spans.reduce((most, [, end]) => Math.max(most, end), first) - first || 1;
    const lanes = new Map(this.speakers.map((speaker) => [speaker, h("div", { class: "lane" })]));
    const shares = new Map(this.speakers.map((speaker) => [speaker, 0]));
    this.marks = this.segments.map(({ speaker, act, text }, index) => {
      const [start, end] = spans[index];
      const title = `${this.name(act)}: ${text.slice(0, 120)}`;
      const mark = h("span", { class: this.colour(act), title, click: () => this.reveal(index) });
      mark.style.left = `${(100 * (start - first)) / length}%`;
      mark.style.width = `${(100 * (end - start)) / length}%`;
      lanes.get(speaker).append(mark);
      shares.set(speaker, shares.get(speaker) + end - start);
      return mark;
    });
    const ticks = [0, 0.5, 1].map((share) => first + share * length);
    const talk = [...shares].map(([who, part]) => `${speakerName(who)} ${percent(part, length)}`);
    return section(
      "timeline",
      "Timeline",
      !timed && "Some or all times are missing, so it counts words.",
      h(
        "div",
        { class: "lanes", role: "img", "aria-label": `Share of the talk: ${talk.join(", ")}` },
        [...lanes].flatMap(([speaker, lane]) => [h("bdi", {}, speakerName(speaker)), lane]),
        h("div", { class: "axis" }, ticks.map((t) => h("span", {}, timed ? clock(t) : Math.round(t)))),
      ),
    );
  }

  transcript() {
    this.rows = this.segments.map((segment, index) => {
      const { speaker, text, act, confidence, start, resumed, checked } = segment;
      const opens = this.segments[index - 1]?.speaker !== speaker;
      const label = [this.label(act), resumed && h("span", { class: "note" }, " (resumed)")];
      return h(
        "li",
        { class: opens ? "opens" : "goes-on" },
        h(
          "span",
          { class: "who" },
          h("bdi", {}, speakerName(speaker)),
          start !== null && h("span", { class: "note" }, ` ${clock(start)}`),
        ),
        h("span", { class: "said", dir: "auto" }, text),
        this.onPick
          ? h("button", { class: "act", click: () => this.onPick(index) }, label)
          : h("span", { class: "act" }, label),
        h("span", { class: "sure note" }, checked ? "checked" : (confidence?.toFixed(2) ?? "")),
      );
    });
    const filter = (key, title, options) => {
      const change = (event) => {
        this.filters[key] = event.target.value;
        this.applyFilters();
      };
      const choices = [["", "All"], ...options].map(([value, text]) =>
        h("option", { value, selected: String(value) === this.filters[key] }, text),
      );
      return h("label", {}, title, h("select", { id: `filter-${key}`, change }, choices));
    };
    const limits = [0.5, 0.7, 0.9];
    this.shown = h("p", { id: "shown", class: "note", role: "status" });
    return section(
      "transcript",
      "Transcript",
      false,
      h(
        "div",
        { class: "controls" },
        filter("act", "Act", [...this.counts.keys()].map((act) => [act, this.name(act)])),
        filter("speaker", "Speaker", this.speakers.map((speaker, i) => [i, speakerName(speaker)])),
        filter("confidence", "Confidence", [
          ...limits.map((limit) => [-limit, `Below ${limit}`]),
          ...limits.map((limit) => [limit, `${limit} or more`]),
        ]),
      ),
      this.shown,
      h("ol", { id: "segments" }, this.rows),
    );
  }

  applyFilters() {
    const { act, speaker, confidence } = this.filters;
    const limit = Number(confidence); // negative for "below"
    let shown = 0;
    this.segments.forEach((segment, index) => {
      const sure = segment.confidence ?? 1;
      const passes =
        (!act || segment.act === act) &&
        (!speaker || segment.speaker === this.speakers[speaker]) &&
        (limit < 0 ? sure < -limit : sure >= limit);
      this.rows[index].hidden = !passes;
      this.marks[index].classList.toggle("faded", !passes);
      shown += passes;
    });
    const chosen = [...this.root.querySelectorAll("#transcript label")]
      .filter((label) => label.control.value)
      .map((label) => `${label.firstChild.data}: ${label.control.selectedOptions[0].text}`);
    const all = plural(this.segments.length, "segment");
    this.shown.textContent = chosen.length ? `${shown} of ${all}. ${chosen.join(". ")}.` : `${all}, each with its act and the confidence in it.`;
    byId("segments").classList.toggle("filtered", chosen.length > 0);
  }

  /** Scroll to a segment and mark it, lifting the filters if they hide it. */
  reveal(index) {
    if (this.rows[index].hidden) {
      this.clearFilters();
      this.draw();
    }
    this.root.querySelector("[aria-current]")?.removeAttribute("aria-current");
    this.rows[index].setAttribute("aria-current", "true");
    this.rows[index].scrollIntoView({ block: "center" });
  }

  countsBySpeaker() {
    const own = this.speakers.map((speaker) => this.acts.filter((s) => s.speaker === speaker));
    const groups = [...own, this.acts];
    const counts = groups.map((group) => tally(group.map((segment) => segment.act)));
    const cell = (count, total) =>
      count ? [count, h("span", { class: "share note" }, percent(count, total))] : [0, h("span", { class: "share" })];
    const rows = [...this.counts.keys()].map((act) => [
      this.label(act),
      ...counts.map((count, i) => cell(count.get(act), groups[i].length)),
    ]);
    const totals = ["All acts", ...groups.map((group) => cell(group.length, group.length))];
    return section(
      "counts",
      "Counts by speaker",
      "With shares of each speaker's acts. An interrupted act counts once.",
      table("Counts by speaker", ["Act", ...this.speakers.map(speakerName), "All"], [...rows, totals]),
    );
  }

  sequences() {
    const followers = new Map([...this.counts.keys()].map((act) => [act, [[], []]]));
    this.segments.forEach((next, index) => {
      const before = this.segments[index - 1];
      if (before && !next.resumed) {
        followers.get(before.act)[Number(before.speaker === next.speaker)].push(next.act);
      }
    });
    const commonest = (acts) =>
      [...tally(acts)]
        .slice(0, MOST_FOLLOWERS)
        .map(([act, count]) =>
          h("div", {}, this.label(act, " ", h("span", { class: "note whole" }, `${count} of ${acts.length}`))),
        );
    const rows = [...followers]
      .filter(([, groups]) => groups.some((group) => group.length))
      .map(([act, groups]) => [this.label(act), ...groups.map(commonest)]);
    return section(
      "sequences",
      "What follows what",
      "The commonest acts to begin straight after each act.",
      table("What follows what", ["After", "From another speaker", "From the same speaker"], rows),
    );
  }

  legend() {
    const entries = [...this.counts.keys()].flatMap((act) => {
      const { definition, example } = this.tags.get(act);
      return [
        h("dt", {}, this.label(act), " ", h("code", {}, act)),
        h("dd", {}, definition, example && h("q", { class: "note" }, example)),
      ];
    });
    return section("legend", "Legend", false, h("dl", {}, entries));
  }
}
