// The front page's transcripts and corrections, kept in the browser's own database.
// `texts` holds what never changes, and `states` the history of changes, under the same key.

let draftDatabase;

/** Run `task` on both stores as one transaction, and give its result once that is on the disk. */
async function withDrafts(mode, task) {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = request.oncomplete = () => resolve(request.result);
      request.onerror = request.onabort = () => reject(request.error);
    });
  try {
    if (!draftDatabase) {
      const opening = indexedDB.open("dialact", 1);
      opening.onupgradeneeded = () => {
        for (const name of ["texts", "states"]) opening.result.createObjectStore(name, { autoIncrement: true, keyPath: "id" });
      };
      draftDatabase = await done(opening);
    }
    const transaction = draftDatabase.transaction(["texts", "states"], mode, { durability: "strict" });
    const [texts, states] = ["texts", "states"].map((name) => transaction.objectStore(name));
    return (await Promise.all([task({ texts, states, done }), done(transaction)]))[0];
  } catch (error) {
    if (error instanceof NotDone) throw error;
    throw new NotDone(`This browser could not store it (${error?.name ?? "no reason given"}). Download and remove some transcripts, or allow this site to store data.`);
  }
}

/**
 * The slice of the spans to send with an edit. On either side, it reaches past two whole acts of
 * the segment's speaker, which is further than any rule looks.
 */
function nearbySpans(spans, { kind, at }) {
  if (kind === "speaker") return [0, spans.length]; // it concerns another speaker too
  const index = indexOfWord(spans, at);
  const reach = (step) => {
    let [other, acts] = [index, 0];
    while (acts < 3 && spans[other + step]) {
      const { speaker, resumed } = asSpan(spans[(other += step)]);
      acts += speaker === spans[index][2] && !resumed;
    }
    return other;
  };
  return [reach(-1), reach(1) + 1];
}

class BrowserDraft {
  orders = ["confidence", "text"];

  static add(name, { tagset, conversations }) {
    return withDrafts("readwrite", async ({ texts, states, done }) => {
      const id = await done(texts.add({ name, tagset, conversations }));
      const progress = BrowserDraft.progress(conversations.map(({ proposed }) => proposed));
      states.add({ id, name, tagset: tagset.name, progress, history: [], revision: 0 });
      return id;
    });
  }

  static progress(layers) {
    const sum = (count) => layers.reduce((total, spans) => total + count(spans), 0);
    return [sum(countChecked), sum((spans) => spans.length)];
  }

  static all() {
    return withDrafts("readonly", ({ states, done }) => done(states.getAll()));
  }

  static remove(id) {
    return withDrafts("readwrite", async ({ texts, states }) => [texts, states].map((store) => store.delete(id)));
  }

  /** `ask(path, body)` calls the service. */
  static async open(id, ask) {
    const draft = await withDrafts("readonly", ({ texts, done }) => done(texts.get(id)));
    return draft && Object.assign(new BrowserDraft(), draft, { ask, place: { draft: id } });
  }

  withState(mode, task) {
    return withDrafts(mode, async ({ states, done }) => {
      const state = await done(states.get(this.id));
      if (!state) throw new NotDone("This transcript was removed from the browser in another tab.");
      if (state.revision !== this.revision) this.replay(state);
      return task(state, states);
    });
  }

  /** Work out `layers`, each conversation's spans as they are now. */
  replay({ history, revision }) {
    const layers = this.conversations.map(({ proposed }) => new Map(proposed.map((span) => [span[0], span])));
    for (const { conversation, removed, added } of history) {
      for (const [start] of removed) layers[conversation].delete(start);
      for (const span of added) layers[conversation].set(span[0], span);
    }
    this.layers = layers.map((spans) => [...spans.values()].sort((a, b) => a[0] - b[0]));
    this.revision = revision;
  }

  view(id) {
    const { name, text } = this.conversations[id] ?? this.conversations[(id = 0)];
    return this.withState("readonly", ({ history, revision }) => ({
      id, name, words: text.words, clock: text.clock, spans: this.layers[id], revision, last: history.length || null,
    }));
  }

  /** Store the change that `step` takes from or adds to the history, unless the view is old. */
  async change(view, step) {
    const { layers, ...saved } = await this.withState("readwrite", (state, states) => {
      if (state.revision !== view.revision) {
        throw new NotDone("That was not saved, since the transcript was changed in another tab.", { stale: true });
      }
      const change = step(state.history);
      const layers = this.layers.with(change.conversation, patchedSpans(this.layers[change.conversation], change));
      const before = state.revision++;
      states.put({ ...state, progress: BrowserDraft.progress(layers) });
      return { ...change, layers, before, revision: state.revision, last: state.history.length || null };
    });
    Object.assign(this, { layers, revision: saved.revision });
    return saved;
  }

  async edit(view, edit) {
    const tags = this.tagset.tags.map(({ tag }) => tag);
    const spans = view.spans.slice(...nearbySpans(view.spans, edit));
    const change = { conversation: view.id, at: edit.at, ...(await this.ask("page/edit", { spans, edit, tags })) };
    return this.change(view, (history) => {
      if (change.added.length) history.push(change);
      return change;
    });
  }

  undo(view) {
    return this.change(view, (history) => {
      const { removed, added, ...place } = history.pop();
      return { ...place, removed: added, added: removed };
    });
  }

  queue(order, size) {
    return this.withState("readonly", () => {
      const head = []; // only this is kept in order, since sorting a long transcript is slow
      this.layers.forEach((spans, conversation) => {
        for (const span of spans) {
          const { start, confidence, checked } = asSpan(span);
          const key = order === "confidence" ? (confidence ?? -1) : 0;
          if (checked || (head.length === size && key >= head.at(-1).key)) continue;
          head.splice(head.findLastIndex((other) => other.key <= key) + 1, 0, { key, place: [conversation, start] });
          head.splice(size);
        }
      });
      return head.map(({ place }) => place);
    });
  }

  async asRecords(id) {
    const layers = await this.withState("readonly", () => this.layers);
    return this.ask("page/records", { ...this.conversations[id], spans: layers[id], tagset: this.tagset });
  }

  async lines(ids) {
    const parts = [];
    for (const id of ids) parts.push((await this.asRecords(id)).lines);
    return parts.join("");
  }

  async records(id) {
    const { lines, notes } = await this.asRecords(id);
    return lines.trimEnd().split("\n").map((line, at) => ({ ...JSON.parse(line), isNote: notes[at] }));
  }

  async download() {
    const blob = new Blob([await this.lines(this.conversations.keys())], { type: "application/jsonl" });
    saveFile(`${this.name.replace(/(-acts)?\.[^.]*$/, "")}-acts.jsonl`, blob);
  }
}
