// The segments with their acts and links, and the filters that narrow them.

class ReportTranscript {
  constructor(report) {
    this.report = report;
  }

  draw() {
    this.rows = this.report.segments.map((segment, index) => this.row(segment, index));
    this.list = h("ol", { id: "segments" }, this.rows);
    this.shown = h("p", { id: "shown", class: "note", role: "status" });
    this.controls = this.choices().map((choice) => this.control(...choice));
    this.clear = h("button", { id: "clear-filters", class: "link note on-screen", click: () => this.refilter({}) }, "Clear the filters");
    this.status = h("div", { class: "filter-status" }, this.shown, this.clear);
    const bar = h("div", { class: "filter-bar" }, h("div", { class: "controls" }, this.controls), this.status);
    this.widen("who", this.report.speakers.map(nameOf));
    this.widen("act", [...this.report.counts.keys()].map((act) => this.report.label(act)));
    return section("transcript", "Transcript", false, bar, this.list);
  }

  /** Give a column room for its longest word. One grid for all rows would end at Firefox's 10,000. */
  widen(column, contents) {
    const probe = h("div", { class: `${column} probe` }, contents.map((content) => h("div", {}, content)));
    this.report.root.prepend(probe);
    this.list.style.setProperty(`--${column}`, `${probe.offsetWidth + 1}px`);
    probe.remove();
  }

  row(segment, index) {
    const { speaker, text, act, confidence, start, resumed, checked, isNote } = segment;
    const opens = this.report.segments[index - 1]?.speaker !== speaker;
    const remark = isNote ? " (note, not counted)" : resumed && " (resumed)";
    const links = this.links(segment, index);
    const context = { class: "link context", click: () => this.report.showInContext(index) };
    const click = ({ target }) => {
      if (target.closest("button")) return;
      const { report } = this;
      report.mark(index);
      if (getSelection().isCollapsed) report.onPick?.(report.conversations[report.current], index);
    };
    return h(
      "li",
      { class: opens ? "opens" : "goes-on", click },
      h(
        "span",
        { class: "who" },
        nameOf(speakerName(speaker)),
        start !== null && h("span", { class: "note" }, ` ${clock(start)}`),
      ),
      h("span", { class: "said", dir: "auto" }, text),
      h("span", { class: "act" }, this.report.label(act), remark && h("span", { class: "note" }, remark)),
      h("span", { class: "sure note" }, checked ? "checked" : (confidence?.toFixed(2) ?? "")),
      h("span", { class: "links note" }, links, h("button", context, "Show in context")),
    );
  }

  /** A response names what it answers only where that is not just above it. */
  links({ responds_to, got_response, response_index, response_delay, response_stance, unanswered_confidence }, index) {
    const { segments } = this.report;
    const to = (at, ...text) => h("button", { class: "link", click: () => this.report.reveal(at) }, ...text);
    const links = [];
    if (segments[responds_to] && responds_to < index - 1) {
      links.push(to(responds_to, "Responds to ", h("q", { dir: "auto" }, opening(segments[responds_to].text, 60))));
    }
    if (unanswered_confidence) links.push(h("b", { class: "unanswered" }, "Unanswered"));
    else if (got_response === false) links.push(h("span", {}, "No response"));
    if (got_response && segments[response_index]) {
      const who = h("bdi", {}, speakerName(segments[response_index].speaker));
      const seconds = response_delay?.toFixed(1);
      const when = response_delay < 0 ? ", overlapping" : seconds ? ` after ${seconds} s` : "";
      links.push(to(response_index, "Response from ", who, when, response_stance ? ` (${response_stance})` : ""));
    }
    return links;
  }

