// The list of acts, narrowed by typing. Nothing is saved until one is chosen.

class ActPicker {
  /** A click only marks an act, so that its definition can be read. A double click also saves. */
  constructor(onMark, onChoose) {
    this.input = byId("desk-act");
    this.input.addEventListener("input", () => this.list());
    const click = ({ target }) => target.closest("li") && onMark(this.found[target.closest("li").value].tag);
    byId("desk-options").addEventListener("click", handling(click));
    byId("desk-options").addEventListener("dblclick", ({ target }) => target.closest("li") && onChoose());
  }

  get marked() {
    return this.found[this.index]?.tag;
  }

  set marked(act) {
    this.mark(this.found.findIndex(({ tag }) => tag === act));
  }

  /** The segment's own act comes first, and then the model's next guesses. */
  offer(tags, { act, guesses }) {
    this.first = [...new Set([act, ...guesses])].filter((tag) => tags.has(tag));
    const others = [...tags.keys()].filter((tag) => !this.first.includes(tag));
    this.tags = [...this.first, ...others].map((tag) => tags.get(tag));
    this.act = act;
    this.list();
  }

  clear() {
    if (!this.input.value) return this.mark(this.act === null ? -1 : 0);
    this.input.value = "";
    this.list();
  }

  list() {
    const typed = this.input.value.trim();
    const query = typed.toLowerCase();
    const wordsOf = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
    const parts = wordsOf(query);
    const opens = (text) => parts.length > 0 && parts.every((part) => wordsOf(text).some((word) => word.startsWith(part)));
    const rank = ({ tag, name, group, definition }) =>
      [
        !query || tag === typed,
        tag.toLowerCase() === query || name.toLowerCase() === query,
        opens(name) || tag.toLowerCase().startsWith(query),
        opens(`${name} ${group ?? ""}`) || name.toLowerCase().includes(query),
        opens(definition),
      ].indexOf(true);
    const ranked = this.tags.map((tag) => [rank(tag), tag]).filter(([place]) => place >= 0);
    this.found = ranked.sort((a, b) => a[0] - b[0]).map(([, tag]) => tag);
    const option = ({ tag, name, group }, value) => {
      const note = tag === this.act ? "now" : this.first.includes(tag) ? "guess" : group;
      return h(
        "li",
        { id: `desk-option-${value}`, role: "option", value },
        h("bdi", {}, name),
        h("span", { class: "note" }, [note, tag !== name && tag].filter(Boolean).join(" · ")),
      );
    };
    const listed = JSON.stringify([this.act, this.first, this.found]);
    if (listed !== this.listed) byId("desk-options").replaceChildren(...this.found.map(option));
    this.listed = listed;
    this.mark(query || this.act !== null ? 0 : -1); // or Enter would give any act to one without
  }

  move(step) {
    this.mark(Math.min(Math.max(this.index + step, 0), this.found.length - 1));
  }

  mark(index) {
    const list = byId("desk-options");
    const [option, tag] = [markOption(this.input, list, index), this.found[index]];
    this.index = index;
    // No further than is needed, so that the list stays still under the mouse.
    requestAnimationFrame(() => {
      if (index <= 0) return (list.scrollTop = 0);
      const { offsetTop, offsetHeight } = option;
      list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
    });
    const about = tag ? [tag.definition, " ", tag.example && h("q", {}, tag.example)] : [];
    byId("desk-definition").replaceChildren(...(this.found.length ? about : ["No act matches."]));
  }
}
