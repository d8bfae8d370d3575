// Who did what when: a lane for each speaker, and a mark for each segment.

class ReportTimeline {
  static reach = 24; // pixels within which a click finds a mark

  constructor(report) {
    this.report = report;
  }

  draw() {
    const { segments } = this.report;
    const timed = segments.every(({ start, end }) => start !== null && end !== null);
    let said = 0;
    const spans = timed ? this.times() : segments.map((s) => [said, (said += s.isNote ? 0 : s.words)]);
    const first = spans.reduce((least, [start]) => Math.min(least, start), Infinity);
    const length = spans.reduce((most, [, end]) => Math.max(most, end), first) - first || 1;
    const speakers = [...new Set(segments.map(({ speaker }) => speaker))];
    const lane = (speaker) => h("div", { class: "lane", click: (event) => this.click(event, speaker) });
    const lanes = new Map(speakers.map((speaker) => [speaker, lane(speaker)]));
    const apart = (text) => `\u2068${text}\u2069`; // what <bdi> does, for an attribute
    this.marks = segments.map(({ speaker, act, text }, index) => {
      const [start, end] = spans[index];
      const title = `${apart(speakerName(speaker))}, ${apart(this.report.name(act))}: ${apart(opening(text, 120))}`;
      const mark = h("span", { class: this.report.colour(act), title, role: "button" });
      const share = (end - start) / length;
      mark.style.setProperty("--left", `${(100 * (start - first)) / length}%`);
      mark.style.setProperty("--layer", Math.round(1000 * (1 - share))); // the short lie on the long
      mark.style.width = `${100 * share}%`;
      lanes.get(speaker).append(mark);
      return mark;
    });
    const ticks = [0, 0.5, 1].map((share) => first + share * length);
    const help = "Arrow keys move among the marks, and Enter shows one in the transcript.";
    this.caption = h("p", { class: "note caption", "aria-hidden": "true" });
    return section(
      "timeline",
      "Timeline",
      !timed && "Some or all times are missing, so it counts words.",
      h(
        "div",
        {
          class: "lanes",
          role: "toolbar",
          "aria-label": `Timeline. ${help}`,
          keydown: (event) => this.press(event),
          focusin: (event) => (this.caption.textContent = event.target.title),
          focusout: () => (this.caption.textContent = ""),
        },
        [...lanes].flatMap(([speaker, own]) => [nameOf(speakerName(speaker)), own]),
        h("div", { class: "axis" }, ticks.map((t) => h("span", {}, timed ? clock(t) : Math.round(t)))),
      ),
      this.caption,
    );
  }

  /** Each segment's start and end. Those of one speaker that have the same times share them out. */
  times() {
    const { segments } = this.report;
    const keys = segments.map(({ speaker, start, end }) => `${start} ${end} ${speaker}`);
    const [sizes, placed] = [tally(keys), new Map()];
    return segments.map(({ start, end }, index) => {
      const key = keys[index];
      const [before, step] = [placed.get(key) ?? 0, Math.max(0, end - start) / sizes.get(key)];
      placed.set(key, before + 1);
      return [start + before * step, start + (before + 1) * step];
    });
  }

  /** Only the marks of the segments with these indices can be clicked or reached. */
  fade(indices) {
    const passing = new Set((this.passing = indices));
    this.marks.forEach((mark, index) => mark.classList.toggle("faded", !passing.has(index)));
    this.makeStop(indices[0]);
  }

  /** The whole timeline is one stop of the Tab key. */
  makeStop(index) {
    const before = this.marks[this.stop];
    this.stop = index;
    this.marks[index]?.setAttribute("tabindex", 0);
    if (before === document.activeElement) this.marks[index]?.focus();
    if (before !== this.marks[index]) before?.removeAttribute("tabindex");
  }

  /** Most marks are too thin to hit, so a click near one counts. Where marks lie on one another,
   * the shortest is meant, and each further click there takes the next. */
  click({ clientX }, speaker) {
    const near = this.passing
      .filter((index) => this.report.segments[index].speaker === speaker)
      .map((index) => {
        const { left, right, width } = this.marks[index].getBoundingClientRect();
        const gap = Math.max(0, Math.floor(left) - clientX, clientX - right);
        return { index, gap, width: Math.round(width), off: Math.abs(left + width / 2 - clientX - 0.5) };
      })
      .filter(({ gap }) => gap < ReportTimeline.reach)
      .sort((a, b) => a.gap - b.gap || a.width - b.width || a.off - b.off);
    const piled = near.filter(({ gap }) => gap === near[0].gap).map(({ index }) => index);
    if (!piled.length) return;
    const last = clientX === this.clicked ? piled.indexOf(this.stop) : -1;
    this.clicked = clientX;
    this.makeStop(piled[(last + 1) % piled.length]);
    this.report.reveal(this.stop);
  }

  press(event) {
    const at = this.passing.indexOf(this.stop);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: this.passing.length - 1 }[event.key];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") this.report.reveal(this.stop);
    else if (to === undefined) return;
    else this.makeStop(this.passing[to] ?? this.stop);
    event.preventDefault();
  }
}
