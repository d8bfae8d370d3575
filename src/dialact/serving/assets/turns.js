// Keys and clicks take turns, so those that come while an edit is being saved are done after it.

class Turns {
  waiting = [];

  constructor(area) {
    this.area = area;
  }

  /** Do this at once, or after everything that came before it. */
  take(task) {
    this.waiting.push(task);
    if (!this.busy) this.done = this.run();
  }

  async run() {
    this.area.ariaBusy = String((this.busy = true));
    try {
      while (this.waiting.length) await this.waiting.shift()();
    } catch (error) {
      error.message += this.drop();
      showRefusal(error);
    } finally {
      this.area.ariaBusy = String((this.busy = false));
    }
  }

  /** Forget what waits, since it was meant for a segment that did not come. Gives what to say. */
  drop() {
    return this.waiting.splice(0).length ? " What you typed or clicked meanwhile was not done." : "";
  }
}
