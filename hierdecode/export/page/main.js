// Which view is shown: "#3" is the third most doubtful item, and no fragment is the index.

const dataElement = (name) => document.getElementById(`data-${name}`);
const index = JSON.parse(dataElement("index").textContent);
const hasDetails = (number) => dataElement(`item-${number}`) !== null;
let indexView = null;
let view = null;

function navigation(number) {
  const link = (target, text) => hasDetails(target) && element("a", { href: `#${target + 1}` }, text);
  return element("nav", {}, element("a", { href: "#" }, "← Index"), link(number - 1, "More doubtful"), link(number + 1, "Less doubtful"));
}

function show() {
  const isBatch = index.rows.length !== 1;
  const number = isBatch ? Number(location.hash.slice(1)) - 1 : 0;
  view?.left?.();
  if (hasDetails(number)) {
    view = utteranceView(JSON.parse(dataElement(`item-${number}`).textContent), isBatch && navigation(number));
  } else {
    view = indexView ??= batchView(index, hasDetails);
  }
  document.querySelector("main").replaceChildren(...view.nodes.filter(Boolean));
  view.shown?.();
  if (view !== indexView) scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
