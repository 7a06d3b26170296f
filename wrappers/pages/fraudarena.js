import { auditorControls, clearDrafts, fraudsterControls, investigatorControls } from "./controls.js";
import { ask, draw, move, run } from "./game.js";
import { BASE } from "./line.js";
import {
  $, arrowKeys, badge, button, facts, fill, h, note, reporting, revealSelected, row, section,
  showStats, words,
} from "./page.js";
import { ringGraph, VERDICT_TONES } from "./ring-graph.js";
import { auditorView, fraudsterView, investigatorView, spectatorView } from "./role-views.js";

const PAUSE_MS = 700; // between a spectator's moves, and between looks at a match that others play
const MOVES_LISTED = 8;
const READING_TONES = { clean: "good", doubtful: "warn", alarming: "bad" };
const REVIEW_GOAL = "Reject fraud, approve honest ads and link rings. Each move costs a step, and an ad left undecided goes live.";
const APPEAL_GOAL = "Take second looks, then take down live frauds and restore honest ads. A wrong reversal costs.";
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

let seat, observation, table, view, selectedId, trueRings, timer, paused, drawn;

const isWaiting = () => seat.phase && seat.phase !== observation.phase;
const isExhibition = () => seat === SEATS.spectator && observation.investigator;
const play = (action) => move("step", action);

function spectatorControls() {
  const toggle = () => {
    paused = !paused;
    scheduleNext();
    select(selectedId);
  };
  return isExhibition() && row(
    button(paused ? "Play" : "Pause", toggle, "primary"),
    h("button", { type: "button", "data-repeats": "", disabled: !paused, click: () => play({}) }, "Next move"));
}

function select(id) {
  const isAnother = id !== selectedId;
  selectedId = id;
  const ad = view.ads.find((one) => one.id === id);
  const ringTies = trueRings.flatMap((ring) => ring.map((one, i) => [one, ring.at(i - 1), "truth"]));
  fill("queue", view.ads.map(queueItem));
  fill("graph", ringGraph(view.ads, [...ringTies, ...view.ties], id, select));
  fill("ad", ad ? evidence(ad) : h("p", { class: "muted" }, "No ad to show yet."));
  const mayMove = !observation.done && !isWaiting() && (ad || seat === SEATS.spectator);
  fill("controls", mayMove && seat.controls({ ad, ads: view.ads, observation, table, play }));
  if (isAnother) revealSelected("queue");
}

const badges = (ad) => row(ad.label && badge(ad.label, "focus"), badge(ad.verdict, VERDICT_TONES[ad.verdict]));

const queueItem = (ad) =>
  h("button", {
    class: `item ${ad.id === selectedId ? "selected" : ""}`,
    "data-key": ad.id,
    tabindex: ad.id === selectedId ? 0 : -1,
    click: () => select(ad.id),
  },
    h("span", { class: "spread" }, h("b", {}, ad.id), badges(ad)),
    h("span", { class: "muted" }, ad.copy));

const evidence = (ad) => [
  h("div", { class: "spread" }, h("h2", {}, ad.id), badges(ad)),
  h("blockquote", {}, ad.copy),
  facts(ad.facts),
  Object.entries(ad.readings ?? {}).map(([tool, reading]) =>
    section(`${words(tool)}: ${reading}`, note(ad.findings?.[tool], READING_TONES[reading]))),
  Object.entries(ad.secondLook ?? {}).map(([tool, finding]) => section(`Second look: ${words(tool)}`, note(finding))),
];

function describe(move) {
  const what = move.verdict ?? move.investigation_target ?? move.flag_type ?? move.action_type ?? "";
  const ads = [move.ad_id, move.linked_ad_id, move.target_ad_id].filter(Boolean).join(" and ");
  return h("p", {}, h("span", { class: "muted" }, `${words(move.type.replace("_action", ""))}: `), `${words(what)} ${ads}`);
}

/** What came of the last move, and any report. A finding is shown beside its ad instead. */
const news = (feedback = "") =>
  feedback.split("\n").filter((text, i) => i === 0 || text.startsWith("Report on ")).join(" ");

