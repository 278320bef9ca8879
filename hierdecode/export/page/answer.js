// What a view says first: the answer, what is in doubt, and why the winner won. Then the key to its colours.

const LONGEST_QUOTE = 14; // words
const LEAST_MARGIN = 0.05; // any less is shown as 0.0
const REASONS = {
  acoustic: "fits the evidence better",
  pronunciation: "has a likelier pronunciation",
  language: "is likelier language",
};

function quoted(text) {
  const words = text.replace(/(?<=\p{L})[.,]$/u, "").split(" ");
  const kept = words.length > LONGEST_QUOTE ? [...words.slice(0, 6), "…", ...words.slice(-4)] : words;
  return text ? `“${kept.join(" ")}”` : "no word";
}

function answerOf(item) {
  if (item.matched === false) return "No match: the grammar allows nothing like this evidence.";
  if (!item.words.length) return "No words were found in this evidence.";
  const text = quoted(item.words.map((word) => word.text).join(" "));
  const answers = { decoding: decodingAnswer, rivals: rivalsAnswer, alignment: alignmentAnswer };
  return answers[item.mode](item, text).filter(Boolean).join(" ");
}

function decodingAnswer(item, text) {
  const weakest = item.words[weakestWord(item.words)];
  const named = `${quoted(weakest.text)} (${percent(weakest.confidence)})`;
  const doubted = item.words.filter((word) => grade(word.confidence, item.mode) !== "sure").length;
  const doubts = [`No word is in doubt; the least sure is ${named}.`, `Only ${named} is in doubt.`];
  const [rival] = weakest.rivals;
  return [
    `Decoded ${text}${item.pairs ? `, with ${counted(errorsIn(item.pairs), "error")}` : ""}.`,
    doubts[doubted] ?? `${doubted} words are in doubt, most of all ${named}.`,
    rival ? whyItWon(quoted(rival.instead), quoted(rival.text), weighted(rival, item.weights)) : "No rival came close enough to stay in the search.",
  ];
}

function rivalsAnswer(item, text) {
  const [winner, second] = ranked(item, item.weights);
  if (!second) return [`${text} is the only sentence; give another to compare it with.`];
  const rival = quoted(second.sentence.runs.map(([run]) => run).filter((run) => run !== "∅").join(" "));
  return [
    `${text} wins with a share of ${shareText(winner.share)}, against ${shareText(second.share)} for ${rival}.`,
    !item.evidence && "No evidence was given.",
    whyItWon("It", "its rival", second),
  ];
}

function alignmentAnswer(item, text) {
  const weakest = item.words[weakestWord(item.words)];
  const [first] = item.doubts;
  const place = first && `${quoted(first.text)} at ${moment(first.start, item.unit)} (${first.reason}).`;
  const fits = weakest.confidence === null ? "" : `; the poorest fit is ${quoted(weakest.text)} (${percent(weakest.confidence)})`;
  const doubts = [`The transcript fits throughout${fits}.`, `One stretch is in doubt: ${place}`];
  return [`Aligned ${text}.`, doubts[item.doubts.length] ?? `${item.doubts.length} stretches are in doubt. The first is ${place}`];
}

/** `scores` are the rival's, less the winner's. */
function whyItWon(winner, rival, scores) {
  const tiers = Object.keys(TIERS).sort((one, other) => Math.abs(scores[other]) - Math.abs(scores[one]));
  const favouring = (sign) => tiers.filter((tier) => sign * scores[tier] >= LEAST_MARGIN);
  const [[chief, other], [against]] = [favouring(-1), favouring(1)];
  const reason = (tier) => `${REASONS[tier]} (by ${Math.abs(scores[tier]).toFixed(1)})`;
  if (scores.total > -LEAST_MARGIN) return `${winner} is no better than ${rival}: it is a toss-up.`;
  if (!chief) return `${winner} beat ${rival} by a hair.`;
  return `${winner} beat ${rival}${other ? " mainly" : ""} because it ${reason(chief)}${against ? `, although ${rival} ${reason(against)}` : ""}.`;
}

/** Each group is a title, then its entries. */
function key(...groups) {
  return element("div.key", { role: "note", ariaLabel: "Key to the colours" },
    groups.filter(Boolean).map(([title, ...entries]) => element("p", {}, element("b", {}, title), entries)));
}

function swatch(kind, text) {
  return element(`span.swatch.${kind}`, {}, text);
}

function gradeKey(mode) {
  const [sure, unsure] = gradeBounds(mode).map(percent);
  return [measureOf(mode), swatch("sure", `${sure} or more`), swatch("unsure", `${unsure} or more`), swatch("doubtful", "less")];
}

function tierKey(item) {
  return ["tiers", tiersOf(item).map((tier) => swatch(tier, [TIERS[tier].name, element("small", {}, ` ${TIERS[tier].meaning}`)]))];
}

function soundKey(item) {
  const edits = item.evidence.symbols && [swatch("changed", "changed"), swatch("extra", "extra or missing")];
  return ["sounds", swatch("poor", "poor fit"), edits];
}

function errorKey() {
  return ["errors", element("del", {}, "decoded"), element("ins", {}, "reference")];
}
