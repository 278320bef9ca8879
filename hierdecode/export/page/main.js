// Which view is shown: "#3" is the third item in the order that the index opens with. Anything else is the index.

const dataElement = (name) => document.getElementById(`data-${name}`);
const index = JSON.parse(dataElement("index").textContent);
const hasDetails = (number) => dataElement(`item-${number}`) !== null;
const batch = index.rows.length === 1 && hasDetails(0) ? null : batchView(index, hasDetails);
let view = null;
let shownNumber = null;

/** Previous and next follow the index as it is now ordered and filtered. */
function navigation(number) {
  const listed = batch.listed();
  const place = listed.indexOf(number);
  const link = (target, rel, text) => target !== undefined && element("a", { href: `#${target + 1}`, rel }, text);
  return element("nav", {},
    element("a", { href: "#index" }, "← Index"),
    place >= 0 && [
      element("small", {}, `${place + 1} of ${listed.length}, ${batch.order()}`),
      link(listed[place - 1], "prev", "Previous"),
      link(listed[place + 1], "next", "Next"),
    ]);
}

function show() {
  const number = batch ? Number(location.hash.slice(1)) - 1 : 0;
  const [earlier, rel] = [view, document.activeElement?.rel];
  view?.left();
  view = hasDetails(number) ? utteranceView(JSON.parse(dataElement(`item-${number}`).textContent), batch && navigation(number)) : batch;
  document.title = `${view.title} – hierdecode report`;
  document.querySelector("main").replaceChildren(...view.nodes.filter(Boolean));
  view.shown(shownNumber);
  if (earlier && view !== batch) {
    scrollTo(0, 0);
    ((rel && document.querySelector(`nav [rel="${rel}"]`)) || document.querySelector(".answer")).focus();
  }
  shownNumber = number;
}

if (batch) history.scrollRestoration = "manual"; // the browser would restore it before the view is there
addEventListener("hashchange", show);
show();
