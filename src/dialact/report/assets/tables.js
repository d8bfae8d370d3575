// The tables beside a transcript. They always count the whole conversation.

class ReportTables {
  static mostFollowers = 3;
  static mostColumns = 4; // of acts, when the speakers are the rows

  constructor(report) {
    this.report = report;
  }

  counts() {
    this.holder = h("div");
    const ruler = h("div"); // as wide as the tables, but their height does not change it
    new ResizeObserver(() => this.fit()).observe(ruler);
    const note = "With shares of each speaker's acts. An interrupted act counts once.";
    return section("counts", "Counts by speaker", note, ruler, this.holder);
  }

  /** Draw the counts so that no speaker is out of sight. If they don't fit side by side, each gets a row. */
  fit() {
    const { holder } = this;
    if (holder.clientWidth === this.width || !holder.isConnected) return;
    this.width = holder.clientWidth;
    const fits = (className, tables) => {
      holder.className = className;
      holder.replaceChildren(...tables);
      return tables.every((own) => own.scrollWidth <= own.clientWidth);
    };
    const speakers = () => [...this.report.speakers.map((speaker) => nameOf(speakerName(speaker))), "All"];
    const turned = (size) =>
      this.countRows().flatMap((rows) =>
        [...rows.keys()].filter((start) => start % size === 0).map((start) => {
          const columns = [["Speaker", ...speakers()], ...rows.slice(start, start + size)];
          const [header, ...body] = columns[0].map((_, index) => columns.map((column) => column[index]));
          return table("Counts by speaker", header, body);
        }),
      );
    if (fits("", [table("Counts by speaker", ["Act", ...speakers()], this.countRows().flat())])) return;
    for (let size = ReportTables.mostColumns; size > 0; size--) if (fits("turned", turned(size))) return;
    holder.classList.add("tight");
  }

  /** The rows of each group, and then the total. A row is a title, a cell for each speaker and one for all. */
  countRows() {
    const { report } = this;
    const own = report.speakers.map((speaker) => report.acts.filter((s) => s.speaker === speaker));
    const columns = [...own, report.acts].map((acts) => [tally(acts.map(({ act }) => act)), acts.length]);
    const row = (title, acts) => [
      title,
      ...columns.map(([counts, total]) => {
        const count = acts.reduce((sum, act) => sum + (counts.get(act) ?? 0), 0);
        return [count, h("span", { class: "share note" }, count ? percent(count, total) : "")];
      }),
    ];
    const acts = [...report.counts.keys()];
    return [
      ...[...report.groups, null].map((group) => {
        const members = acts.filter((act) => (report.group(act) ?? null) === group);
        const title = h("b", {}, group ? `Any ${group}` : "No group");
        const total = members.length && report.groups.length ? [row(title, members)] : [];
        return [...total, ...members.map((act) => row(report.label(act), [act]))];
      }),
      [row(h("b", {}, "All acts"), acts)],
    ];
  }

  sequences() {
    const { report } = this;
    const followers = new Map([...report.counts.keys()].map((act) => [act, [[], []]]));
    report.said.forEach((next, index) => {
      const before = report.said[index - 1];
      if (before && !next.resumed) {
        followers.get(before.act)[Number(before.speaker === next.speaker)].push(next.act);
      }
    });
    const commonest = (acts) =>
      [...tally(acts)]
        .slice(0, ReportTables.mostFollowers)
        .map(([act, count]) =>
          h("div", {}, report.label(act, " ", h("span", { class: "note whole" }, `${count} of ${acts.length}`))),
        );
    const rows = [...followers]
      .filter(([, groups]) => groups.some((group) => group.length))
      .map(([act, groups]) => [report.label(act), ...groups.map(commonest)]);
    return section(
      "sequences",
      "What follows what",
      "The commonest acts to begin straight after each act.",
      table("What follows what", ["After", "From another speaker", "From the same speaker"], rows),
    );
  }

  legend() {
    const { report } = this;
    const acts = new Set([...report.counts.keys(), ...report.segments.map(({ act }) => act)]);
    const entries = [...acts].flatMap((act) => {
      const { definition, example } = report.tags.get(act);
      return [
        h("dt", {}, report.label(act), " ", h("code", {}, nameOf(act))),
        h("dd", { dir: "auto" }, definition, example && h("q", { class: "note", dir: "auto" }, example)),
      ];
    });
    return section("legend", "Legend", false, h("dl", {}, entries));
  }
}
