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
export const fill = (id, ...children) => $(id).replaceChildren(...present(children));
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

export function table(columns, rows) {
  return h("div", { class: "scroll" }, h("table", {},
    h("tr", {}, columns.map((column) => h("th", {}, column))),
    rows.map(({ cells, tone }) => h("tr", { class: tone }, cells.map((cell) => h("td", {}, cell))))));
}

/** A node of a graph that can be chosen with the mouse or the keyboard. */
export function graphNode({ label, x, y, tone, selected, select }, ...children) {
  return svg("g", {
    class: `node ${tone} ${selected ? "selected" : ""}`,
    transform: `translate(${x} ${y})`,
    role: "button",
    tabindex: 0,
    "aria-label": label,
    click: select,
    keydown: (event) => event.key === "Enter" && select(),
  }, svg("title", {}, label), children);
}

/** Tiles of [label, value, tone]. */
export function showStats(...stats) {
  fill("stats", stats.map(([label, value, tone = ""]) =>
    h("div", { class: `card ${tone}` }, h("h3", {}, label), h("b", {}, value))));
}

export function showDebrief({ seed, score, panel }) {
  fill("debrief",
    h("div", { class: "spread" },
      h("h2", {}, panel.title),
      row(badge(`seed ${seed}`), badge(`score ${score.toFixed(3)}`, toneOf(score)))),
    h("div", { class: "stack tight" },
      panel.lines.map((line) => h("p", {}, line)),
      panel.gauges.map(({ label, share }) => gauge(label, share))),
    panel.rows.length > 0 && table(panel.columns, panel.rows));
  $("debrief").hidden = false;
  $("debrief").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

/** Wrap a listener so that its failure is shown on the page. */
export function reporting(listener) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await listener(event);
    } catch (error) {
      fill("problem", error.message);
      $("problem").hidden = false;
    }
  };
}

// The origin leaves out any password in the address, which `fetch` would refuse.
export const get = async (path) => (await fetch(location.origin + path)).json();

/** A socket that answers each request in turn. */
export class Line {
  #waiting = [];

  constructor(path) {
    this.socket = new WebSocket(location.origin.replace("http", "ws") + path);
    this.settled = new Promise((resolve) => {
      this.socket.onopen = resolve;
      this.socket.onclose = () => {
        resolve();
        this.#waiting.splice(0).forEach((answer) => answer(CLOSED));
      };
    });
    this.socket.onmessage = ({ data }) => this.#waiting.shift()?.(JSON.parse(data));
  }

  async ask(type, data = {}) {
    await this.settled;
    const reply = this.socket.readyState !== WebSocket.OPEN ? CLOSED : await new Promise((answer) => {
      this.#waiting.push(answer);
      this.socket.send(JSON.stringify({ type, data }));
    });
    if (reply.type === "error") throw new Error(reply.data.message);
    $("problem").hidden = true;
    return reply.data;
  }

  close() {
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }
}

const CLOSED = { type: "error", data: { message: "The connection has closed. Start a new episode." } };

/**
 * Set up the header's form, and start an episode now and on each submit.
 * `start(line, request)` gets a new socket to `pathOf(form values)` and the keys of its reset.
 */
export async function startWith(tasks, start, pathOf = () => "/ws") {
  const form = $("start");
  let line;
  form.prepend(
    field("Task", h("select", { name: "task_id" },
      tasks.map(({ id, difficulty }) => h("option", { value: id }, `${id} (${difficulty})`)))),
    // Text, because a number input would round a long seed.
    field("Seed", h("input", { name: "seed", placeholder: "random", inputmode: "numeric", pattern: "[0-9]*" })));
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  const begin = async () => {
    const request = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    line?.close();
    line = new Line(pathOf(request));
    $("debrief").hidden = true;
    await start(line, request);
  };
  on("start", "submit", begin);
  await reporting(begin)();
}
