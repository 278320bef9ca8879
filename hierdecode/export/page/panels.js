// The cards under the timeline. Scores arrive unweighted, and are shown as they count at the slider's weight.

const PARTS = {
  acoustic: { name: "Evidence", meaning: "how well the sounds fit" },
  pronunciation: { name: "Pronunciation", meaning: "how usual they are for the words" },
  language: { name: "Language", meaning: "how likely the sentence is" },
  boost: { name: "Boost", meaning: "for words that you expect", isOptional: true },
  context: { name: "Context", meaning: "for words that the earlier text suggests", isOptional: true },
  penalty: { name: "Word penalty", meaning: "for each word", isOptional: true },
};
const SHOWN_SENTENCES = 8;
const POOR_GOODNESS = 0.2;
const EXTRA_SPEECH = "extra speech";
const NO_RIVAL = "No rival came close enough to stay in the search.";
const NO_MISMATCH = "No mismatch was found between the transcript and the evidence.";

function weighted({ acoustic, penalty, ...scores }, weights) {
  const parts = { acoustic, penalty: -penalty };
  for (const part of ["pronunciation", "language", "boost", "context"]) parts[part] = weights.lm_weight * scores[part];
  return { ...parts, total: Object.values(parts).reduce((sum, each) => sum + each) };
}

/** The parts of a score that are worth a column. A rival's scores are differences already, and a sentence's are not. */
function partsOf(item, scored) {
  const differs = (part) => scored.some((each) => Math.abs(each[part] - (each.runs ? item.ranking[0][part] : 0)) > 0.005);
  return Object.keys(PARTS).filter((part) => (PARTS[part].isOptional ? differs(part) : item.evidence || part !== "acoustic"));
}

function scoreHeadings(parts) {
  return [...parts.map((part) => [`number.${part}`, PARTS[part].name]), ["number", "Total"]];
}

/** A gain or a charge, over a bar that grows right or left from the middle. */
function chargeCell(tier, score, largest) {
  const half = (50 * Math.abs(score)) / (largest || 1);
  const bar = element("span", { style: { left: `${score < 0 ? 50 - half : 50}%`, width: `${half}%` } });
  return element(`td.number.charge.${tier}`, {}, signed(score), element("span.balance", {}, bar));
}

function chargeCells(parts, scores, all) {
  const largest = Math.max(...all.flatMap((each) => parts.map((part) => Math.abs(each[part]))));
  const cells = parts.map((part) => chargeCell(part, scores[part], largest));
  return [cells, element("td.number.total", {}, signed(scores.total))];
}

/** For a phone that fits poorly: what the evidence has in its place. */
function instead([, start, end, goodness, , rival]) {
  if (goodness >= POOR_GOODNESS) return "";
  return start === end ? "not found" : rival === null ? "" : rival ? `sounds like ${rival}` : "sounds like a pause";
}

function hearButton(timeline, { start, end }) {
  return timeline?.audio && end > start && element("button.play", { onclick: () => timeline.play(start, end) }, "Hear it");
}

function extraSpeechPanel(item, mismatch, timeline) {
  return element("section.card.chosen-word", {},
    element("div.controls", {}, element("h2", {}, "Extra speech"), hearButton(timeline, mismatch)),
    element("p.hint", {}, `${whereIs(item, mismatch)} · ${moment(mismatch.start, item.unit)} to ${moment(mismatch.end, item.unit)} · not in the transcript`),
    element("div.chips", {}, mismatch.text.split(" ").map((phone) => element("span.chip", {}, phone))));
}

function wordPanel(item, word, weights, timeline) {
  const facts = [
    word.confidence !== null && `${measureOf(item.mode)} ${percent(word.confidence)}`,
    word.end > word.start && `${moment(word.start, item.unit)} to ${moment(word.end, item.unit)}`,
    word.spoken && word.spoken !== word.text.toLowerCase() && `read as “${word.spoken}”`,
    word.guessed && (item.mode === "decoding" ? "spelt by its sound" : "pronunciation guessed"),
    word.mismatch,
  ];
  const phones = word.phones.map((phone) => {
    const [text, , , goodness] = phone;
    const note = [percent(goodness), instead(phone)].filter(Boolean).join(", ");
    return element("span.chip", { title: "goodness" }, text, element("small", {}, note), meter(goodness, grade(goodness)));
  });
  return element("section.card.chosen-word", {},
    element("div.controls", {}, element("h2", {}, `“${word.text}”`), hearButton(timeline, word)),
    element("p.hint", {}, facts.filter(Boolean).join(" · ")),
    element("div.chips", {}, phones),
    word.rivals && rivalTable(item, word, weights));
}

