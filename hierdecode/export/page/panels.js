// The cards under the timeline. Scores arrive unweighted, and are shown as they count at the slider's weight.

const TIERS = {
  acoustic: { name: "Evidence", meaning: "how well the sounds fit" },
  pronunciation: { name: "Pronunciation", meaning: "how usual they are for the words" },
  language: { name: "Language", meaning: "how likely the sentence is" },
};
const SHOWN_SENTENCES = 8;

/** The word penalty is counted with the language. */
function weighted({ acoustic, pronunciation, language, penalty }, weights) {
  const tiers = {
    acoustic,
    pronunciation: weights.lm_weight * pronunciation,
    language: weights.lm_weight * language - penalty,
  };
  return { ...tiers, total: tiers.acoustic + tiers.pronunciation + tiers.language };
}

function tiersOf(item) {
  return Object.keys(TIERS).filter((tier) => item.evidence || tier !== "acoustic");
}

function tierHeadings(item) {
  return tiersOf(item).map((tier) => [`number.${tier}`, TIERS[tier].name]);
}

/** A gain or a charge, over a bar that grows right or left from the middle. */
function chargeCell(tier, score, largest) {
  const half = (50 * Math.abs(score)) / (largest || 1);
  const bar = element("span", { style: { left: `${score < 0 ? 50 - half : 50}%`, width: `${half}%` } });
  return element(`td.number.charge.${tier}`, {}, signed(score), element("span.balance", {}, bar));
}

function chargeCells(item, scores, all) {
  const largest = Math.max(...all.flatMap((each) => tiersOf(item).map((tier) => Math.abs(each[tier]))));
  const cells = tiersOf(item).map((tier) => chargeCell(tier, scores[tier], largest));
  return [cells, element("td.number.total", {}, signed(scores.total))];
}

function wordPanel(item, word, weights, timeline) {
  const facts = [
    word.confidence !== null && `${measureOf(item.mode)} ${percent(word.confidence)}`,
    word.end > word.start && `${moment(word.start, item.unit)} to ${moment(word.end, item.unit)}`,
    word.spoken && word.spoken !== word.text.toLowerCase() && `read as “${word.spoken}”`,
    word.guessed && (item.mode === "decoding" ? "spelt by its sound" : "pronunciation guessed"),
    word.doubt,
  ];
  const hear = timeline?.audio && word.end > word.start &&
    element("button.play", { onclick: () => timeline.play(word.start, word.end) }, "Hear it");
  const phones = word.phones.map(([text, , , goodness]) =>
    element("span.chip", { title: "goodness" }, text, element("small", {}, percent(goodness)), meter(goodness, grade(goodness))));
  return element("section.card.chosen-word", {},
    element("div.controls", {}, element("h2", {}, `“${word.text}”`), hear),
    element("p.hint", {}, facts.filter(Boolean).join(" · ")),
    element("div.chips", {}, phones),
    word.rivals && rivalTable(item, word, weights));
}

function rivalTable(item, word, weights) {
  if (!word.rivals.length) {
    return element("p.hint", {}, item.mode === "decoding" ? "No rival came close enough to stay in the search." : "Every sentence has this word.");
  }
  const scores = word.rivals.map((rival) => weighted(rival, weights));
  const rows = word.rivals.map((rival, at) => element("tr", {},
    element("td.text", {}, element("b", {}, rival.text || "(nothing)"),
      rival.instead !== word.text && element("small", {}, `for “${rival.instead}”`)),
    chargeCells(item, scores[at], scores)));
  return [
    table([["text", "Rival"], ...tierHeadings(item), ["number", "Total"]], rows),
    element("p.hint", {}, "What each tier gave (+) or charged (−) a rival, beside the winner."),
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
  const rows = sentences.map((each, at) => isShown(each, at) && element(`tr.${each.sentence.won ? "won" : ""}`, {},
    element("td.number.rank", {}, at + 1),
    element("td.text.reading", { dir: "auto" }, spaced(each.sentence.runs.map(([text, differs]) => (differs ? element("mark", {}, text) : text)))),
    chargeCells(item, each, sentences.filter(isShown)),
    element("td.number.share", {}, shareText(each.share))));
  return table([["rank", ""], ["text", "Sentence"], ...tierHeadings(item), ["number", "Total"], ["number", "Share"]], rows);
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
    element("p.hint", {}, "The winner's row is tinted, and what differs from it is ", element("mark", {}, "marked"), "."));
}

function revisionPanel(item) {
  const lines = item.revisions.map(({ text, became, by, until }) => element("li", {},
    element("del", {}, text), " became ", element("b", {}, became), ` on hearing “${by}” `, element("small", {}, moment(until, item.unit))));
  const hint = !lines.length && "No reading was overturned by the words after it.";
  return card("Where later words changed the reading", hint, lines.length > 0 && element("ul.overturned", {}, lines));
}

function doubtPanel(item, timeline) {
  const rows = item.doubts.map(({ start, end, reason, text }) => element("tr", {},
    element("td.time", {}, element("button", { onclick: () => timeline.point(start, end) }, moment(start, item.unit))),
    element("td.reason", {}, reason),
    element("td.text", {}, text)));
  const hint = !rows.length && "The transcript fits throughout.";
  return card("Doubtful stretches", hint, rows.length > 0 && table([["time", "From"], ["reason", "Why"], ["text", "Written or heard"]], rows));
}
