// The view of one utterance, or of one part of a long recording.

const QUESTIONS = { decoding: "Why did this sentence win?", rivals: "Why did this sentence win?", alignment: "When was each word spoken?" };

/** `navigation` stands above it in a batch. Returns the view's title and nodes, and what to call on showing and leaving it. */
function utteranceView(item, navigation) {
  let chosen = weakestWord(item.words, item.mode === "rivals" ? 1 : undefined);
  let { weights } = item;
  const timeline = item.evidence ? new Timeline(item, choose) : null;
  const wordHolder = element("div");
  const headline = item.words.map((word, number) => element(
    `button.${word.doubt ? "doubtful" : grade(word.confidence, item.mode)}.${word.doubt === "not spoken" ? "unspoken" : ""}`,
    { onclick: () => choose(number) }, word.text));

  function showWord() {
    if (item.words.length) wordHolder.replaceChildren(wordPanel(item, item.words[chosen], weights, timeline));
  }

  function choose(number) {
    chosen = number;
    headline.forEach((button, at) => (button.ariaPressed = at === number));
    timeline?.mark(number);
    showWord();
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
      element("div", {}, ranking, item.doubts && doubtPanel(item, timeline))),
  ];
  const title = [titleOf(item), item.words.length && quoted(item.words.map((word) => word.text).join(" "))].filter(Boolean).join(": ");
  return { title, nodes, shown: () => item.words.length && choose(chosen), left: () => timeline?.stop() };
}

/** Between words that are as sure, one that has a rival. */
function weakestWord(words, contested = 0.001) {
  const strength = words.map((word) => (word.confidence ?? 1) - Boolean(word.doubt) - contested * (word.rivals?.length > 0));
  return strength.indexOf(strength.reduce((least, each) => Math.min(least, each), Infinity));
}
