// Plays the report's segments from the recording that lies where it did, or that the reader chooses.

class Listening {
  chosen = new Map(); // by conversation

  constructor() {
    this.player = new Player(() => this.say("The recording is not here, or this browser cannot play it."));
  }

  /** The line under a conversation's title, if it has times. */
  line(conversation) {
    this.player.stop();
    if (!conversation.segments.some(({ start }) => start !== null)) return false;
    const change = ({ target }) => {
      this.chosen.set(conversation, URL.createObjectURL(target.files[0]));
      this.say("Click a segment to hear it.");
    };
    const known = conversation.recordings || this.chosen.has(conversation);
    this.status = h("span", { role: "status" }, known ? "Click a segment to hear it." : "");
    const input = h("input", { type: "file", accept: "audio/*,video/*", change });
    this.picker = h("label", { hidden: Boolean(known) }, " To listen, choose the recording: ", input);
    return h("p", { id: "listening", class: "note on-screen" }, this.status, this.picker);
  }

  say(text) {
    this.status.textContent = text;
    this.picker.hidden = false;
  }

  play(conversation, index) {
    const [who, , , , start, end] = conversation.rows[index];
    const source = this.chosen.get(conversation) ?? conversation.recordings?.[who];
    if (!source || start === null) return;
    this.player.play(source, start, end ?? conversation.segments.find((other) => other.start > start)?.start);
  }
}
