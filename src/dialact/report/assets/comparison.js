// The comparison of groups as a plot: each group's mean and interval, on a line of its own.

const ALPHA = 0.05;

function comparisonPlot({ by, where, rows, counts, remarks }, conversations) {
  const only = Object.entries(where).map(([column, values]) => [" Only ", valuesOf(column, values), "."]);
  const corrected = remarks.map((remark) => ` ${remark}`);
  const kinds = { function: `${counts}, by function`, measure: "Talk and responses", group: `${counts}, by group`, act: counts };
  const parts = Object.entries(kinds).flatMap(([kind, title]) => {
    const own = rows.filter((row) => row.kind === kind);
    const measures = [...new Set(own.map((row) => row.measure))].map((measure) =>
      own.filter((row) => row.measure === measure),
    );
    // Shares of acts have one scale in each part; the other measures have one each.
    const plots = measures.map((pairs) => measurePlot(pairs, kind === "measure" ? pairs : own));
    return plots.length ? [h("h3", {}, title), ...plots] : [];
  });
  const note = "Means over the n conversations that have the measure, with 95% intervals. Each p is adjusted for all the tests here.";
  const [, leftOut] = whoIsCompared({ by, rows }, conversations);
  const sizes = tally(conversations.flatMap(({ groups }) => groups));
  const groups = [...groupPoints(rows).keys()].map((group) => [nameOf(group), ` has ${plural(sizes.get(group), "conversation")}`]);
  const members = h("p", { id: "members" }, joined(groups, ", "), ".", leftOut);
  return section("comparison", ["By ", nameOf(by)], [note, corrected, only], members, ...parts);
}

const valuesOf = (column, values) => [nameOf(column), ": ", joined(values.map(nameOf), ", ")];

/** A conversation's groups, in words. */
const membership = ({ by }, { groups, has_gaps }) =>
  groups.length ? valuesOf(by, groups) : has_gaps ? ["No value for ", nameOf(by)] : "Not compared";

/** The number of conversations in the comparison, and sentences that account for the rest. */
function whoIsCompared({ by, rows }, conversations) {
  const plotted = groupPoints(rows);
  const isIn = ({ groups }) => groups.some((group) => plotted.has(group));
  const reasons = [
    [(c) => !c.groups.length && c.has_gaps, [" Left out for lack of a value for ", nameOf(by)]],
    [(c) => !c.groups.length && !c.has_gaps, " Left out for lack of chosen acts"],
    [(c) => c.groups.length && !isIn(c), " Left out for being alone in a group"],
    [(c) => isIn(c) && c.has_gaps, [" Partly left out for lack of a value for ", nameOf(by)]],
  ];
  const sentences = reasons.map(([applies, reason]) => {
    const count = conversations.filter(applies).length;
    return count > 0 && [reason, `: ${plural(count, "conversation")}.`];
  });
  return [conversations.filter(isIn).length, sentences];
}

/** Each group's count of conversations, mean and interval. */
function groupPoints(pairs) {
  return new Map(
    pairs.flatMap((row) => [
      [row.group, [row.n, row.mean, row.low, row.high]],
      [row.other_group, [row.other_n, row.other_mean, row.other_low, row.other_high]],
    ]),
  );
}

function measurePlot(pairs, onTheScale) {
  const { name, is_share } = pairs[0];
  const number = (value) => (is_share ? (100 * value).toFixed(1) : value.toFixed(2)).replace("-", "−");
  const interval = (low, high) => (low === null ? "" : ` (${number(low)} to ${number(high)})`);
  const ends = onTheScale.flatMap((row) => [...groupPoints([row]).values()].flatMap((p) => p.slice(1)));
  const least = is_share ? 0 : Math.min(0, ...ends);
  const width = Math.min(is_share ? 1 : Infinity, Math.max(0, ...ends)) - least || 1;
  const place = (value) => Math.min(100, Math.max(0, (100 * (value - least)) / width));
  const lines = [...groupPoints(pairs)].map(([group, [n, mean, low, high]], index) => {
    const colour = `c${[4, 5, 2, 6, 1, 0, 7][index % 7]}`;
    const [bar, dot] = ["bar", "dot"].map((shape) => h("span", { class: `${shape} ${colour}` }));
    Object.assign(bar.style, { left: `${place(low ?? mean)}%`, right: `${100 - place(high ?? mean)}%` });
    dot.style.left = `${place(mean)}%`;
    const value = mean === null ? "unknown" : `${number(mean)}${is_share ? "%" : ""}`;
    return h(
      "div",
      { class: "estimate" },
      h("span", { class: "members" }, nameOf(group), " ", h("span", { class: "note whole" }, `n = ${n.toLocaleString("en")}`)),
      h("span", { class: "track" }, mean !== null && [bar, dot]),
      h("span", { class: "value" }, value, h("span", { class: "note" }, interval(low, high))),
    );
  });
  const differs = (row) => row.p_adjusted !== null && row.p_adjusted < ALPHA;
  const verdict = (row) => {
    const p = row.p_adjusted < 0.001 ? "p < 0.001" : `p = ${row.p_adjusted.toFixed(3)}`;
    const size = `${number(row.difference)}${is_share ? " points" : ""}`;
    const text = [nameOf(row.group), " − ", nameOf(row.other_group), `: ${size}${interval(row.difference_low, row.difference_high)}, `];
    return h("p", { class: differs(row) ? "note differs" : "note" }, text, h("span", { class: "whole" }, p), row.differs_per && ` (not so per ${row.differs_per.replaceAll(" ", " or ")})`);
  };
  const shown = pairs.filter((row) => (pairs.length > 1 ? differs(row) || row.differs_per : row.p_adjusted !== null));
  return h("div", { class: "measure" }, h("h4", {}, nameOf(name)), lines, shown.map(verdict));
}
