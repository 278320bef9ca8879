// The index of a batch: failures first, then the most errors if there are references, and else the least certain.

const ROWS_AT_ONCE = 300;

function batchView(index, hasDetails) {
  const rows = index.rows.map((row, number) => ({ ...row, number, errors: row.pairs ? errorsIn(row.pairs) : -1 }));
  const referenced = index.unreferenced !== null;
  const mode = rows.find((row) => row.mode)?.mode ?? "decoding";
  const orders = {
    ...(referenced && { "most errors first": (row) => row.number }),
    "least certain first": (row) => (row.error ? -2 : -row.uncertainty),
    "as given": (row) => row.order,
  };
  const options = Object.keys(orders).map((name) => element("option", {}, name));
  const order = element("select", { ariaLabel: "Order", onchange: () => list() }, options);
  const filter = element("input", { type: "search", placeholder: "Find a word or a name", ariaLabel: "Find", oninput: () => list() });
  const holder = element("div");
  const linkTo = (number) => holder.querySelector(`a[href="#${number + 1}"]`);
  let found = [];
  let scrolled = 0;

  function list(count = ROWS_AT_ONCE) {
    const place = orders[order.value];
    const wanted = filter.value.trim().toLowerCase();
    const textOf = (row) => [row.name, row.error, ...row.words.map(([text]) => text), ...(row.pairs ?? []).map(([right]) => right)].join(" ");
    found = rows.filter((row) => textOf(row).toLowerCase().includes(wanted)).sort((one, other) => place(one) - place(other));
    const headings = [["title", "Utterance"], ["number", "Uncertainty"], ...(referenced ? [["number", "Errors"]] : []), ["text", "Words"]];
    holder.replaceChildren(table(headings, found.slice(0, count).map((row) => indexRow(row, hasDetails(row.number), referenced))));
    const more = () => (list(3 * count), (linkTo(found[count].number) ?? filter).focus({ preventScroll: true }));
    if (found.length > count) holder.append(element("button", { onclick: more }, `Show more of ${found.length}`));
  }

  /** Back where the reader left, with the focus on the row that was last open. */
  function shown(last) {
    if (last === null) return;
    if (!linkTo(last)) list(ROWS_AT_ONCE + found.findIndex((row) => row.number === last));
    scrollTo(0, scrolled);
    (linkTo(last) ?? filter).focus();
  }

  list();
  const unopened = rows.filter((row) => !row.error && !hasDetails(row.number)).length;
  const title = counted(index.utterances, "utterance");
  const nodes = [
    element("header", {},
      element("h1", {}, title),
      element("p.answer", {}, batchAnswer(rows, index, mode)),
      key((!referenced || index.unreferenced > 0) && gradeKey(mode), referenced && errorKey()),
      unopened > 0 && element("p.hint", {}, `To keep this page small, the last ${counted(unopened, "row")} cannot be opened.`)),
    index.confusions.length > 0 && confusionPanel(index.confusions),
    element("section.card.index", {}, element("div.controls", {}, element("h2", {}, "Index"), filter, order), holder),
  ];
  const listed = () => found.map((row) => row.number).filter(hasDetails);
  return { title, nodes, shown, left: () => (scrolled = scrollY), listed, order: () => order.value };
}

function batchAnswer(rows, index, mode) {
  const done = rows.filter((row) => !row.error);
  const failed = rows.length - done.length;
  const grades = done.flatMap((row) => row.words.map(([, confidence]) => grade(confidence, mode)));
  const uncertain = grades.filter((each) => each === "medium" || each === "low").length;
  const pairs = rows.flatMap((row) => row.pairs ?? []);
  const rightWords = pairs.filter(([right]) => right).length;
  const wordless = done.filter((row) => !row.words.length && !row.isPart).length;
  const missing = index.withoutInput;
  const [worst] = done;
  const verb = mode === "alignment" ? "Aligned" : "Decoded";
  return [
    `${verb} ${counted(grades.length, "word")}, of which ${uncertain.toLocaleString("en")} ${uncertain === 1 ? "is" : "are"} uncertain.`,
    wordless > 0 && `${counted(wordless, "utterance")} gave no words.`,
    failed > 0 && `${counted(failed, "utterance")} failed.`,
    rightWords > 0 && `The word error rate is ${shareText(errorsIn(pairs) / rightWords)}: ${counted(errorsIn(pairs), "error")} in ${counted(rightWords, "reference word")}.`,
    missing?.references > 0 && `That leaves out ${counted(missing.references, "reference")} with no input.`,
    missing?.words > 0 && `With those words as errors, as hierdecode wer counts them, the rate is ${shareText((errorsIn(pairs) + missing.words) / (rightWords + missing.words))}.`,
    worst?.errors > 0 ? `${titleOf(worst)} has the most${failed ? " of those decoded" : ""}, ${worst.errors}.` : worst && !rightWords && `The least certain is ${titleOf(worst)}.`,
    index.unreferenced > 0 && `There is no reference for ${counted(index.unreferenced, "utterance")}.`,
  ].filter(Boolean).join(" ");
}

function indexRow(row, opens, referenced) {
  const graded = row.words.map(([text, confidence]) => element(`span.${grade(confidence, row.mode)}`, {}, text));
  for (const at of [...(row.extra ?? [])].reverse()) graded.splice(at, 0, element("span.low.gap", {}, EXTRA_SPEECH));
  const words = row.pairs ? corrected(row.pairs) : spaced(graded);
  return element("tr", {},
    element("td.title", {}, opens ? element("a", { href: `#${row.number + 1}` }, titleOf(row)) : titleOf(row)),
    element("td.number", {}, row.error ? element("b.failed", {}, "failed") : [percent(row.uncertainty), meter(row.uncertainty, "plain")]),
    referenced && element("td.number", {}, row.pairs ? row.errors : "–"),
    element("td.text", { dir: "auto" }, row.matched === false ? "(no match) " : !row.error && !row.words.length && "(no words) ", row.error ?? words));
}

function confusionPanel(confusions) {
  const chips = confusions.map(([right, found, count]) =>
    element("span.chip", {}, element("span", {}, corrected([[right, found]])), element("small", {}, `${count} ×`)));
  return card("Commonest confusions", "Errors that were made more than once.", element("div.chips.confusions", {}, chips));
}
