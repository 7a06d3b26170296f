// What the three pages share. Nothing here takes markup, so text from anyone stays text.

export const $ = (id) => document.getElementById(id);
export const words = (name) => String(name).replaceAll("_", " ");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(3)}`;
export const toneOf = (number) => (number > 0 ? "good" : number < 0 ? "bad" : "");

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, reporting(value));
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** An element. A function among the attributes listens for the event of that name. */
export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const CONTROLS = ":is(button, input, select, textarea, a):not(:disabled, [tabindex='-1'])";
const nameOf = (control) => control.dataset.key ?? (control.name || control.ariaLabel || control.textContent);

/** Replace an element's children. The keyboard's focus stays on the same control, or near it. */
export function fill(id, ...children) {
  const [parent, focused] = [$(id), document.activeElement];
  const [hadFocus, top] = [parent !== focused && parent.contains(focused), parent.scrollTop];
  parent.replaceChildren(...present(children));
  parent.scrollTop = top;
  if (!hadFocus) return;
  const controls = [...parent.querySelectorAll(CONTROLS)];
  (controls.find((control) => nameOf(control) === nameOf(focused)) ?? controls[0])?.focus({ preventScroll: true });
}

export const on = (id, event, listener) => $(id).addEventListener(event, reporting(listener));

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const note = (text, tone = "") => text && h("p", { class: `note ${tone}` }, text);
export const row = (...children) => h("div", { class: "row" }, children);
export const button = (label, click, tone = "", disabled = false) =>
  h("button", { type: "button", class: tone, click, disabled }, label);
export const section = (title, ...children) =>
  h("div", { class: "stack tight" }, h("h3", {}, title), children);
export const field = (label, control) => h("label", {}, label, control);
export const choice = (name, values) =>
  h("select", { name }, values.map((value) => h("option", { value }, words(value))));

export function facts(object) {
  const shown = (value) =>
    typeof value === "boolean" ? (value ? "yes" : "no")
    : typeof value === "object" ? Object.entries(value).map((pair) => pair.map(words).join(" ")).join(", ")
    : String(value);
  const pairs = Object.entries(object).filter(([, value]) => value != null);
  return h("dl", {}, pairs.map(([key, value]) => [h("dt", {}, words(key)), h("dd", {}, shown(value))]));
}

export function gauge(label, share, text = percent(share), tone = "") {
  const bar = h("div", { class: `fill ${tone}` });
  bar.style.width = percent(Math.min(Math.max(share, 0), 1));
  return h("div", { class: "gauge" },
    h("span", {}, label), h("div", { class: "track" }, bar), h("span", {}, text));
}

/** On a narrow screen each row becomes a card, whose cells are labelled by `data-column`. */
export function table(columns, rows) {
  return h("div", { class: "scroll" }, h("table", { class: "report" },
    h("tr", {}, columns.map((column, index) =>
      h("th", { class: rows.every(({ cells }) => FIGURE.test(cells[index])) && "figure" }, column))),
    rows.map(({ cells, tone }) => h("tr", { class: tone }, cells.map((cell, index) =>
      h("td", { "data-column": columns[index], class: FIGURE.test(cell) && "figure" }, cell))))));
}

const FIGURE = /^[-+$\d,.%]+$/;

/** One Tab stop for a list of buttons, among which the arrow keys move. */
export function arrowKeys(id) {
  on(id, "keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const items = [...$(id).querySelectorAll("[data-key]")];
    if (!step || !items.includes(event.target)) return;
    event.preventDefault();
    const next = items[items.indexOf(event.target) + step];
    next?.focus();
    next?.click();
  });
}

/** Scroll a list, but not the page, until its selected item shows. */
export function revealSelected(id) {
  const [list, item] = [$(id), $(id).querySelector(".selected")];
  if (!item) return;
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top - outer.height / 3;
}

/** A node of a graph that can be clicked. The list beside each graph serves the keyboard. */
export function graphNode({ label, x, y, tone, selected, select }, ...children) {
  return svg("g", {
    class: `node ${tone} ${selected ? "selected" : ""}`,
    transform: `translate(${x} ${y})`,
    click: select,
  }, svg("title", {}, label), children);
}

/** Tiles of [label, value, tone]. */
export function showStats(...stats) {
  fill("stats", stats.map(([label, value, tone = ""]) =>
    h("div", { class: `card ${tone}` }, h("h3", {}, label), h("b", {}, value))));
}

const panelParts = (panel) => [
  h("div", { class: "stack tight" },
    panel.lines.map((line) => h("p", {}, line)),
    panel.gauges.map(({ label, share }) => gauge(label, share))),
  panel.rows.length > 0 && table(panel.columns, panel.rows),
];

export function showDebrief({ seed, score, panel, scorecard }) {
  fill("debrief",
    h("div", { class: "spread" },
      h("h2", {}, scorecard.title),
      row(badge(`seed ${seed}`), badge(`score ${score.toFixed(3)}`, toneOf(score)))),
    panelParts(scorecard),
    h("h2", {}, "What was hidden"),
    panelParts(panel));
  $("debrief").hidden = false;
  $("debrief").focus({ preventScroll: true });
  $("debrief").scrollIntoView({ behavior: "smooth", block: "start" });
}

export function showProblem(message) {
  fill("problem", message);
  $("problem").hidden = !message;
}

/** Wrap a listener so that its failure is shown on the page. */
export function reporting(listener) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await listener(event);
    } catch (error) {
      showProblem(error.message);
    }
  };
}
