// The chosen segment's controls and keys. They only ask the editor for edits.

class SegmentPanel {
  constructor(editor) {
    const { turns } = (this.editor = editor);
    const mark = (act) => {
      this.placeCaret(null);
      this.picker.marked = act;
      this.picker.input.focus({ preventScroll: true });
    };
    this.picker = new ActPicker((act) => turns.take(() => mark(act)), () => turns.take(this.buttons.accept));
    this.speakers = new SpeakerPicker((name) => turns.take(() => this.giveTo(name)));
    this.buttons = {
      accept: () => this.takeMarked(true),
      skip: () => editor.skip(),
      "join-previous": () => editor.edit("join", "previous"),
      "join-next": () => editor.edit("join", "next"),
      link: () => editor.edit(this.span.resumed ? "unlink" : "link"),
    };
    for (const [id, task] of Object.entries(this.buttons)) {
      byId(`desk-${id}`).addEventListener("click", (event) => {
        event.preventDefault(); // the check box shows what is saved
        handling(() => turns.take(task))(event);
      });
    }
    const cut = ({ target: { dataset } }) => dataset.at && editor.inThisTranscript(() => this.cut(Number(dataset.at)));
    byId("desk-words").addEventListener("click", handling(cut));
    this.picker.input.addEventListener("input", () => this.placeCaret(null));
    byId("desk").addEventListener("mousedown", (event) => {
      if (!turns.busy || event.target.closest("select")) return;
      event.preventDefault(); // the focus stays where the keys that wait were typed
      if (event.target === this.speakers.input) turns.take(() => event.target.focus());
    });
    byId("desk-panel").addEventListener("beforeinput", (event) => {
      const { inputType, data, cancelable } = event;
      if (!(turns.busy && cancelable && /^(insert(Text|FromPaste)|deleteContentBackward)$/.test(inputType))) return;
      event.preventDefault();
      turns.take(() => this.type(data));
    });
    addEventListener("keydown", (event) => {
      if (byId("desk").hidden || byId("desk-work").hidden || event.isComposing) return;
      if (!this.taskFor(event)) return;
      event.preventDefault();
      // A held key may move, but must not go on editing.
      if (event.repeat && (turns.busy || !event.key.startsWith("Arrow"))) return;
      turns.take(() => (this.taskFor(event) || (() => {}))()); // by then, it may mean something else
    });
  }

  /** Put in text that had to wait, or without any take back a character. */
  type(text) {
    const input = document.activeElement === this.speakers.input ? this.speakers.input : this.picker.input;
    const { selectionStart: start, selectionEnd: end } = input;
    input.setRangeText(text ?? "", text === null && start === end ? Math.max(0, start - 1) : start, end, "end");
    input.dispatchEvent(new Event("input"));
  }

  taskFor({ key, code, altKey, ctrlKey, metaKey, shiftKey, target }) {
    const { editor, picker, speakers } = this;
    const inSpeakers = speakers.input === document.activeElement; // a key that waited may follow Alt+W
    const inActs = !inSpeakers && [picker.input, speakers.input].includes(target);
    const typing = inActs ? picker.input.value !== "" : inSpeakers;
    const press = (id) => () => byId(`desk-${id}`).disabled || this.buttons[id]();
    if (ctrlKey || metaKey) return key === "z" && !altKey && !typing && (() => editor.undo());
    if (altKey) {
      return {
        ArrowUp: () => editor.step(-1),
        ArrowDown: () => editor.step(1),
        KeyN: press("skip"),
        KeyP: press("join-previous"),
        KeyJ: press("join-next"),
        KeyR: press("link"),
        KeyL: () => editor.listen(),
        KeyW: () => speakers.input.focus(),
      }[code];
    }
    if (key === "Escape") return () => this.reset();
    if (inSpeakers) {
      return {
        ArrowUp: () => speakers.move(-1),
        ArrowDown: () => speakers.move(1),
        Enter: () => this.giveTo(speakers.marked),
      }[key];
    }
    return inActs && {
      ArrowUp: () => picker.move(-1),
      ArrowDown: () => picker.move(1),
      ArrowLeft: !typing && (() => this.moveCaret(-1)),
      ArrowRight: !typing && (() => this.moveCaret(1)),
      Enter: () => (this.caret === null ? this.takeMarked(!shiftKey) : this.cut(this.caret)),
    }[key];
  }

  giveTo(speaker = this.span.speaker) {
    return speaker === this.span.speaker ? this.reset() : this.editor.edit("speaker", speaker);
  }

  takeMarked(onward) {
    const { marked } = this.picker;
    if (marked === undefined) throw new NotDone("No act is marked. Type to find one, or click one.");
    return this.editor.edit(marked === this.span.act ? "accept" : "act", marked, { onward });
  }

  cut(at) {
    return this.editor.edit("cut", "", { at });
  }

  /** What is typed and marked, but not yet saved. */
  get choice() {
    const { picker, speakers, caret } = this;
    const speaker = document.activeElement === speakers.input ? speakers.marked : undefined;
    return { typed: picker.input.value, act: picker.marked, caret, speaker };
  }

  set choice({ typed, act, caret, speaker }) {
    this.picker.input.value = typed;
    this.picker.list();
    if (act !== undefined) this.picker.marked = act;
    this.placeCaret(caret);
    if (speaker === undefined) return;
    this.speakers.input.focus();
    this.type(speaker);
    this.speakers.mark(this.speakers.found.indexOf(speaker));
  }

  reset() {
    byId("desk-panel").scrollTop = 0;
    this.picker.clear();
    this.placeCaret(null);
    this.picker.input.focus({ preventScroll: true });
  }

  moveCaret(step) {
    this.placeCaret((this.caret ?? (step > 0 ? this.span.start : this.span.stop)) + step);
  }

  placeCaret(at) {
    this.caret = this.span.start < at && at < this.span.stop ? at : null;
    byId("desk-words").querySelector(".caret")?.classList.remove("caret");
    const gap = byId("desk-words").querySelector(`[data-at="${at}"]`);
    gap?.classList.add("caret");
    gap?.scrollIntoView({ block: "nearest" });
  }

  draw({ spans, words }, index, tags) {
    this.span = asSpan(spans[index]);
    const { start, stop, speaker, resumed } = this.span;
    const gap = (at) => h("span", { class: "gap", "data-at": at, title: `Cut before ${words[at].trimEnd()}` });
    const parts = words.slice(start, stop).flatMap((word, i) => [i > 0 && gap(start + i), h("wbr"), word.trimEnd()]);
    byId("desk-words").replaceChildren(h("span", {}, parts));
    this.caret = null;
    this.picker.offer(tags, this.span);
    byId("desk-join-previous").disabled = spans[index - 1]?.[2] !== speaker;
    byId("desk-join-next").disabled = spans[index + 1]?.[2] !== speaker;
    byId("desk-link").checked = resumed;
    this.speakers.offer(spans, index);
  }
}