  /** Each filter that this conversation has a use for: its key, title and options. */
  choices() {
    const { report } = this;
    const limits = [0.5, 0.7, 0.9];
    const any = (key) => report.said.some((segment) => (segment[key] ?? null) !== null);
    const confidences = [
      ...limits.map((limit) => [`${-limit}`, `Below ${limit}`]),
      ...limits.map((limit) => [`${limit}`, `${limit} or more`]),
    ];
    return [
      ["group", "Group", report.groups.map((group) => [group, `Any ${group}`])],
      ["act", "Act", [...report.counts.keys()].map((act) => [act, report.name(act)])],
      ["speaker", "Speaker", report.speakers.filter(Boolean).map((speaker) => [speaker, speaker])],
      ["confidence", "Confidence", any("confidence") ? confidences : []],
      ["response", "Response", any("got_response") ? [["false", "None"], ["true", "Given"]] : []],
    ].filter(([key, , options]) => {
      if (!options.some(([value]) => value === report.filters[key])) delete report.filters[key];
      return options.length;
    });
  }

  control(key, title, options) {
    const { report } = this;
    const change = (event) => this.refilter({ ...report.filters, [key]: event.target.value });
    const choices = [["", "All"], ...options].map(([value, text]) => h("option", { value }, text));
    return h("label", {}, title, h("select", { id: `filter-${key}`, name: key, change }, choices));
  }

  /** Change the filters, and keep the reader's place. */
  refilter(filters) {
    const { report, rows } = this;
    const [place, height] = this.place();
    const fromButton = document.activeElement === this.clear;
    report.filters = filters;
    report.applyFilters();
    report.onChange?.();
    const row = rows.find((row, index) => index >= place && !row.hidden) ?? rows.findLast((row) => !row.hidden);
    if (height !== undefined) scrollBy(0, (row ?? this.list).getBoundingClientRect().top - height);
    else if (report.at !== null && this.clear.hidden) rows[report.at].scrollIntoView({ block: "center" });
    if (fromButton) this.focus(rows[place ?? report.at ?? 0]);
  }

  /** The row that is being read, and its height in the window. There is none above the transcript. */
  place() {
    const edge = Math.max(0, this.status.getBoundingClientRect().bottom);
    const inView = (row) => {
      const { top, bottom } = row.getBoundingClientRect();
      return !row.hidden && bottom > edge && top < innerHeight;
    };
    const { at } = this.report;
    const scrolled = this.list.getBoundingClientRect().top < edge - 1;
    const index = at !== null && inView(this.rows[at]) ? at : scrolled ? this.rows.findIndex(inView) : -1;
    return index < 0 ? [] : [index, this.rows[index].getBoundingClientRect().top];
  }

  /** Hide what the filters leave out, and return the indices of the rest. */
  filter() {
    const { group, act, speaker, confidence, response } = this.report.filters;
    const limit = Number(confidence ?? 0); // negative for "below"
    for (const { control } of this.controls) control.value = this.report.filters[control.name] ?? "";
    const chosen = this.controls.filter((label) => label.control.value);
    const passing = [];
    this.report.segments.forEach((segment, index) => {
      const sure = segment.confidence ?? 1;
      const passes =
        !(segment.isNote && chosen.length) &&
        (!group || this.report.group(segment.act) === group) &&
        (!act || segment.act === act) &&
        (!speaker || segment.speaker === speaker) &&
        (!response || String(segment.got_response) === response) &&
        (limit < 0 ? sure < -limit : sure >= limit);
      this.rows[index].hidden = !passes;
      if (passes) passing.push(index);
    });
    const all = plural(this.report.said.length, "segment");
    const names = chosen.map(({ firstChild, control }) => [` ${firstChild.data}: `, nameOf(control.selectedOptions[0].text), "."]);
    this.shown.replaceChildren(h("span", {}, chosen.length > 0 && `${passing.length} of `, `${all}.`, names));
    this.clear.hidden = !chosen.length;
    this.list.classList.toggle("filtered", chosen.length > 0);
    return passing;
  }

  mark(index) {
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    Object.assign(this.rows[index], { hidden: false, ariaCurrent: "true" });
  }

  scrollTo(index) {
    this.focus(this.rows[index]);
    this.rows[index].scrollIntoView({ block: "center" });
  }

  focus(row) {
    row.tabIndex = -1;
    row.focus({ preventScroll: true });
  }
}
