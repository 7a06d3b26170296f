import { auditorControls, fraudsterControls, investigatorControls } from "./controls.js";
import {
  $, badge, button, facts, fill, get, h, note, reporting, row, section, showDebrief, showStats,
  startWith, words,
} from "./page.js";
import { ringGraph, VERDICT_TONES } from "./ring-graph.js";
import { auditorView, fraudsterView, investigatorView, spectatorView } from "./role-views.js";

const PAUSE_MS = 700; // between a spectator's moves, and between looks at a match that others play
const MOVES_LISTED = 8;
const READING_TONES = { clean: "good", doubtful: "warn", alarming: "bad" };
const REVIEW_GOAL = "Reject fraud, approve honest ads and link rings. Each move costs a step, and an ad left undecided goes live.";
const SEATS = {
  alone: { viewOf: investigatorView, controls: investigatorControls, goal: REVIEW_GOAL },
  investigator: { viewOf: investigatorView, controls: investigatorControls, goal: REVIEW_GOAL, phase: "investigator_turn" },
  fraudster: {
    viewOf: fraudsterView, controls: fraudsterControls, phase: "fraudster_turn",
    goal: "Get believable fraudulent ads past the investigator.",
  },
  auditor: {
    viewOf: auditorView, controls: auditorControls, phase: "audit_phase",
    goal: "Flag real faults in the record. The referee checks each flag, and false ones cost.",
  },
  spectator: { viewOf: spectatorView, controls: spectatorControls, goal: "You are watching." },
};
const ROLES = ["fraudster", "investigator", "auditor"];

let line, seat, observation, view, selectedId, trueRings, timer, paused;

const isWaiting = () => seat.phase && seat.phase !== observation.phase;
const isExhibition = () => seat === SEATS.spectator && observation.investigator;

function spectatorControls() {
  const toggle = () => {
    paused = !paused;
    return show(observation);
  };
  return isExhibition() && row(
    button(paused ? "Play" : "Pause", toggle, "primary"),
    button("Next move", () => play({}), "", !paused));
}

function select(id) {
  selectedId = id;
  const ad = view.ads.find((one) => one.id === id);
  const ringTies = trueRings.flatMap((ring) => ring.map((one, i) => [one, ring.at(i - 1), "bad"]));
  fill("queue", view.ads.map(queueItem));
  fill("graph", ringGraph(view.ads, [...ringTies, ...view.ties], id, select));
  fill("ad", ad ? evidence(ad) : h("p", { class: "muted" }, "No ad to show yet."));
  const mayMove = !observation.done && !isWaiting() && (ad || seat === SEATS.spectator);
  fill("controls", mayMove && seat.controls({ ad, ads: view.ads, observation, play }));
  const [queue, item] = [$("queue"), $("queue").querySelector(".selected")];
  const top = item ? item.offsetTop - queue.offsetTop : queue.scrollTop;
  if (top < queue.scrollTop || top > queue.scrollTop + queue.clientHeight - 50) queue.scrollTop = top;
}

const badges = (ad) => row(ad.label && badge(ad.label, "focus"), badge(ad.verdict, VERDICT_TONES[ad.verdict]));

const queueItem = (ad) =>
  h("button", { class: `item ${ad.id === selectedId ? "selected" : ""}`, click: () => select(ad.id) },
    h("span", { class: "spread" }, h("b", {}, ad.id), badges(ad)),
    h("span", { class: "muted" }, ad.copy));

const evidence = (ad) => [
  h("div", { class: "spread" }, h("h2", {}, ad.id), badges(ad)),
  h("blockquote", {}, ad.copy),
  facts(ad.facts),
  Object.entries(ad.readings ?? {}).map(([tool, reading]) =>
    section(`${words(tool)}: ${reading}`, note(ad.findings?.[tool], READING_TONES[reading]))),
];

function describe(move) {
  const what = move.verdict ?? move.investigation_target ?? move.flag_type ?? move.action_type ?? "";
  const ads = [move.ad_id, move.linked_ad_id, move.target_ad_id].filter(Boolean).join(" and ");
  return h("p", {}, h("span", { class: "muted" }, `${words(move.type.replace("_action", ""))}: `), `${words(what)} ${ads}`);
}

/** What came of the last move, and any report. A finding is shown beside its ad instead. */
const news = (feedback = "") =>
  feedback.split("\n").filter((text, i) => i === 0 || text.startsWith("Report on ")).join(" ");

async function show(reply) {
  clearTimeout(timer);
  observation = { ...reply.observation, ...reply }; // /ws wraps it, and the role sockets do not
  view = seat.viewOf(observation);
  const { phase, round_number: round, max_rounds: rounds, events, done } = observation;
  showStats(...(phase ? [["Phase", words(phase)], ["Round", `${round} of ${rounds}`]] : []), ...view.stats);
  fill("goal", isWaiting() && !done ? "Waiting for the other players." : seat.goal);
  fill("feedback", note(news(observation.feedback), observation.feedback?.startsWith("Invalid") ? "bad" : ""));
  fill("log", events && section("Latest moves", events.slice(-MOVES_LISTED).reverse().map(describe)));
  if (done) {
    const debrief = await line.ask("debrief");
    trueRings = debrief.rings;
    showDebrief(debrief);
  } else if (isExhibition()) {
    if (!paused) timer = setTimeout(reporting(() => play({})), PAUSE_MS);
  } else if (isWaiting() || seat === SEATS.spectator) {
    timer = setTimeout(reporting(async () => show(await line.ask("obs"))), PAUSE_MS);
  }
  select(nextFocus(events));
}

/** A spectator follows the investigator, and an investigator moves on after a verdict. */
function nextFocus(events) {
  const find = (test) => view.ads.find(test)?.id;
  const reviews = seat.controls === investigatorControls;
  const wanted = events?.at(-1)?.ad_id ?? selectedId;
  return find((ad) => ad.id === wanted && !(reviews && ad.verdict !== "pending"))
    ?? find((ad) => ad.verdict === "pending") ?? view.ads[0]?.id;
}

async function play(action) {
  $("controls").disabled = true;
  await line.ask("step", action).then(show).finally(() => ($("controls").disabled = false));
}

async function start(newLine, { seat: name, match_id, ...request }) {
  clearTimeout(timer);
  [line, seat, selectedId, trueRings, paused] = [newLine, SEATS[name], null, [], false];
  $("controls").disabled = false;
  const opponent = name === "auditor" ? "pool" : "reference"; // honest play leaves little to flag
  const baselines = Object.fromEntries(ROLES.filter((role) => role !== name).map((role) => [role, opponent]));
  const joins = match_id && name !== "alone";
  const choices = joins ? { match_id } : { ...request, baselines };
  await show(await line.ask(joins ? "join" : "reset", { ...choices, case_files: true }));
}

await startWith((await get("/tasks")).tasks, start, ({ seat: name }) => (name === "alone" ? "/ws" : `/ws/${name}`));
