// Who speaks: a box that lists the transcript's speakers. Only a click on one, or Enter, saves.

class SpeakerPicker {
  constructor(onChoose) {
    this.input = byId("desk-speaker");
    this.options = byId("desk-speakers");
    this.input.addEventListener("focus", () => this.open());
    this.input.addEventListener("click", () => this.input.value === this.speaker && this.input.select());
    this.input.addEventListener("input", () => this.list(this.input.value.trim()));
    this.input.addEventListener("blur", () => this.close());
    this.options.addEventListener("mousedown", (event) => event.preventDefault()); // or it would close
    const click = ({ target }) => target.closest("li") && onChoose(this.found[target.closest("li").value]);
    this.options.addEventListener("click", handling(click));
  }

  get marked() {
    return this.found[this.index];
  }

  offer(spans, index) {
    Object.assign(this, { spans, own: spans[index], speaker: spans[index][2] });
    this.close();
    if (document.activeElement === this.input) this.open();
  }

  open() {
    this.input.select();
    this.list("");
  }

  close() {
    this.input.value = this.speaker;
    this.options.hidden = true;
    this.input.ariaExpanded = "false";
  }

  /** A name that is only begun marks the speaker who has it. A new name comes last. */
  list(typed) {
    const plain = (name) => name.normalize("NFKC").toLowerCase();
    const query = plain(typed);
    const names = [...new Set(this.spans.map((span) => span[2]))].filter(Boolean);
    const rank = (name) => [name === typed, plain(name) === query, plain(name).startsWith(query), plain(name).includes(query)].indexOf(true);
    const known = names.filter((name) => rank(name) >= 0).sort((a, b) => rank(a) - rank(b));
    const taken = known.includes(typed) || this.spans.some((span) => span !== this.own && plain(span[2]) === query);
    this.found = typed && !taken ? [...known, typed] : known;
    const option = (name, value) => {
      const note = value === known.length ? "new speaker" : name === this.speaker && "now";
      return h("li", { id: `desk-speaker-${value}`, role: "option", value }, h("bdi", {}, name), note && h("span", { class: "note" }, note));
    };
    this.options.replaceChildren(...this.found.map(option));
    this.options.hidden = false;
    this.input.ariaExpanded = "true";
    this.mark(typed ? 0 : this.found.indexOf(this.speaker));
  }

  move(step) {
    this.mark(Math.min(Math.max(this.index + step, 0), this.found.length - 1));
  }

  mark(index) {
    this.index = index;
    markOption(this.input, this.options, index)?.scrollIntoView({ block: "nearest" });
  }
}
