// What a report of many conversations opens on: totals, a comparison, and lists that lead into them.

const FIRST_SHOWN = 20; // of each list

const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, v]) => v || v === 0))}`;

class Overview {
  /** `onChange` is called when the reader changes a filter. */
  constructor(root, data, onChange) {
    Object.assign(this, { root, data, onChange, filters: {}, unfolded: new Set() });
    [this.unanswered, this.commitments] = ["unanswered", "commitments"].map((key) =>
      data.conversations.flatMap((conversation) =>
        conversation[key].map((at) => ({ id: conversation.id, at, ...wholeAct(conversation, at) })),
      ),
    );
  }

  draw() {
    const { conversations, comparison, hasCommitments } = this.data;
    const total = (key) => conversations.reduce((sum, conversation) => sum + conversation[key], 0);
    const counted = conversations.every(({ questions }) => questions !== null);
    const facts = `${plural(total("words"), "word")}${counted ? ` and ${plural(total("questions"), "question")}` : ""}.`;
    const parts = {
      ...(comparison && { comparison: "Comparison" }),
      unanswered: "Unanswered questions",
      ...(hasCommitments && { commitments: "Commitments" }),
      conversations: "Conversations",
      totals: "Totals",
    };
    this.lists = h("div");
    this.root.replaceChildren(
      h(
        "header",
        {},
        h("h1", {}, plural(conversations.length, "conversation")),
        h("p", { class: "note" }, facts),
        h(
          "nav",
          { class: "controls", "aria-label": "Parts of the overview" },
          Object.entries(parts).map(([id, text]) => Report.jump(id, text)),
        ),
      ),
      h(
        "div",
        { class: "columns halves" },
        comparison ? comparisonPlot(comparison) : false,
        h("div", {}, this.controls(), this.lists, comparison ? this.totals() : false),
        !comparison && this.totals(),
      ),
    );
    this.drawLists();
  }

  controls() {
    const set = (key) => (event) => {
      this.filters[key] = event.target.value;
      this.drawLists();
      this.onChange();
    };
    const speakers = new Set([...this.unanswered, ...this.commitments].map(({ speaker }) => speaker));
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
    const acts = (id, title, all, note) => {
      const passing = all.filter((act) => (!speaker || act.speaker === speaker) && has(act.text, act.id));
      const item = (act) =>
        h(
          "li",
          {},
          h("a", { href: address({ c: act.id, at: act.at }), dir: "auto" }, act.text),
          h("span", { class: "note" }, h("bdi", {}, speakerName(act.speaker)), " in ", h("bdi", {}, act.id)),
        );
      return this.folded(id, title, note, passing, all, (shown) => h("ol", { class: "found" }, shown.map(item)));
    };
    const { conversations, hasCommitments } = this.data;
    const header = ["Conversation", "Words", "Questions", "Unanswered"];
    const row = ({ id, words, questions, linked, unanswered }) => [
      h("a", { href: address({ c: id }) }, h("bdi", {}, id)),
      ...[words, questions, linked ? unanswered.length : null].map((count) => count?.toLocaleString("en") ?? "unknown"),
    ];
    const named = conversations.filter((c) => has(c.id) && (!speaker || c.speakers.includes(speaker)));
    this.lists.replaceChildren(
      acts("unanswered", "Unanswered questions", this.unanswered, " Judged by acts and their order, not by meaning."),
      hasCommitments ? acts("commitments", "Commitments", this.commitments, "") : "",
      this.folded("conversations", "Conversations", "", named, conversations, (shown) =>
        table("Conversations", header, shown.map(row)),
      ),
    );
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
    const filters = Object.values(this.filters).filter(Boolean).join(", ");
    const count = filters ? `${some} of ${every} match ${filters}.` : all.length ? `${every} in all.` : "None.";
    const more = shown.length < passing.length;
    return section(
      id,
      title,
      `${count}${more ? ` The first ${shown.length} are shown.` : ""}${note}`,
      shown.length > 0 && draw(shown),
      more && h("div", { class: "controls" }, h("button", { click }, `Show all ${some}`)),
    );
  }

  totals() {
    const tags = this.data.tags.toSorted((a, b) => b.count - a.count);
    const sum = (some) => some.reduce((total, tag) => total + tag.count, 0);
    const row = (title, some) => [title, sum(some).toLocaleString("en"), percent(sum(some), sum(tags))];
    const rows = [...Report.groups, null].flatMap((group) => {
      const members = tags.filter((tag) => tag.group === group);
      const total = row(h("b", {}, group ? `Any ${group}` : "No group"), members);
      return members.length ? [total, ...members.map((tag) => row(h("bdi", {}, tag.name), [tag]))] : [];
    });
    return section("totals", "Totals", false, table("Totals", ["Act", "Count", "Share"], rows));
  }
}

/** Who said the act that begins at this segment, and the words of all its pieces. */
function wholeAct(conversation, at) {
  const first = unpack(conversation, at);
  const texts = [first.text];
  for (let index = at + 1; index < conversation.rows.length; index++) {
    const { speaker, act, resumed, text } = unpack(conversation, index);
    if (speaker !== first.speaker) continue;
    if (!resumed || act !== first.act) break;
    texts.push(text);
  }
  return { speaker: first.speaker, text: texts.join(" ") };
}