function invitations() {
  if (!table?.has_guests || observation.done) return null;
  const link = (name, label) => {
    const href = `${BASE}ui?${new URLSearchParams({ seat: name, game: observation.match_id })}`;
    return h("p", {}, h("a", { href, target: "_blank" }, label));
  };
  // Whoever has the id can take an open seat, so a spectator is not invited to pass it on.
  return seat !== SEATS.spectator && section("This match",
    h("p", { class: "muted" }, observation.match_id),
    table.open_seats.map((name) => link(name, `Send this link to the ${name}`)),
    link("spectator", "Send this link to watch"));
}

function goal() {
  if (observation.full_episode_record?.audit === "appeal" && !isWaiting()) return APPEAL_GOAL;
  if (observation.done || !isWaiting()) return seat.goal;
  return `Waiting for the ${table.turn}${table.open_seats.includes(table.turn) ? ", whose seat is still open" : ""}.`;
}

async function show(reply) {
  const latest = { ...reply.observation, ...reply }; // alone it is wrapped, and in a match it is not
  const seats = seat === SEATS.alone ? null : await ask("table");
  // Most looks at a match find nothing new, and drawing it again would drop a click or a scroll.
  const state = JSON.stringify([latest, seats]);
  const isSame = state === drawn;
  [observation, table, drawn] = [latest, seats, state];
  scheduleNext();
  if (isSame) return;
  view = seat.viewOf(observation);
  const { phase, round_number: round, max_rounds: rounds, events } = observation;
  const isCapped = seat === SEATS.investigator && table.turn_cap && !isWaiting();
  showStats(
    ...(phase ? [["Phase", words(phase)], ["Round", `${round} of ${rounds}`]] : []),
    ...view.stats,
    ...(isCapped ? [["Moves left this turn", table.turn_cap - table.turn_moves]] : []));
  fill("goal", goal());
  fill("invitations", invitations());
  fill("feedback", note(news(observation.feedback), observation.feedback?.startsWith("Invalid") ? "bad" : ""));
  fill("log", events && section("Latest moves", events.slice(-MOVES_LISTED).reverse().map(describe)));
  select(nextFocus(events));
}

/** Move an exhibition on, or look again at a match in which others are moving or arriving. */
function scheduleNext() {
  clearTimeout(timer);
  if (observation.done || (isExhibition() && paused)) return;
  const look = async () => draw(await ask("obs"));
  if (isExhibition()) timer = setTimeout(reporting(() => play({})), PAUSE_MS);
  else if (seat === SEATS.spectator || table?.has_guests) timer = setTimeout(reporting(look), PAUSE_MS);
}

/** A spectator follows the investigator, and an investigator moves on after a verdict. */
function nextFocus(events) {
  const find = (test) => view.ads.find(test)?.id;
  const reviews = seat.controls === investigatorControls;
  const replayed = $("controls").inert && observation.feedback.match(/ad_\d+/)?.[0];
  if (replayed && find((ad) => ad.id === replayed)) return replayed;
  const wanted = events?.at(-1)?.ad_id ?? selectedId;
  return find((ad) => ad.id === wanted && !(reviews && ad.verdict !== "pending"))
    ?? find((ad) => ad.verdict === "pending") ?? view.ads[0]?.id;
}

function begin(request) {
  clearTimeout(timer);
  clearDrafts();
  [seat, selectedId, trueRings, paused, drawn] = [SEATS[request.seat], null, [], false, null];
}

function resetOf({ seat: name, open, ...choices }) {
  const opponent = name === "auditor" ? "pool" : "reference"; // honest play leaves little to flag
  const builtIn = ROLES.filter((role) => role !== name && role !== open && open !== "all");
  return { ...choices, baselines: Object.fromEntries(builtIn.map((role) => [role, opponent])), case_files: true };
}

function annotate({ rings }) {
  trueRings = rings;
  select(selectedId);
}

arrowKeys("queue");

await run({
  show, begin, resetOf, annotate,
  pathOf: (request) => (request.seat === "alone" ? "page/ws" : `ws/${request.seat}`),
  alone: { seat: "alone" },
});
