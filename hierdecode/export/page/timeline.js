// The tiers on one axis. Positions are percentages, so zooming changes only the width of the track.

const VIEWS = {
  spectrogram: ["Spectrogram", "0 to 8 kHz"],
  posteriors: ["Posteriors", "a row for each label"],
  symbols: ["Symbols", "and their edits"],
};
const LEAST_PIXELS = { second: 280, step: 42 };

class Timeline {
  constructor(item, choose) {
    this.item = item;
    this.length = item.end - item.start || 1;
    this.wordBoxes = item.words.map((word, number) => this.wordBox(word, () => choose(number)));
    this.marker = element("div.marker", { hidden: true });
    this.playhead = element("div.playhead", { hidden: true });
    this.audio = item.evidence.sound ? new Audio(item.evidence.sound) : null;
    const lanes = this.lanes().filter(Boolean);
    this.track = element("div.track", {}, lanes.map((lane) => lane.content), this.marker, this.playhead);
    this.view = element("div.view", { tabIndex: 0, ariaLabel: "Timeline" }, this.track);
    this.zoom(1);
    this.node = element("section.card.timeline", {}, this.controls(),
      element("div.tiers", {}, element("div.names", {}, lanes.map((lane) => lane.label)), this.view), this.edits());
  }

  lanes() {
    const { item } = this;
    const lane = (kind, tier, name, note, children) => ({
      label: element(`div.name.${kind}.${tier}`, {}, element("b", {}, name), element("small", {}, note)),
      content: element(`div.lane.${kind}`, {}, children),
    });
    const speakers = item.words.length ? [...new Set(item.words.map((word) => word.speaker))] : [null];
    // Speakers may talk at once, so each has lanes of their own.
    const lanesOf = (speaker) => {
      const isOwn = (_, at) => item.words[at].speaker === speaker;
      const phones = item.words.filter(isOwn).flatMap((word) => word.phones);
      return [
        lane("states", "acoustic", "HMM states", item.states.join(", "), phones.map((phone) => this.states(phone))),
        lane("phones", "acoustic", item.letters ? "Letters" : "Phonemes", PARTS.acoustic.name, phones.map((phone) => this.phone(phone))),
        lane("words", "pronunciation", speakers.length > 1 ? speaker : "Words", PARTS.pronunciation.name, this.wordBoxes.filter(isOwn)),
      ];
    };
    const { view } = item.evidence;
    const others = [...new Set(item.others?.map((word) => word.lane))].map((at) => item.others.filter((word) => word.lane === at));
    return [
      lane("ruler", "", "", "", this.ticks()),
      view && lane(view, "", ...VIEWS[view], this.evidence()),
      ...speakers.flatMap(lanesOf),
      item.mode !== "alignment" && lane("sentence", "language", "Sentence", PARTS.language.name, this.sentence()),
      item.revisions?.length && lane("revisions", "", "Earlier reading", "until overturned", this.revisions()),
      item.mismatches?.length && lane("mismatches", "", "Mismatches", "", item.mismatches.map((each) => this.mismatch(each))),
      ...others.map((words) => lane("words", "", `Rival ${words[0].lane + 1}`, "with goodness", words.map((word) => this.wordBox(word)))),
    ];
  }

  share(time) {
    return `${(100 * (time - this.item.start)) / this.length}%`;
  }

  span(start, end) {
    return { left: this.share(start), width: `${(100 * (end - start)) / this.length}%` };
  }

  ticks() {
    const { start, end, unit } = this.item;
    const step = unit !== "seconds" ? 5 : this.length > 2 ? 0.5 : 0.2;
    const ticks = [];
    for (let count = Math.ceil(start / step); count * step < end - step / 3; count++) {
      const text = unit !== "seconds" ? String(count * step) : moment(count * step, unit, 1);
      ticks.push(element("span", { style: { left: this.share(count * step) } }, text));
    }
    return ticks;
  }

  evidence() {
    const { start, evidence } = this.item;
    const { view, symbols, picture, peaks = [], rows, frames } = evidence;
    if (symbols) {
      return symbols.map(([text, edit, from, to]) =>
        element(`span.symbol.${edit}`, { title: `${text}: ${edit}`, style: this.span(from, to) },
          text, element("small", {}, ["changed", "extra"].includes(edit) && edit)));
    }
    const image = element("img", { src: picture, alt: VIEWS[view][0], draggable: false });
    if (this.audio) image.onclick = (event) => this.play(start + (this.length * event.offsetX) / image.clientWidth);
    const place = (frame, row) => ({ left: `${(100 * (frame + 1)) / frames}%`, top: `${(100 * (row + 0.5)) / rows.length}%` });
    return [image, peaks.map(([frame, row]) => element("span.peak", { style: place(frame, row) }, rows[row]))];
  }

