// The editing view. It knows no editing rule, and shows an edit only once that is saved.
//
// A backend has `tagset`, `orders`, `view(id)`, `edit(view, edit)`, `undo(view)`,
// `queue(order, size)`, `records(id)`, `place` (its part of the address), and perhaps `download()`,
// `sampled()`, `sound(view, span)` and `versions(view, span)`, the coders' versions of a disputed segment.
// Whatever moves or edits is done in a turn of `turns`.

class SegmentEditor {
  static ORDERS = { confidence: "Least confident first", random: "Random sample", text: "Reading order", disputes: "Disagreements" };

  constructor(onLeave) {
    this.turns = new Turns(byId("desk"));
    this.panel = new SegmentPanel(this);
    this.rows = new SegmentRows((word) => this.inThisTranscript(() => (this.choose(word), this.listen())), () => this.drawRows());
    const on = (id, task, event = "click") => byId(`desk-${id}`).addEventListener(event, handling(() => this.turns.take(task)));
    on("leave", () => (this.player?.stop(), onLeave(this.backend)));
    byId("desk-undo").addEventListener("click", () => this.turns.take(() => this.undo())); // each click counts
    on("listen", () => this.listen());
    on("download", () => this.backend.download());
    on("report", () => this.showReport(byId("report").hidden));
    on("order", () => this.reorder(), "change");
  }

  /** A click on some words, which mean nothing in the transcript that may be shown by its turn. */
  inThisTranscript(task) {
    const id = this.rows.view.id;
    this.turns.take(() => id === this.view.id && task());
  }

  get order() {
    return byId("desk-order").value;
  }

  /** Start at `place`, or else at the head of the queue. False if there is nowhere to start. */
  async open(backend, order, place) {
    Object.assign(this, { backend, skipped: new Set(), view: null });
    this.tags = new Map(backend.tagset.tags.map((tag) => [tag.tag, tag]));
    const option = (value) => h("option", { value, selected: value === order }, SegmentEditor.ORDERS[value]);
    byId("desk-order").replaceChildren(...backend.orders.map(option));
    place ??= await this.next();
    if (!place) return false;
    await this.load(place.conversation);
    this.rows.clearFilters();
    this.rows.offer("only-act", backend.tagset.tags.map(({ tag, name }) => [tag, name]));
    byId("desk-download").hidden = !backend.download;
    byId("desk-saved").textContent = "";
    byId("home").hidden = true;
    byId("desk").hidden = false;
    byId("report").hidden = true;
    this.goTo(place.at ?? this.view.spans.find((span) => !asSpan(span).checked)?.[0] ?? 0);
    await this.showReport(Boolean(place.report));
    return true;
  }

  async load(conversation) {
    const view = await this.backend.view(conversation);
    this.view = { ...view, words: view.words.match(/[^ \t]+ ?/g) }; // each with its space, if it has one
  }

  goTo(word) {
    const { view, backend } = this;
    this.index = Math.max(0, indexOfWord(view.spans, word));
    const checked = countChecked(view.spans);
    const speakers = [...new Set(view.spans.map((span) => span[2]))];
    byId("desk-title").textContent = byId("desk-title").title = view.name;
    byId("desk-progress").textContent =
      `${checked.toLocaleString("en")} of ${plural(view.spans.length, "segment")} checked. Tag set: ${backend.tagset.name}. ${backend.note ?? ""}`;
    byId("desk-listen").hidden = !view.audible;
    byId("desk-undo").disabled = view.last === null;
    this.rows.offer("only-speaker", speakers.map(speakerName).map((name) => [name, name]));
    this.panel.draw(view, this.index, this.tags);
    byId("desk-versions").replaceChildren(...(backend.versions?.(view, asSpan(view.spans[this.index])) ?? []));
    this.drawRows();
    this.writePlace();
    this.countSample();
  }

  writePlace() {
    const { view, backend, order } = this;
    const report = !byId("report").hidden;
    pagePlace.write({ ...backend.place, conversation: view.id, at: view.spans[this.index][0], order, ...(report && { report }) });
  }

  /** Nothing waits for this, and a count that fails is only missing. */
  async countSample() {
    const counter = byId("desk-sample");
    counter.hidden = this.order !== "random";
    if (counter.hidden) return;
    const asked = (this.counting = this.backend.sampled().catch(() => null));
    const count = await asked;
    if (asked !== this.counting) return;
    const ends = this.skipped.size ? " It ends at the first one that you skipped." : "";
    counter.textContent = count === null ? "" : `Random sample: ${plural(count, "segment")} checked.${ends}`;
  }

  drawRows() {
    this.rows.draw(this.view, this.index, this.tags);
  }

  choose(word) {
    this.goTo(word);
    this.panel.reset();
  }

  async listen() {
    if (!this.view.audible) return;
    const { source, start, end } = await this.backend.sound(this.view, asSpan(this.view.spans[this.index]));
    this.player ??= new Player(() => tellUser("This browser cannot play the recording.", true));
    if (start !== null) this.player.play(source, start, end);
  }

  step(direction) {
    const passing = this.rows.passing(this.view.spans);
    const index = direction > 0 ? passing.find((i) => i > this.index) : passing.findLast((i) => i < this.index);
    if (index !== undefined) this.choose(this.view.spans[index][0]);
  }

