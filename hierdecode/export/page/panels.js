// The cards under the timeline. Scores arrive unweighted, and are shown as they count at the slider's weight.

const TIER_NAMES = { acoustic: "Evidence", pronunciation: "Pronunciation", language: "Language" };
const SHOWN_SENTENCES = 8;

/** The word penalty is counted with the language. */
function weighted({ acoustic, pronunciation, language, length }, weights) {
  const tiers = {
    acoustic,
    pronunciation: weights.lm_weight * pronunciation,
    language: weights.lm_weight * language - weights.word_penalty * length,
  };
  return { ...tiers, total: tiers.acoustic + tiers.pronunciation + tiers.language };
}

function tiersOf(item) {
  return Object.keys(TIER_NAMES).filter((tier) => item.kind || tier !== "acoustic");
}

function tierHeadings(item) {
  return tiersOf(item).map((tier) => [`number.${tier}`, TIER_NAMES[tier]]);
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
    word.confidence !== null && `${item.mode === "decoding" ? "confidence" : "goodness"} ${percent(word.confidence)}`,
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
    return element("p.hint", {}, item.mode === "decoding" ? "No rival stayed within the beam." : "Every sentence has this word.");
  }
  const scores = word.rivals.map((rival) => weighted(rival, weights));
  const rows = word.rivals.map((rival, at) => element("tr", {},
    element("td", {}, element("b", {}, rival.text || "(nothing)"),
      rival.instead !== word.text && element("small", {}, `for “${rival.instead}”`)),
    chargeCells(item, scores[at], scores)));
  return [
    table(["Rival", ...tierHeadings(item), ["number", "Total"]], rows),
    element("p.hint", {}, "What each tier gave (+) or charged (−) a rival, beside the winner."),
  ];
}

function rankingTable(item, weights) {
  const winner = weighted(item.ranking.find((each) => each.won) ?? item.ranking[0], weights);
  const ranked = item.ranking
    .map((sentence) => {
      const scores = Object.entries(weighted(sentence, weights)).map(([tier, score]) => [tier, score - winner[tier]]);
      return { sentence, ...Object.fromEntries(scores) };
    })
    .sort((one, other) => other.total - one.total || other.sentence.won - one.sentence.won);
  const odds = ranked.map((each) => Math.exp(item.scale * (each.total - ranked[0].total)));
  const allOdds = odds.reduce((sum, each) => sum + each);
  const isShown = (each, at) => at < SHOWN_SENTENCES || each.sentence.won || item.mode === "rivals";
  const rows = ranked.map((each, at) => isShown(each, at) && element(`tr.${each.sentence.won ? "won" : ""}`, {},
    element("td.number", {}, at + 1),
    element("td.reading", {}, spaced(each.sentence.runs.map(([text, differs]) => (differs ? element("mark", {}, text) : text)))),
    chargeCells(item, each, ranked.filter(isShown)),
    element("td.number", {}, percent(odds[at] / allOdds))));
  return table(["", "Sentence", ...tierHeadings(item), ["number", "Total"], ["number", "Share"]], rows);
}

/** `changed` is called with the weights whenever the slider moves. */
function rankingPanel(item, changed) {
  const used = item.weights.lm_weight;
  const shown = element("output");
  const holder = element("div");
  // In hundredths of the weight in use, so that the slider can rest on it exactly.
  const slider = element("input", { type: "range", min: 0, max: 300, value: used ? 100 : 0, oninput: update });
  const reset = element("button", { onclick: () => ((slider.value = used ? 100 : 0), update()) }, "Reset");
  function update() {
    const weights = { ...item.weights, lm_weight: ((used || 1) * slider.value) / 100 };
    shown.value = Number(weights.lm_weight.toPrecision(3));
    reset.disabled = slider.valueAsNumber === (used ? 100 : 0);
    holder.replaceChildren(rankingTable(item, weights));
    changed(weights);
  }
  update();
  return element("section.card.ranking", {},
    element("div.controls", {}, element("h2", {}, "Best sentences"), element("label", {}, "Language weight", slider, shown), reset),
    holder);
}

function revisionPanel(item) {
  const lines = item.revisions.map(({ text, became, by, until }) => element("li", {},
    element("del", {}, text), " became ", element("b", {}, became), ` on hearing “${by}” `, element("small", {}, moment(until, item.unit))));
  const hint = !lines.length && "No reading was overturned by the words after it.";
  return card("Where later words changed the reading", hint, lines.length > 0 && element("ul.overturned", {}, lines));
}

function doubtPanel(item, timeline) {
  const rows = item.doubts.map(({ start, end, reason, text }) => element("tr", {},
    element("td.number", {}, element("button", { onclick: () => timeline.reveal(start, end) }, moment(start, item.unit))),
    element("td.reason", {}, reason),
    element("td", {}, text)));
  const hint = !rows.length && "The transcript fits throughout.";
  return card("Doubtful stretches", hint, rows.length > 0 && table([["number", "From"], "Why", "Written or heard"], rows));
}
