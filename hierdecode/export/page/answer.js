// What a view says first: the answer, what is uncertain, and why the winner won. Then the key to its colours.

const LONGEST_QUOTE = 14; // words
const LEAST_MARGIN = 0.05; // any less is shown as 0.0
const REASONS = {
  acoustic: "fits the evidence better",
  pronunciation: "has a likelier pronunciation",
  language: "makes a likelier sentence",
  boost: "is favoured by the boosts",
  context: "is favoured by the context",
  penalty: "is favoured by the word penalty",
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
  const uncertain = item.words.filter((word) => grade(word.confidence, item.mode) !== "high").length;
  const summaries = [`Every word has a high confidence; the lowest is that of ${named}.`, `Only ${named} is uncertain.`];
  const [rival] = weakest.rivals;
  return [
    `Decoded ${text}${item.pairs ? `, with ${counted(errorsIn(item.pairs), "error")}` : ""}.`,
    summaries[uncertain] ?? `${uncertain} words are uncertain, most of all ${named}.`,
    rival ? whyItWon(quoted(rival.instead), rival.text ? quoted(rival.text) : "leaving it out", weighted(rival, item.weights)) : NO_RIVAL,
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
  const worst = worstMismatch(item);
  if (!worst) return [`Aligned ${text}.`, NO_MISMATCH];
  const what = worst.reason === EXTRA_SPEECH ? `extra speech, ${whereIs(item, worst)}` : `${quoted(worst.text)} (${worst.reason})`;
  const count = item.mismatches.length;
  return [`Aligned ${text}.`, count > 1 ? `There are ${count} mismatches. The worst is` : "There is one mismatch:", `${what}, at ${moment(worst.start, item.unit)}.`];
}

function worstMismatch(item) {
  return item.mismatches?.reduce((worst, each) => (!worst || each.severity > worst.severity ? each : worst), null);
}

function whereIs(item, extraSpeech) {
  const [before, after] = [item.words[extraSpeech.word - 1], item.words[extraSpeech.word]].map((word) => word && quoted(word.text));
  return before && after ? `between ${before} and ${after}` : before ? `after ${before}` : after ? `before ${after}` : "with no word near it";
}

/** `scores` are the rival's, less the winner's. */
function whyItWon(winner, rival, scores) {
  const parts = Object.keys(REASONS).sort((one, other) => Math.abs(scores[other]) - Math.abs(scores[one]));
  const favouring = (sign) => parts.filter((part) => sign * scores[part] >= LEAST_MARGIN);
  const [[chief, other], [against]] = [favouring(-1), favouring(1)];
  const reason = (part) => `${REASONS[part]} (by ${Math.abs(scores[part]).toFixed(1)})`;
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
  const [high, medium] = gradeBounds(mode).map(percent);
  return [measureOf(mode), swatch("high", `${high} or more`), swatch("medium", `${medium} or more`), swatch("low", "less")];
}

function tierKey(item) {
  const parts = partsOf(item, [...(item.ranking ?? []), ...item.words.flatMap((word) => word.rivals ?? [])]);
  return ["scores", parts.map((part) => swatch(part, [PARTS[part].name, element("small", {}, ` ${PARTS[part].meaning}`)]))];
}

function soundKey(item) {
  const edits = item.evidence.symbols && [swatch("changed", "changed"), swatch("extra", "extra or missing")];
  return ["sounds", swatch("poor", "another sound fits better"), edits];
}

function errorKey() {
  return ["errors", element("del", {}, "decoded"), element("ins", {}, "reference")];
}
