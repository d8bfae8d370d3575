// The transcript around the chosen segment. Only some rows exist, so length costs nothing.

/** What was settled for a segment's words, where that is not this coder's own version. */
function overruling({ spans, settled = [] }, index) {
  const own = asSpan(spans[index]);
  const differs = ({ start, stop, speaker, resumed, checked, act }) =>
    start !== own.start || stop !== own.stop || speaker !== own.speaker || resumed !== own.resumed || (checked && !(own.checked && act === own.act));
  const near = settled.slice(Math.max(0, indexOfWord(settled, own.start)), indexOfWord(settled, own.stop - 1) + 1);
  return near.map(asSpan).filter((span) => span.stop > own.start && differs(span));
}

function settledNote(view, index, tags) {
  const own = asSpan(view.spans[index]);
  const part = ({ start, stop, speaker, act, checked, resumed }, i) => [
    i > 0 && " | ",
    ...(speaker === own.speaker ? [] : [h("bdi", {}, speakerName(speaker)), " "]),
    ...(start === own.start && stop === own.stop ? [] : [h("q", {}, h("bdi", {}, view.words.slice(start, stop).join("").trimEnd())), " "]),
    checked && h("b", {}, h("bdi", {}, tags.get(act)?.name ?? act)),
    resumed && " (resumed)",
  ];
  const parts = overruling(view, index).flatMap(part);
  return parts.length > 0 && h("p", { class: "settled note" }, "Settled as: ", parts);
}

class SegmentRows {
  static AROUND = 25;

  /** `onPick` takes a segment's first word. */
  constructor(onPick, onFilter) {
    const pick = (index) => onPick(this.spans[index][0]);
    const click = ({ target }) => {
      const row = target.closest("li");
      if (row && getSelection().isCollapsed) pick(this.shown[[...row.parentNode.children].indexOf(row)]);
    };
    byId("desk-rows").addEventListener("click", click);
    byId("desk-earlier").addEventListener("click", () => pick(this.before));
    byId("desk-later").addEventListener("click", () => pick(this.after));
    byId("desk-filters").addEventListener("change", onFilter);
  }

  /** Fill a filter, keeping what is chosen in it. */
  offer(id, choices) {
    const select = byId(id);
    const [{ value, text } = {}] = select.selectedOptions;
    const all = new Map([["", "All"], ...(value ? [[value, text]] : []), ...choices]);
    const same = all.size === select.length && [...select.options].every((o) => all.has(o.value));
    if (same) return;
    select.replaceChildren(...[...all].map(([value, name]) => h("option", { value }, name)));
    select.value = value ?? "";
  }

  clearFilters() {
    for (const select of byId("desk-filters").querySelectorAll("select")) select.value = "";
  }

  /** The indexes of the spans that pass the filters. */
  passing(spans) {
    const [act, speaker, state] = ["act", "speaker", "state"].map((name) => byId(`only-${name}`).value);
    const passes = (span) =>
      (!act || span.act === act) &&
      (!speaker || speakerName(span.speaker) === speaker) &&
      (!state || (state === "checked" ? span.checked : !span.checked && !(span.confidence >= Number(state))));
    return [...spans.keys()].filter((index) => passes(asSpan(spans[index])));
  }

  /** The chosen row always shows, so that correcting it does not make it vanish. */
  draw(view, current, tags) {
    const passing = this.passing(view.spans);
    const earlier = passing.filter((index) => index < current);
    const later = passing.filter((index) => index > current);
    const { AROUND } = SegmentRows;
    const shown = [...earlier.slice(-AROUND), current, ...later.slice(0, AROUND)];
    // A row that is drawn already stays, since laying out text is most of an edit's time.
    const drawn = view === this.view ? this.drawn : new Map();
    const keys = shown.map((index) => JSON.stringify([view.spans[index], view.spans[index - 1]?.[2], overruling(view, index)]));
    const rows = shown.map((index, i) => drawn.get(keys[i]) ?? this.row(view, index, tags));
    const [list, wanted] = [byId("desk-rows"), new Set(rows)];
    for (const row of [...list.children]) if (!wanted.has(row)) row.remove();
    rows.forEach((row, i) => list.children[i] === row || list.insertBefore(row, list.children[i] ?? null));
    Object.assign(this, { view, spans: view.spans, shown, drawn: new Map(keys.map((key, i) => [key, rows[i]])) });
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const chosen = rows[shown.indexOf(current)];
    chosen.setAttribute("aria-current", "true");
    [this.before, this.after] = [earlier.at(-AROUND - 1), later[AROUND]];
    for (const [side, { length }] of Object.entries({ earlier, later })) {
      byId(`desk-${side}`).hidden = length <= AROUND;
      byId(`desk-${side}`).textContent = plural(Math.max(0, length - AROUND), `${side} segment`);
    }
    chosen.scrollIntoView({ block: "nearest" });
  }

  row(view, index, tags) {
    const { start, stop, speaker, act, confidence, resumed, checked } = asSpan(view.spans[index]);
    const opens = view.spans[index - 1]?.[2] !== speaker;
    const [first, time] = view.clock[indexOfWord(view.clock, start)] ?? [];
    return h(
      "li",
      { class: checked && "checked" },
      h(
        "span",
        { class: opens ? "by" : "by note" },
        h("bdi", {}, speakerName(speaker)),
        first === start && h("span", { class: "note" }, ` ${clock(time)}`),
      ),
      h("span", { class: "text", dir: "auto" }, view.words.slice(start, stop).join("").trimEnd()),
      h(
        "span",
        { class: "does" },
        h("bdi", {}, tags.get(act)?.name ?? act ?? "–"),
        resumed && h("span", { class: "note" }, " (resumed)"),
      ),
      h("span", { class: "state note" }, checked ? "checked" : (confidence?.toFixed(2) ?? "")),
      settledNote(view, index, tags),
    );
  }
}