  /** A step that asks the backend. If it fails, the view shows what is saved. */
  async attempt(task) {
    tellUser("");
    try {
      await task();
    } catch (error) {
      const [at] = this.view.spans[this.index];
      if (error.stale) await this.load(this.view.id);
      this.goTo(at);
      if (error.stale) error.message += " This is how it stands now.";
      throw error;
    }
  }

  /** Take a saved change into the view, and give the word that it was at. It draws nothing. */
  async save(request) {
    const status = byId("desk-saved");
    status.textContent = "Saving…";
    const change = await request.catch((error) => {
      status.textContent = "Not saved";
      throw error;
    });
    const { view } = this;
    const { revision, last, settled } = change;
    if (view.id === change.conversation && view.revision === change.before) {
      if (settled?.length < view.settled?.length) tellUser("This differs from what was settled, so it is listed under Disagreements again.");
      Object.assign(view, { spans: patchedSpans(view.spans, change), revision, last, settled });
    } else {
      await this.load(change.conversation);
    }
    this.index = indexOfWord(this.view.spans, change.at);
    status.textContent = "Saved";
    return change.at;
  }

  /** If the transcript was changed elsewhere, but not in what this edit is about, send it again. */
  async send(edit) {
    const about = ({ spans }) => {
      const index = indexOfWord(spans, edit.at);
      const earlier = edit.kind === "link" && spans.findLast((span, i) => i < index && span[2] === spans[index][2]);
      return [spans[index], edit.kind === "join" ? spans[index + (edit.value === "next" ? 1 : -1)] : earlier];
    };
    const [seen, [at]] = [about(this.view), this.view.spans[this.index]];
    for (;;) {
      try {
        return await this.backend.edit(this.view, edit);
      } catch (error) {
        if (!error.stale) throw error;
        await this.load(this.view.id);
        this.index = indexOfWord(this.view.spans, at);
        if (!about(this.view).every((span, i) => sameSpan(span, seen[i]))) {
          throw new NotDone("That edit was not saved, since this segment was changed elsewhere. This is how it stands now. What you chose is still marked.");
        }
      }
    }
  }

  async edit(kind, value = "", { at = this.view.spans[this.index][0], onward = false } = {}) {
    let unsaved = this.panel.choice;
    if (kind !== "accept" && unsaved.act === this.panel.span.act) delete unsaved.act; // nobody chose it
    try {
      await this.attempt(async () => {
        this.panel.reset();
        await this.save(this.send({ kind, at, value }));
        unsaved = null;
        // Drawing is most of an edit's time, so it is done once, where the step ends.
        if (!(onward && (await this.advance()))) this.goTo(kind === "cut" ? at - 1 : at); // the first half
      });
    } catch (error) {
      // Otherwise Enter, pressed to try again, would accept the act that was to be replaced.
      if (unsaved) this.panel.choice = unsaved;
      throw error;
    }
  }

  undo() {
    if (this.view.last === null) return;
    return this.attempt(async () => {
      this.panel.reset();
      this.goTo(await this.save(this.backend.undo(this.view)));
      if (!byId("report").hidden) await this.showReport(false); // it is out of date, and hides what was undone
    });
  }

  skip() {
    return this.attempt(async () => {
      this.skipped.add(String([this.view.id, this.view.spans[this.index][0]]));
      this.panel.reset();
      await this.advance();
    });
  }

  reorder() {
    this.skipped.clear();
    return this.attempt(async () => {
      if (this.order === "text" || !(await this.advance())) this.goTo(this.view.spans[this.index][0]);
      if (!byId("report").hidden) await this.showReport(false); // it may be another transcript's
    });
  }

  async next() {
    const queue = await this.backend.queue(this.order, this.skipped.size + 1);
    const [conversation, at] = queue.find((place) => !this.skipped.has(String(place))) ?? [];
    return at === undefined ? null : { conversation, at };
  }

  /** Show the next segment to check. False if there is none. */
  async advance() {
    const { spans, id } = this.view;
    const waiting = (i) => i > this.index && !asSpan(spans[i]).checked;
    const below = this.order === "text" && spans[this.rows.passing(spans).find(waiting)];
    const place = below ? { conversation: id, at: below[0] } : await this.next();
    if (!place) {
      const end = this.skipped.size ? "Nothing is left but what you skipped." : "Nothing is left to check.";
      tellUser(`${byId("message").textContent} ${end}${this.turns.drop()}`.trim());
      this.skipped.clear();
      return false;
    }
    if (place.conversation !== id) await this.load(place.conversation);
    this.goTo(place.at);
    return true;
  }

  async showReport(shown) {
    const records = shown && (await this.backend.records(this.view.id));
    byId("report").replaceChildren();
    byId("report").hidden = !shown;
    byId("desk-work").hidden = shown;
    byId("desk-report").ariaPressed = String(shown);
    byId("desk-report").textContent = shown ? "Back to correcting" : "Report";
    this.writePlace();
    if (!shown) {
      this.drawRows();
      return this.panel.reset();
    }
    const none = { tag: " ", name: "No act yet", definition: "", example: "", group: null };
    const segments = records.map((record) => (this.tags.has(record.act) ? record : { ...record, act: none.tag, act_name: none.name }));
    const tags = [...this.tags.values(), none];
    // A report counts only the groups that it lists, and a codebook may have its own.
    Report.groups = [...new Set([...Report.groups, ...tags.map(({ group }) => group).filter(Boolean)])];
    new Report(byId("report"), { conversations: [{ id: this.view.name, segments }], tags }).draw();
  }
}
