// The report with its tools for correcting. The draft is kept in the browser's local storage.

const STORE = "dialact.draft.1";

function say(text, problem = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("problem", problem);
  if (problem) byId("message").scrollIntoView({ block: "nearest" });
}

class Editor {
  constructor() {
    const on = (id, handler, event = "click") => byId(id).addEventListener(event, handler);
    on("review", () => this.review());
    on("undo", () => this.undo());
    on("download", () => this.download());
    on("forget", () => {
      if (!this.mayDiscard()) return;
      this.replace(null);
      byId("source").reset();
      say("");
    });
    on("close", () => this.close());
    on("act", (event) => this.change(setAct, event.target.value), "change");
    on("resumed", (event) => this.change(setResumed, event.target.checked), "change");
    on("join-previous", () => this.joinAt(this.index - 1));
    on("join-next", () => this.joinAt(this.index));
    on("accept", () => {
      this.change(setAct, this.segment.act);
      this.review();
    });
    on("editor", (event) => event.key === "Escape" && this.close(), "keydown");
    // Another tab's corrections show here too, so that neither overwrites the other's.
    addEventListener("storage", (event) => event.key === STORE && this.restore());
    addEventListener("beforeunload", (event) => {
      if (!this.saved && this.draft?.changed) event.preventDefault();
    });
    this.restore();
  }

  get segments() {
    return this.report.segments;
  }

  get segment() {
    return this.segments[this.index];
  }

  restore() {
    let draft = null;
    try {
      draft = JSON.parse(localStorage.getItem(STORE));
    } catch {
      say("This browser's storage cannot be read, so a reload will lose your corrections.", true);
    }
    this.saved = true;
    this.show(draft);
  }

  save() {
    try {
      localStorage.removeItem(STORE);
      if (this.draft) localStorage.setItem(STORE, JSON.stringify(this.draft));
      this.saved = true;
    } catch {
      if (this.saved) say("The browser cannot store this transcript. Download before you leave.", true);
      this.saved = false;
    }
  }

  mayDiscard() {
    return !this.draft?.changed || confirm("Discard the corrections that you have not downloaded?");
  }

  replace(draft) {
    this.saved = true;
    this.show(draft);
    this.save();
  }

  show(draft) {
    Object.assign(this, { draft, history: [] });
    byId("tools").hidden = !draft;
    byId("opener").open = !draft;
    byId("editor").hidden = true;
    if (!draft) return byId("report").replaceChildren();
    const onSwitch = () => {
      draft.current = this.report.current;
      byId("editor").hidden = true;
      this.count();
      this.save();
    };
    this.report = new Report(byId("report"), draft, { onPick: (i) => this.pick(i), onSwitch });
    this.report.current = draft.current;
    const tags = draft.tags.toSorted((a, b) => a.name.localeCompare(b.name));
    byId("act").replaceChildren(...tags.map(({ tag, name }) => h("option", { value: tag }, name)));
    this.report.draw();
    this.count();
  }

  count() {
    const checked = this.segments.filter((segment) => segment.checked).length;
    byId("progress").textContent = `${checked} of ${plural(this.segments.length, "segment")} checked`;
    byId("review").disabled = checked === this.segments.length;
    byId("undo").disabled = !this.history.length;
  }

  pick(index, focus = true) {
    this.index = index;
    const { words, act, resumed, speaker } = this.segment;
    const cut = (word, text) => {
      const title = `Cut before ${text}`;
      const click = () => {
        this.change(split, word);
        byId("act").focus();
      };
      return h("button", { class: "cut", title, "aria-label": title, click });
    };
    const parts = words.flatMap(([text], i) => [i > 0 && cut(i, text), h("bdi", {}, text)]);
    byId("words").replaceChildren(h("span", {}, h("b", {}, `${speakerName(speaker)}: `), parts));
    byId("act").value = act;
    const help = words.length > 1 ? "To cut the segment, choose a bar between two words." : "";
    byId("definition").textContent = `${this.report.tags.get(act).definition} ${help}`;
    byId("join-previous").disabled = !canJoin(this.segments, index - 1);
    byId("join-next").disabled = !canJoin(this.segments, index);
    const earlier = neighbour(this.segments, index, -1);
    byId("resumed").checked = resumed;
    byId("resumed").disabled = !resumed && (earlier < 0 || earlier === index - 1);
    byId("editor").hidden = false;
    this.report.reveal(index);
    if (focus) byId("act").focus();
  }

  close() {
    byId("editor").hidden = true;
    this.report.rows[this.index].querySelector("button").focus();
  }

  review() {
    const index = leastConfident(this.segments);
    if (index >= 0) return this.pick(index);
    byId("editor").hidden = true;
    byId("download").focus();
  }

  joinAt(index) {
    const { act } = this.segment;
    this.index = index;
    this.change(join, act);
    byId("act").focus();
  }

  change(correct, value) {
    const { segments, index } = this;
    this.history.push({ current: this.report.current, segments, index });
    this.commit(correct(segments, index, value), index);
  }

  undo() {
    const { current, segments, index } = this.history.pop();
    this.report.current = this.draft.current = current;
    this.commit(segments, index);
  }

  commit(segments, index) {
    this.draft.conversations[this.report.current].segments = segments;
    this.draft.changed = true;
    this.report.draw();
    this.count();
    this.pick(index, false);
    this.save();
  }

  download() {
    const href = URL.createObjectURL(new Blob([toJsonl(this.draft)], { type: "application/jsonl" }));
    h("a", { href, download: `${this.draft.name.replace(/(-acts)?\.[^.]*$/, "")}-acts.jsonl` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    this.draft.changed = false;
    this.save();
  }
}