function rivalTable(item, word, weights) {
  if (!word.rivals.length) {
    return element("p.hint", {}, item.mode === "decoding" ? NO_RIVAL : "Every sentence has this word.");
  }
  const scores = word.rivals.map((rival) => weighted(rival, weights));
  const parts = partsOf(item, word.rivals);
  const rows = word.rivals.map((rival, at) => element("tr", {},
    element("td.text", {}, element("b", {}, rival.text || "(left out)"),
      rival.instead !== word.text && element("small", {}, `for “${rival.instead}”`),
      rival.isWholeSentence && element("small", {}, "with its sentence's other differences")),
    chargeCells(parts, scores[at], scores)));
  return [
    table([["text", "Rival"], ...scoreHeadings(parts)], rows),
    element("p.hint", {}, "What the sentence would gain (+) or lose (−) with each rival in this place."),
  ];
}

/** The sentences, best first, with their scores less the winner's. Shares are those of `hierdecode score`. */
function ranked(item, weights) {
  const winner = weighted(item.ranking.find((each) => each.won) ?? item.ranking[0], weights);
  const sentences = item.ranking
    .map((sentence) => {
      const scores = Object.entries(weighted(sentence, weights)).map(([tier, score]) => [tier, score - winner[tier]]);
      return { sentence, ...Object.fromEntries(scores) };
    })
    .sort((one, other) => other.total - one.total || other.sentence.won - one.sentence.won);
  const [scale, leastWeight] = item.calibration;
  const divisor = Math.max(weights.lm_weight, leastWeight) || 1;
  const odds = sentences.map((each) => Math.exp((scale * (each.total - sentences[0].total)) / divisor));
  const allOdds = odds.reduce((sum, each) => sum + each);
  return sentences.map((each, at) => ({ ...each, share: odds[at] / allOdds }));
}

function rankingTable(item, weights) {
  const sentences = ranked(item, weights);
  const isShown = (each, at) => at < SHOWN_SENTENCES || each.sentence.won || item.mode === "rivals";
  const parts = partsOf(item, item.ranking);
  const rows = sentences.map((each, at) => isShown(each, at) && element(`tr.${at ? "" : "leader"}`, {},
    element("td.number.rank", {}, at + 1),
    element("td.text", {},
      element("span.reading", { dir: "auto" }, spaced(each.sentence.runs.map(([text, differs]) => (differs ? element("mark", {}, text) : text)))),
      at > 0 && each.sentence.won && element("small", {}, "the answer above")),
    chargeCells(parts, each, sentences.filter(isShown)),
    element("td.number.share", {}, shareText(each.share))));
  return table([["rank", ""], ["text", "Sentence"], ...scoreHeadings(parts), ["number", "Share"]], rows);
}

/** `changed` is called with the weights whenever the slider moves. */
function rankingPanel(item, changed) {
  const used = item.weights.lm_weight;
  const shown = element("output", { ariaLive: "off" });
  const holder = element("div");
  // In round steps, which can be typed after --lm-weight. The step nearest the weight in use stands for that weight.
  const step = Number((10 ** Math.floor(Math.log10(2 * (used || 1))) / 20).toPrecision(1));
  const slider = element("input", { type: "range", min: 0, max: 3 * (used || 1), step, value: used, oninput: update });
  const resting = slider.value;
  const reset = element("button", { onclick: () => ((slider.value = resting), slider.focus(), update()) }, "Reset");
  function update() {
    reset.disabled = slider.value === resting;
    const weights = { ...item.weights, lm_weight: reset.disabled ? used : slider.valueAsNumber };
    shown.value = Number(weights.lm_weight.toPrecision(4));
    holder.replaceChildren(rankingTable(item, weights));
    changed(weights);
  }
  update();
  return element("section.card.ranking", {},
    element("div.controls", {}, element("h2", {}, "Best sentences"), element("label", {}, "Language weight", slider, shown), reset),
    holder,
    element("p.hint", {}, "The best row at this weight is tinted. Scores and ", element("mark", {}, "marks"), " show differences from the answer above."));
}

function revisionPanel(item) {
  const lines = item.revisions.map(({ text, became, by, until }) => element("li", {},
    element("del", {}, text), " became ", element("b", {}, became), ` on hearing “${by}” `, element("small", {}, moment(until, item.unit))));
  const hint = !lines.length && "No reading was overturned by the words after it.";
  return card("Where later words changed the reading", hint, lines.length > 0 && element("ul.overturned", {}, lines));
}

/** Returns the card, and each mismatch's row. */
function mismatchPanel(item, choose) {
  const rows = item.mismatches.map((mismatch) => element("tr", {},
    element("td.time", {}, element("button", { onclick: () => choose(mismatch) }, moment(mismatch.start, item.unit))),
    element("td.reason", {}, mismatch.reason),
    element("td.text", {}, mismatch.text)));
  const headings = [["time", "From"], ["reason", "Why"], ["text", "Words, or the phones of extra speech"]];
  return [card("Mismatches with the transcript", !rows.length && NO_MISMATCH, rows.length > 0 && table(headings, rows)), rows];
}
