// The index of a batch: the most doubtful first and, given references, the errors.

const ROWS_AT_ONCE = 300;

function batchView(index, hasDetails) {
  const rows = index.rows.map((row, number) => ({ ...row, number, errors: row.pairs ? errorsIn(row.pairs) : -1 }));
  const referenced = index.unreferenced !== null;
  const orders = {
    "most doubtful first": (row) => row.number,
    ...(referenced && { "most errors first": (row) => -row.errors }),
    "as given": (row) => row.order,
  };
  const options = Object.keys(orders).map((name) => element("option", {}, name));
  const order = element("select", { ariaLabel: "Order", onchange: () => list() }, options);
  const filter = element("input", { type: "search", placeholder: "Find a word or a name", ariaLabel: "Find", oninput: () => list() });
  const holder = element("div");

  function list(count = ROWS_AT_ONCE) {
    const key = orders[order.value];
    const wanted = filter.value.trim().toLowerCase();
    const textOf = (row) => [row.name, ...row.words.map(([text]) => text), ...(row.pairs ?? []).map(([right]) => right)].join(" ");
    const found = rows.filter((row) => textOf(row).toLowerCase().includes(wanted)).sort((one, other) => key(one) - key(other));
    const headings = ["Utterance", ["number", "Doubt"], ...(referenced ? [["number", "Errors"]] : []), "Words"];
    holder.replaceChildren(table(headings, found.slice(0, count).map((row) => indexRow(row, hasDetails(row.number), referenced))));
    if (found.length > count) holder.append(element("button", { onclick: () => list(3 * count) }, `Show more of ${found.length}`));
  }

  list();
  const unopened = rows.filter((row) => !hasDetails(row.number)).length;
  const nodes = [
    element("header", {},
      element("p.eyebrow", {}, "hierdecode report"),
      element("h1", {}, counted(index.utterances, "utterance")),
      element("div.figures", {}, figures(rows, index)),
      unopened > 0 && element("p.hint", {}, `To keep this page small, the ${unopened} least doubtful rows have no details.`)),
    index.confusions.length > 0 && confusionPanel(index.confusions),
    element("section.card.index", {}, element("div.controls", {}, element("h2", {}, "Index"), filter, order), holder),
  ];
  return { nodes };
}

function figures(rows, index) {
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const figure = (value, name) => element("div", {}, element("b", {}, value), name);
  const confidence = rows.flatMap((row) => row.words.map(([, each]) => each)).filter((each) => each !== null);
  const pairs = rows.flatMap((row) => row.pairs ?? []);
  const rightWords = pairs.filter(([right]) => right).length;
  return [
    figure(confidence.length.toLocaleString("en"), "words"),
    confidence.length > 0 && figure(percent(sum(confidence) / confidence.length), rows[0].mode === "decoding" ? "mean confidence" : "mean goodness"),
    rightWords > 0 && figure(`${((100 * errorsIn(pairs)) / rightWords).toFixed(1)}%`, `word errors: ${errorsIn(pairs)} in ${rightWords}`),
    index.unreferenced > 0 && figure(index.unreferenced, "without a reference"),
  ];
}

function indexRow(row, opens, referenced) {
  const graded = row.words.map(([text, confidence]) => element(`span.${grade(confidence, row.mode)}`, {}, text));
  return element("tr", {},
    element("td.title", {}, opens ? element("a", { href: `#${row.number + 1}` }, titleOf(row)) : titleOf(row)),
    element("td.number", {}, percent(row.doubt), meter(row.doubt, "doubtful")),
    referenced && element("td.number", {}, row.pairs ? row.errors : "–"),
    element("td.text", {}, row.matched === false && "(no match) ", row.pairs ? corrected(row.pairs) : spaced(graded)));
}

function confusionPanel(confusions) {
  const chips = confusions.map(([right, found, count]) =>
    element("span.chip", {}, element("span", {}, corrected([[right, found]])), element("small", {}, `${count} ×`)));
  const key = ["What was ", element("del", {}, "decoded"), ", then what was ", element("ins", {}, "right"), "."];
  return card("Commonest confusions", key, element("div.chips.confusions", {}, chips));
}