  /** Every edit of the symbols, each a way to its place, which may lie off the screen. */
  edits() {
    const { evidence: { symbols }, words } = this.item;
    if (!symbols) return null;
    const phones = words.flatMap((word) => word.phones.map(([phone, start, end]) => ({ phone, start, end, where: ` in “${word.text}”` })));
    const edits = phones
      .filter(({ start, end }) => start === end)
      .map(({ phone, start, where }) => ({ start, end: start, kind: "missing", text: `${phone} missing${where}` }));
    for (const [symbol, kind, start, end] of symbols.filter(([, edit]) => ["changed", "extra"].includes(edit))) {
      const { phone, where = "" } = phones.find((each) => each.start <= start && start < each.end) ?? {};
      edits.push({ start, end, kind, text: kind === "changed" ? `${symbol} changed to ${phone}${where}` : `${symbol} extra${where}` });
    }
    const buttons = edits.sort((one, other) => one.start - other.start).map(({ start, end, kind, text }) =>
      element(`button.${kind}`, { onclick: () => this.point(start, end) }, text));
    return element("div.chips.edits", {}, element("b", {}, buttons.length ? counted(buttons.length, "edit") : "No symbol had to be changed."), buttons);
  }

  states([phone, , end, , states]) {
    const names = this.item.states;
    return states.map(([start, row, column], at) => {
      const style = { ...this.span(start, states[at + 1]?.[0] ?? end), "--row": row, "--rows": Math.max(names.length, 3) };
      return element("span", { title: `${phone}, ${names[row]}: state ${column}`, style });
    });
  }

  phone(phone) {
    const [text, start, end, goodness] = phone;
    const title = [`${text}: goodness ${percent(goodness)}`, instead(phone)].filter(Boolean).join(", ");
    if (end > start) return element(`span.phone.${goodness < POOR_GOODNESS ? "poor" : ""}`, { title, style: this.span(start, end) }, element("span", {}, text));
    const unseen = `${text} has no step of its own: it was dropped, or shares one`;
    return element("span.unseen", { title: unseen, style: { left: this.share(start) } }, text);
  }

  wordBox(word, onclick) {
    const style = { ...this.span(word.start, word.end), "--confidence": word.confidence ?? 0 };
    const properties = { style, onclick, title: word.text, hidden: word.end === word.start, tabIndex: -1 };
    return element(`${onclick ? "button" : "span"}.word.${word.mismatch ? "low" : grade(word.confidence, this.item.mode)}`, properties,
      element("b", {}, word.text), element("small", {}, word.confidence !== null && percent(word.confidence)));
  }

  sentence() {
    const { words } = this.item;
    const text = element("span", {}, words.map((word) => word.text).join(" "));
    return words.length ? element("div", { style: this.span(words[0].start, words.at(-1).end) }, text) : [];
  }

  revisions() {
    return this.item.revisions.map(({ start, end, until, text, became, by }) => [
      element("span.lasting", { style: this.span(end, Math.min(until, this.item.end)) }),
      element("span.earlier", { title: `“${text}” became “${became}” after “${by}”`, style: this.span(start, end) }, text),
    ]);
  }

  mismatch({ start, end, reason, text }) {
    const style = end > start ? this.span(start, end) : { left: this.share(start) };
    return element(`span.${end > start ? "stretch" : "unseen"}`, { title: `${reason}: ${text}`, style }, reason);
  }

  controls() {
    const zoom = element("input", { type: "range", min: -2, max: 2, step: 0.1, value: 0, oninput: () => this.zoom(2 ** zoom.value) });
    const button = this.audio && element("button.play", { onclick: () => (this.audio.paused ? this.play() : this.stop()) }, "Play");
    if (button) {
      this.audio.onplay = () => ((button.textContent = "Pause"), this.follow());
      this.audio.onpause = () => (button.textContent = "Play");
    }
    return element("div.controls", {}, element("h2", {}, "The tiers on one axis"), button, element("label", {}, "Zoom", zoom));
  }

  zoom(factor) {
    const { scrollLeft, clientWidth, scrollWidth } = this.view;
    const pixels = this.length * LEAST_PIXELS[this.item.unit === "seconds" ? "second" : "step"];
    this.track.style.width = `max(100%, ${factor} * max(100%, ${pixels}px))`;
    if (scrollWidth) this.view.scrollLeft = ((scrollLeft + clientWidth / 2) * this.view.scrollWidth) / scrollWidth - clientWidth / 2;
  }

  /** A word's number, or a stretch of extra speech. */
  mark(choice) {
    const { start, end } = this.item.words[choice] ?? choice;
    this.wordBoxes.forEach((box, at) => box.classList.toggle("chosen", at === choice));
    this.frame(start, end);
  }

  frame(start, end) {
    this.marker.hidden = false;
    Object.assign(this.marker.style, this.span(start, end));
    this.reveal(start, end);
  }

  /** From a list, which may be far below. */
  point(start, end) {
    this.frame(start, end);
    this.view.scrollIntoView({ block: "nearest" });
  }

  reveal(start, end) {
    const [left, right] = [start, end].map((time) => ((time - this.item.start) / this.length) * this.track.clientWidth);
    const { scrollLeft, clientWidth } = this.view;
    if (left < scrollLeft || right > scrollLeft + clientWidth) this.view.scrollLeft = left - clientWidth / 3;
  }

  play(from, until = Infinity) {
    if (from !== undefined) this.audio.currentTime = from - this.item.start;
    this.until = until;
    this.audio.play().catch(() => {}); // it is refused when a pause comes first
  }

  stop() {
    this.audio?.pause();
  }

  follow() {
    const time = Math.min(this.item.start + this.audio.currentTime, this.item.end);
    this.playhead.hidden = false;
    this.playhead.style.left = this.share(time);
    this.reveal(time, time);
    if (time >= this.until) this.stop();
    if (!this.audio.paused) requestAnimationFrame(() => this.follow());
  }
}
