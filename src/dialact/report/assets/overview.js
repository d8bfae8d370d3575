// What a report of many conversations opens on: totals, a comparison, and lists that lead into them.

const FIRST_SHOWN = 20; // of each list

const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const speakersOf = ({ speakers, words }) => speakers.filter((_, who) => words[who]); // a note has no words

class Overview {
  /** `onChange` is called when the reader changes a filter. */
  constructor(root, data, onChange) {
    Object.assign(this, { root, data, onChange, filters: {}, unfolded: new Set() });
    this.found = FINDINGS.map((kind) => data.conversations.flatMap((c) => findingsIn(c, kind)));
  }

  draw() {
    const { conversations, comparison } = this.data;
    const parts = {
      ...(comparison && { comparison: "Comparison" }),
      ...Object.fromEntries(FINDINGS.map(({ id, title }) => [id, title])),
      conversations: "Conversations",
      totals: "Totals",
    };
    [this.lists, this.sums] = [h("div"), h("div")];
    this.root.replaceChildren(
      h(
        "header",
        {},
        h("h1", {}, plural(conversations.length, "conversation")),
        h("p", { class: "note" }, this.facts()),
        h(
          "nav",
          { class: "controls", "aria-label": "Parts of the overview" },
          Object.entries(parts).map(([id, text]) => Report.jump(id, text)),
        ),
      ),
      h(
        "div",
        { class: "columns halves" },
        comparison ? comparisonPlot(comparison, conversations) : false,
        h("div", {}, this.controls(), this.lists, comparison ? this.sums : false),
        !comparison && this.sums,
      ),
    );
    this.drawLists();
  }

  facts() {
    const { conversations, comparison } = this.data;
    const total = (key) => sumOf(conversations.flatMap((conversation) => conversation[key]));
    const counted = conversations.every(({ questions }) => questions !== null);
    const guessed = conversations.filter((c) => c.rows.some((_, index) => isGuess(unpack(c, index)))).length;
    const which = guessed < conversations.length ? `A model labelled ${guessed.toLocaleString("en")} of the conversations, and` : "Labelled by a model, which";
    const [compared] = comparison ? whoIsCompared(comparison, conversations) : [];
    return [
      `${plural(total("words"), "word")}${counted ? ` and ${plural(total("questions"), "question")}` : ""}.`,
      guessed > 0 && ` ${which} makes mistakes.`,
      compared < conversations.length && h("b", {}, ` The comparison covers only ${plural(compared, "conversation")}.`),
    ];
  }

  controls() {
    const set = (key) => (event) => {
      this.filters[key] = event.target.value;
      this.drawLists();
      this.onChange();
    };
    const speakers = new Set(this.data.conversations.flatMap(speakersOf));
    if (!speakers.has(this.filters.speaker)) delete this.filters.speaker;
    const options = ["", ...[...speakers].filter(Boolean).sort()].map((value) =>
      h("option", { value, selected: value === this.filters.speaker }, value || "All"),
    );
    const search = { id: "search", type: "search", value: this.filters.text ?? "", input: set("text") };
    return h(
      "div",
      { class: "controls narrowing" },
      h("label", {}, "Speaker", h("select", { id: "filter-speaker", change: set("speaker") }, options)),
      h("label", {}, "Search", h("input", search)),
    );
  }

  drawLists() {
    const { speaker, text = "" } = this.filters;
    const has = (...fields) => fields.some((field) => field.toLowerCase().includes(text.toLowerCase()));
    const { conversations } = this.data;
    const theirs = conversations.filter((c) => !speaker || speakersOf(c).includes(speaker));
    const list = ({ id, key, title, unknown }, all) => {
      const left = theirs.filter((c) => !c[key]).length;
      if (left === theirs.length) return section(id, title, `Unknown. ${unknown}.`);
      const note = BY_A_MODEL + (left ? ` ${unknown}, which leaves out ${plural(left, "conversation")}.` : "");
      const passing = all.filter((act) => (!speaker || act.speaker === speaker) && has(act.text, act.id));
      return this.folded(id, title, note, passing, all, (shown) => findingList(shown, true));
    };
    const named = theirs.filter((c) => has(c.id, ...(c.groups ?? [])));
    const only = () => (speaker ? [" The numbers are for ", nameOf(speaker), " alone."] : false);
    this.lists.replaceChildren(
      ...FINDINGS.map((kind, number) => list(kind, this.found[number])),
      this.folded("conversations", "Conversations", only(), named, conversations, (shown) =>
        table("Conversations", ["Conversation", "Words", "Questions", "Unanswered"], shown.map((c) => this.row(c))),
      ),
    );
    this.sums.replaceChildren(section("totals", "Totals", only(), this.totals(theirs)));
  }

  /** A conversation's numbers, or those of the chosen speaker in it. */
  row(conversation) {
    const { id, speakers, words, questions, unanswered } = conversation;
    const { comparison } = this.data;
    const chosen = (speaker) => !this.filters.speaker || speaker === this.filters.speaker;
    const sum = (counts) => counts && sumOf(counts.filter((_, who) => chosen(speakers[who])));
    const open = unanswered?.filter(([at]) => chosen(unpack(conversation, at).speaker)).length;
    return [
      [
        h("a", { href: address({ c: id }) }, nameOf(id)),
        comparison ? h("div", { class: "note" }, membership(comparison, conversation)) : false,
      ],
      ...[sum(words), sum(questions), open].map((count) => count?.toLocaleString("en") ?? "unknown"),
    ];
  }

  /** A section with the first of these items, and a button for the rest. */
  folded(id, title, note, passing, all, draw) {
    const shown = this.unfolded.has(id) ? passing : passing.slice(0, FIRST_SHOWN);
    const click = () => {
      this.unfolded.add(id);
      this.drawLists();
      byId(id).querySelectorAll("a")[FIRST_SHOWN].focus();
    };
    const [some, every] = [passing, all].map((items) => items.length.toLocaleString("en"));
    const filters = joined(Object.values(this.filters).filter(Boolean).map(nameOf), ", ");
    const count = filters.length ? [`${some} of ${every} match `, filters, "."] : all.length ? `${every} in all.` : "None.";
    const more = shown.length < passing.length;
    return section(
      id,
      title,
      [count, more && ` The first ${shown.length} are shown.`, note],
      shown.length > 0 && draw(shown),
      more && h("div", { class: "controls" }, h("button", { click }, `Show all ${some}`)),
    );
  }

  totals(conversations) {
    const { speaker } = this.filters;
    if (speaker && this.counted?.speaker !== speaker) {
      const own = (c) => c.rows.map((_, index) => unpack(c, index)).filter((s) => isAct(s) && s.speaker === speaker);
      this.counted = { speaker, acts: tally(conversations.flatMap((c) => own(c).map(({ act }) => act))) };
    }
    const tags = this.data.tags
      .map((tag) => (speaker ? { ...tag, count: this.counted.acts.get(tag.tag) } : tag))
      .filter(({ count }) => count)
      .sort((a, b) => b.count - a.count);
    const sum = (some) => sumOf(some.map(({ count }) => count));
    const row = (title, some) => [title, sum(some).toLocaleString("en"), percent(sum(some), sum(tags))];
    const rows = [...Report.groups, null].flatMap((group) => {
      const members = tags.filter((tag) => tag.group === group);
      const total = row(h("b", {}, group ? `Any ${group}` : "No group"), members);
      return members.length ? [total, ...members.map((tag) => row(nameOf(tag.name), [tag]))] : [];
    });
    return table("Totals", ["Act", "Count", "Share"], rows);
  }
}
