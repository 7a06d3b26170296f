// The game on a page: starting it, keeping it in the address, and making one move at a time.

import { BASE, Line } from "./line.js";
import { $, field, h, on, reporting, showDebrief, showProblem } from "./page.js";
import { replayControls, stopReplay } from "./replay.js";

const LONGEST_SILENCE_MS = 3000; // also how soon a lost connection is made again

let line, page, latest, isMoving, isFresh, isAsking;

export const ask = (type, data) => line.ask(type, data);

/** Make a move and draw its result. Whatever is asked for meanwhile is dropped, not queued. */
export async function move(type, data) {
  if (isMoving) return null;
  setMoving(true);
  try {
    const reply = await line.ask(type, data);
    showProblem("");
    isFresh = false;
    await draw(reply);
    return reply;
  } finally {
    setMoving(false);
  }
}

function setMoving(moving) {
  isMoving = moving;
  // Unlike `disabled`, this leaves the keyboard's focus where it is.
  $("controls").ariaDisabled = moving;
}

export async function draw(reply, isNew = false) {
  const drawn = line;
  const isEnd = reply.done && (isNew || !latest.done);
  latest = reply;
  await page.show(reply, isNew);
  if (!isEnd) return;
  const debrief = await drawn.ask("scorecard");
  if (drawn !== line) return;
  page.annotate?.(debrief);
  showDebrief(debrief);
}

/** Start or resume a game. The one on screen is let go only once the server has accepted. */
async function open(request, history) {
  const { game, ...choices } = request;
  const opened = new Line(page.pathOf?.(request) ?? "page/ws");
  const joining = (id) => ({ game: id, match_id: id, finished: true, case_files: true });
  let reply;
  try {
    reply = await (game ? opened.join(joining(game)) : opened.ask("reset", page.resetOf?.(choices) ?? choices));
  } catch (error) {
    opened.close();
    throw error;
  }
  const id = reply.game ?? reply.match_id ?? reply.observation.match_id;
  line?.close();
  stopReplay();
  [line, isFresh] = [opened, !game];
  line.rejoin = joining(id);
  line.onRejoin = (again) => reporting(() => (showProblem(""), draw(again)))();
  if (history) window.history[history](null, "", `?${new URLSearchParams({ ...choices, game: id })}`);
  $("debrief").hidden = true;
  showProblem("");
  page.begin?.(request);
  await draw(reply, true);
}

export const mayReplace = () => !line || isFresh || latest.done
  || confirm("Start a new game? The browser's Back button brings this one back.");

function fromAddress() {
  const { match_id, ...request } = Object.fromEntries(new URLSearchParams(location.search));
  for (const [name, value] of Object.entries(request)) {
    if ($("start").elements[name] && name !== "game") $("start").elements[name].value = value;
  }
  return { ...fromForm(), ...request, ...(match_id && { game: match_id }) };
}

const fromForm = () => Object.fromEntries([...new FormData($("start"))].filter(([, value]) => value));

/** The second click of a double click, or a held key, would land on the next case, unseen. */
function ignoreRepeats() {
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const isButton = (event) => event.target.closest("button:not([data-repeats])");
  addEventListener("click", (event) => {
    const isEarly = isMoving && $("controls").contains(event.target);
    if (isButton(event) && (event.detail > 1 || isEarly)) ignore(event);
  }, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}

/** Keeps the socket and the game from timing out, and finds a lost connection. */
async function keepAlive() {
  if (!line || isAsking) return;
  isAsking = true;
  await line.ask(line.path === "page/ws" ? "ping" : "table").finally(() => (isAsking = false));
}

/**
 * Run a page. `show(reply, isNew)` must draw the game from that reply alone. A page may also have
 * `begin(request)`, `annotate(debrief)`, and `pathOf` and `resetOf` to turn its form into a reset.
 */
export async function run(description) {
  page = description;
  const setup = await (await fetch(`${BASE}page/setup`)).json();
  const tasks = setup.tasks.map(({ id, difficulty }) =>
    h("option", { value: id, selected: id === setup.task_id }, `${id} (${difficulty})`));
  $("start").prepend(
    field("Task", h("select", { name: "task_id" }, tasks)),
    // Text, because a number input would round a long seed.
    field("Seed", h("input", { name: "seed", placeholder: "random", inputmode: "numeric", pattern: "[0-9]*" })));
  on("start", "submit", () => mayReplace() && open(fromForm(), "pushState"));
  addEventListener("popstate", reporting(() => open(fromAddress(), null)));
  ignoreRepeats();
  replayControls(setup, { move, mayReplace, open: (request) => open({ ...page.alone, ...request }, "pushState") });
  setInterval(reporting(keepAlive), Math.min(LONGEST_SILENCE_MS, (1000 * setup.idle_seconds) / 3));
  await reporting(() => open(fromAddress(), "replaceState"))();
}
