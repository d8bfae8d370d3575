// The coders' disagreements, each with its versions to choose from.

class DisputeList {
  static SETTLED = "(settled)"; // in place of a coder, for a decision that a later edit has reopened

  /** `ask(route, query, body)` calls the workspace; `onOpen` edits the settled version. */
  constructor(tags, ask, onOpen) {
    Object.assign(this, { ask, onOpen, names: new Map(tags.map(({ tag, name }) => [tag, name])) });
    const undo = () => this.change(() => this.ask("undo", { settling: true }, { last: this.last }));
    byId("settle-undo").addEventListener("click", handling(undo));
  }

  async load() {
    const listing = await this.ask("disputes");
    this.disputes = listing.disputes;
    return listing;
  }

  /** What each coder made of the dispute that this segment is part of, a line each. */
  versions({ id }, span) {
    const dispute = this.disputes.find(({ conversation, start, stop }) => conversation === id && start < span.stop && span.start < stop);
    return dispute?.versions.map(({ coder, segments }) =>
      h("p", {}, h("bdi", {}, coder === DisputeList.SETTLED ? "Settled before" : coder), ": ", segments.flatMap((segment, i) => [i > 0 && " | ", ...this.segment(segment)])),
    );
  }

  segment([text, span]) {
    const { speaker, act, resumed, checked } = asSpan(span);
    const name = checked ? h("b", {}, h("bdi", {}, this.names.get(act) ?? act)) : h("span", { class: "note" }, "(act not checked)");
    const label = h("span", {}, name, resumed && " (resumed)");
    return [h("bdi", { class: "note" }, speakerName(speaker)), " ", h("bdi", {}, text), " ", label];
  }

  async show() {
    const { total, disputes, last } = await this.load();
    this.last = last;
    byId("settle-undo").disabled = last === null;
    const more = total > disputes.length ? ` These are the first ${disputes.length}.` : "";
    byId("settle-count").textContent = `${plural(total, "disagreement")} to settle.${more} Settling changes neither coder's own version.`;
    byId("disputes").replaceChildren(...disputes.map((dispute, place) => this.item(dispute, place)));
  }

  async change(request, place = 0) {
    if (this.busy) return;
    this.busy = true;
    tellUser("");
    try {
      await request().catch(showRefusal);
      await this.show();
      (byId("disputes").children[place] ?? byId("settle")).querySelector("button").focus();
    } finally {
      this.busy = false;
    }
  }

  /** Coders may be at work elsewhere in the transcript, which leaves this dispute as it was. */
  async take(dispute, coder) {
    const sides = ({ conversation, at, versions }) => JSON.stringify([conversation, at, versions.map((own) => [own.coder, own.segments])]);
    for (;;) {
      const { conversation, revision, start, stop, versions } = dispute;
      const version = [coder, versions.find((own) => own.coder === coder).revision];
      try {
        return await this.ask("take", { settling: true }, { conversation, revision, start, stop, version });
      } catch (error) {
        dispute = error.stale && (await this.load()).disputes.find((other) => sides(other) === sides(dispute));
        if (!dispute) throw error;
      }
    }
  }

  item(dispute, place) {
    const { conversation, name, at, before, versions } = dispute;
    const segment = (own) => h("p", {}, this.segment(own));
    const version = ({ coder, segments }) => {
      const click = handling(() => this.change(() => this.take(dispute, coder), place));
      const text = coder === DisputeList.SETTLED ? "Keep what was settled" : ["Take ", h("bdi", {}, coder), "'s"];
      return h("div", {}, segments.map(segment), h("button", { click }, text));
    };
    return h(
      "li",
      {},
      h("p", { class: "note" }, h("b", {}, h("bdi", {}, name)), before && [" … ", h("bdi", {}, before)]),
      h("div", { class: "versions" }, versions.map(version)),
      h("button", { click: handling(() => this.onOpen({ conversation, at })) }, "Decide in the transcript"),
    );
  }
}
