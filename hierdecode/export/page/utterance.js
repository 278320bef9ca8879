// The view of one utterance, or of one part of a long recording.

const QUESTIONS = { decoding: "Why did this sentence win?", rivals: "Why did this sentence win?", alignment: "When was each word spoken?" };

/** `navigation` stands above it in a batch. Returns the view's title and nodes, and what to call on showing and leaving it. */
function utteranceView(item, navigation) {
  let { weights } = item;
  let chosen; // a word's number, or a mismatch that is extra speech
  const timeline = item.evidence ? new Timeline(item, choose) : null;
  const wordHolder = element("div");
  const mismatches = item.mismatches ?? [];
  const choiceFor = (mismatch) => (mismatch.words.length ? mismatch.word : mismatch);
  const [mismatchCard, mismatchRows = []] = item.mismatches ? mismatchPanel(item, (each) => (choose(choiceFor(each)), timeline.point(each.start, each.end))) : [];
  const buttons = new Map(item.words.map((word, number) => [number, element(
    `button.${word.mismatch ? "low" : grade(word.confidence, item.mode)}.${word.mismatch === "not spoken" ? "unspoken" : ""}`,
    { onclick: () => choose(number) }, word.text)]));
  const headline = [...buttons.values()];
  for (const extra of mismatches.filter((each) => each.reason === EXTRA_SPEECH).reverse()) {
    buttons.set(extra, element("button.low.gap", { onclick: () => choose(extra) }, EXTRA_SPEECH));
    headline.splice(extra.word, 0, buttons.get(extra));
  }

  function showWord() {
    if (chosen === undefined) return;
    wordHolder.replaceChildren(chosen.reason ? extraSpeechPanel(item, chosen, timeline) : wordPanel(item, item.words[chosen], weights, timeline));
  }

  function choose(choice) {
    chosen = choice;
    buttons.forEach((button, each) => (button.ariaPressed = each === choice));
    mismatchRows.forEach((row, at) => row.classList.toggle("chosen", mismatches[at] === choice || mismatches[at].words.includes(choice)));
    timeline?.mark(choice);
    showWord();
  }

  function chooseWorst() {
    if (mismatches.length) choose(choiceFor(worstMismatch(item)));
    else if (item.words.length) choose(weakestWord(item.words, item.mode === "rivals" ? 1 : undefined));
  }

  const ranking = item.ranking?.length > 0 && rankingPanel(item, (moved) => ((weights = moved), showWord()));
  const nodes = [
    navigation,
    element("header", {},
      element("p.eyebrow", {}, QUESTIONS[item.mode], item.name && element("span", {}, titleOf(item))),
      element("p.answer", { tabIndex: -1 }, answerOf(item)),
      headline.length > 0 && element(`h1.${item.words.length > 30 ? "long" : ""}`, { dir: "auto" }, spaced(headline)),
      item.pairs && element("p.reference", {}, element("b", {}, `${counted(errorsIn(item.pairs), "error")} `), corrected(item.pairs)),
      key(item.evidence && gradeKey(item.mode), item.evidence && soundKey(item), item.pairs && errorKey(), tierKey(item))),
    timeline?.node,
    element("div.columns", {},
      element("div", {}, wordHolder, item.revisions && revisionPanel(item)),
      element("div", {}, ranking, mismatchCard)),
  ];
  const title = [titleOf(item), item.words.length && quoted(item.words.map((word) => word.text).join(" "))].filter(Boolean).join(": ");
  return { title, nodes, shown: chooseWorst, left: () => timeline?.stop() };
}

/** Of words with the same confidence, one that has a rival. */
function weakestWord(words, rivalWeight = 0.001) {
  const strength = words.map((word) => (word.confidence ?? 1) - rivalWeight * (word.rivals?.length > 0));
  return strength.indexOf(strength.reduce((least, each) => Math.min(least, each), Infinity));
}
