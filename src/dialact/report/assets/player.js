// Plays a stretch of a recording.

class Player {
  static LEAD = 0.15; // seconds on either side, since a recogniser's times are rough

  constructor(onError) {
    this.audio = h("audio", { preload: "metadata", error: onError });
    document.body.append(this.audio);
  }

  play(source, start, end) {
    const { audio } = this;
    this.stop();
    const begin = () => {
      audio.currentTime = Math.max(0, start - Player.LEAD);
      this.watch = setInterval(() => audio.currentTime >= (end ?? Infinity) + Player.LEAD && this.stop(), 30);
      audio.play().catch(() => null); // a later click may cut it short
    };
    if (audio.getAttribute("src") !== source || audio.error) audio.src = source;
    if (audio.readyState) begin();
    else audio.onloadedmetadata = begin;
  }

  stop() {
    clearInterval(this.watch);
    this.audio.onloadedmetadata = null;
    this.audio.pause();
  }
}
