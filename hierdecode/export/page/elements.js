// Building elements. Strings become text nodes, never markup.

/** `tag` may carry classes: "div.card.wide". Properties are set on the element, and `style` on its style. */
function element(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name);
  const { style = {}, ...rest } = properties;
  made.classList.add(...classes.filter(Boolean));
  Object.assign(made, rest);
  for (const [property, value] of Object.entries(style)) made.style.setProperty(property, value);
  made.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return made;
}

function card(title, hint, ...children) {
  return element("section.card", {}, element("h2", {}, title), hint && element("p.hint", {}, hint), children);
}

/** A heading is [class, content]. On a phone, cells of the class `text` get a line of their own. */
function table(headings, rows) {
  const head = headings.map(([kind, content]) => element(`th.${kind}`, {}, content));
  return element("div.scrolls", {}, element("table", {}, element("thead", {}, element("tr", {}, head)), element("tbody", {}, rows)));
}

function meter(share, kind = "") {
  return element(`span.meter.${kind}`, {}, element("span", { style: { width: `${100 * share}%` } }));
}

function spaced(nodes) {
  return nodes.flatMap((node) => [node, " "]);
}

function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/** To the digit that the commands print. */
function shareText(share) {
  return `${(100 * share).toFixed(1)}%`;
}

function signed(number) {
  const digits = Math.abs(number).toFixed(1);
  return Number(digits) === 0 ? "0.0" : (number < 0 ? "−" : "+") + digits;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function moment(time, unit, digits = 2) {
  if (unit !== "seconds") return `${unit.replace(/s$/, "")} ${time}`;
  if (time < 60) return `${time.toFixed(digits)} s`;
  const whole = Number(time.toFixed(digits));
  return `${Math.floor(whole / 60)}:${(whole % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0")}`;
}

function measureOf(mode) {
  return mode === "decoding" ? "confidence" : "goodness";
}

/** The mean goodness of a word's phonemes, which `score` has, runs lower for right words than the other two measures. */
function gradeBounds(mode) {
  return { decoding: [0.85, 0.5], alignment: [0.75, 0.5] }[mode] ?? [0.6, 0.35];
}

/** The class for a confidence. */
function grade(confidence, mode) {
  const [high, medium] = gradeBounds(mode);
  if (confidence === null) return "plain";
  return confidence >= high ? "high" : confidence >= medium ? "medium" : "low";
}

function titleOf(item) {
  return item.isPart ? `${item.name} from ${moment(item.start, item.unit, 0)}` : item.name;
}

function errorsIn(pairs) {
  return pairs.filter(([right, found]) => right !== found).length;
}

/** The decoded words with each wrong one struck out, and the right one after it. */
function corrected(pairs) {
  return spaced(pairs.map(([right, found]) =>
    right === found ? found : [found && element("del", {}, found), found && right && " ", right && element("ins", {}, right)]));
}
