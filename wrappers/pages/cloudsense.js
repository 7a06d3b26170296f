import { accountGraph, dollars } from "./account-graph.js";
import { ask, move, run } from "./game.js";
import {
  $, arrowKeys, badge, button, choice, facts, field, fill, gauge, h, note, on, revealSelected, row,
  section, showStats, signed, toneOf, words,
} from "./page.js";
import { listed, showList } from "./resource-list.js";

const ASK = "request_more_info";
const LABELS = {
  [ASK]: "Ask the owner",
  skip_resource: "Keep",
  rightsize_resource: "Resize",
  purchase_reservation: "Reserve",
  schedule_uptime: "Schedule",
  enable_autoscaling: "Autoscale",
  add_lifecycle_policy: "Lifecycle policy",
  change_storage_class: "Storage class",
  terminate_resource: "Terminate",
};
const HOW_TO_READ = "It is needed in the hours in which it did real work in the last 35 days. Probes, "
  + "housekeeping and calls from a system that has been shut down are not work. A size must cover the "
  + "highest month, apart from loads that will not come back.";
const RISK_TONES = { none: "", low: "warn", medium: "warn", high: "bad", critical: "bad" };
const MOST_MAPPED = 40; // a larger account's graph is drawn only when asked for

let account, done, selectedId, actionType, affected;
let previews = 0;

const resourceOf = (id) => account.resources.find(({ resource_id }) => resource_id === id);
const decisions = () => new Map(account.actions_taken
  .filter(({ action_type }) => action_type !== ASK)
  .map(({ resource_id, action_type }) => [resource_id, action_type]));
const isAsked = (resource) => Boolean(resource.findings ?? resource.records);

function withStatus() {
  const decided = decisions();
  return account.resources.map((resource) =>
    ({ ...resource, status: LABELS[decided.get(resource.resource_id)] ?? (isAsked(resource) ? "asked" : "") }));
}

/** What the server knows of a possible move, or nothing if a later one has been asked about. */
async function preview(request) {
  const number = ++previews;
  const answer = await ask("preview", request);
  return number === previews ? answer : null;
}

/** Choose a resource and a possible action. By default that is the one move that is not final. */
async function select(id, action_type = isAsked(resourceOf(id)) ? "skip_resource" : ASK) {
  const offered = await preview({ action_type, resource_id: id });
  if (!offered) return;
  const resource = resourceOf(id);
  [selectedId, actionType, affected] = [id, action_type, offered.blast_radius.affected_resources];
  showList(withStatus(), id, select);
  revealSelected("resources");
  showGraph();
  showResource(resource);
  $("controls").hidden = done || decisions().has(id);
  fill("actions", Object.keys(LABELS).filter((type) => offered.action_types.includes(type)).map((type) =>
    button(LABELS[type], () => select(id, type), type === action_type ? "focus chosen" : "")));
  fill("config", Object.keys(offered.new_config).map((key) => configField(resource, key, offered)));
  const steps = action_type === ASK ? account.question_steps : 1;
  fill("apply", `${LABELS[action_type]} (${steps} ${steps > 1 ? "steps" : "step"})`);
  await showOutlook();
}

function showGraph() {
  fill("graph", $("map").open && accountGraph(account.resources, { selectedId, affected, decisions: decisions(), select }));
}

/** A size, another choice or a number, which starts at what is recommended or else as it is now. */
function configField(resource, key, { new_config: choices, sizes, most }) {
  const sizeOption = ({ name, vcpus, memory_gb: memory, price }) =>
    h("option", { value: name }, `${name}: ${vcpus} vCPUs, ${memory} GB, ${dollars(price)}`);
  const control = key === "instance_type" || key === "node_type" ? h("select", { name: key }, sizes.map(sizeOption))
    : choices[key] ? choice(key, choices[key])
    : h("input", { name: key, type: "number", min: 1, max: most[key], required: true });
  const mildest = key === "schedule" ? choices[key].find((name) => name.includes("weekday")) : null;
  const value = resource.recommendation?.[key] ?? mildest ?? resource.current_config[key];
  if (choices[key] ? choices[key].includes(value) : value) control.value = value;
  return field(choices[key] ? words(key) : `${words(key)} (1 to ${most[key]})`, control);
}

function chosenAction() {
  const inputs = [...$("config").querySelectorAll("[name]")];
  const entries = inputs.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]);
  return { action_type: actionType, resource_id: selectedId, new_config: Object.fromEntries(entries) };
}

/** What the form as it stands would cost and could disturb. A refused move is caught here, free. */
async function showOutlook() {
  const outlook = await preview(chosenAction());
  if (!outlook) return;
  const { blast_radius: { risk_level: risk, explanation }, cost, error } = outlook;
  const scaled = actionType === "enable_autoscaling" ? ", before autoscaling" : "";
  fill("radius",
    note(error, "bad"),
    cost != null && note(`At list prices: ${dollars(resourceOf(selectedId).monthly_cost)} → ${dollars(cost)} a month${scaled}.`, "focus"),
    note(`Blast radius: ${risk}. ${explanation}`, RISK_TONES[risk]));
  $("apply").disabled = Boolean(error);
}

function showResource(resource) {
  const entries = Object.entries(resource.utilization);
  const isShare = ([key]) => key.endsWith("_percent");
  const { owner_note: ownerNote, look_back: lookBack, ...found } = resource.findings ?? {};
  const decision = decisions().get(resource.resource_id);
  fill("resource",
    h("div", { class: "stack tight" },
      h("div", { class: "spread" }, h("h2", {}, resource.name), h("b", {}, `${dollars(resource.monthly_cost)} a month`)),
      row([resource.resource_type, resource.environment, ...(account.today ? [] : [resource.usage_pattern])].map((text) => badge(words(text))),
        resource.is_critical && badge("critical", "warn"),
        badge(resource.has_backups ? "backed up" : "no backups"),
        decision && badge(LABELS[decision], "good"))));
  fill("details",
    resource.simulated.length > 0
      && note(`Simulated, not from your files: ${resource.simulated.map(words).join(", ")}.`, "warn"),
    section("The last 14 days",
      entries.filter(isShare).map(([key, value]) => gauge(words(key.replace("_percent", "")), value / 100)),
      facts(Object.fromEntries(entries.filter((entry) => !isShare(entry))))),
    resource.findings && section("The owner's answer, and 13 months' peaks",
      note(ownerNote, "focus"),
      facts({ ...lookBack, ...found, undeclared_dependents: names(found.undeclared_dependents) })),
    resource.records && section(`Its records, as of ${account.today}`,
      Object.entries(resource.records).map(([title, text]) =>
        h("div", {}, h("b", {}, title), text.split("; ").map((item) => h("div", {}, item)))),
      note(HOW_TO_READ)),
    account.warnings.length > 0 && section("Incidents reported so far", account.warnings.map((report) => note(report, "bad"))),
    section("Tags", facts(resource.tags)),
    section("Configuration", facts({ id: resource.resource_id, region: resource.region, ...resource.current_config })));
}

const names = (ids) => ids.map((id) => resourceOf(id)?.name ?? id).join(", ") || "none";

function news({ observation, reward }, earlierReports) {
  const last = observation.actions_taken.at(-1);
  const amount = done ? `The last reward settles all that was hidden: ${signed(reward)}.`
    : last?.action_type === ASK ? "" : `Estimated reward ${signed(last?._raw_reward)}.`;
  return [
    observation.last_action_error ? note(observation.last_action_error, "bad")
      : note(last ? `${LABELS[last.action_type]}: ${resourceOf(last.resource_id).name}. ${amount}` : observation.goal),
    observation.warnings.slice(earlierReports).map((report) => note(report, "bad")),
  ];
}

async function show(reply, isNew) {
  const earlierReports = isNew ? 0 : account.warnings.length;
  [account, done] = [reply.observation, reply.done];
  if (isNew) [selectedId, affected, $("search").value, $("map").open] = [null, [], "", account.resources.length <= MOST_MAPPED];
  const [saved, decided] = [reply.first_bill - account.monthly_cost_current, decisions()];
  showStats(
    ["Monthly bill", dollars(account.monthly_cost_current)],
    ["Saved, before any damage", dollars(saved), toneOf(Math.round(saved))],
    ["Looks possible", dollars(account.total_possible_savings)],
    ["Decided", `${decided.size} of ${account.resources.length}`],
    ["Steps left", account.max_steps - account.step_number]);
  fill("last", news(reply, earlierReports));
  $("finish").disabled = done;
  const isOpen = ({ resource_id }) => !decided.has(resource_id);
  const next = listed(withStatus()).find(isOpen) ?? account.resources.find(isOpen) ?? account.resources[0];
  // A replay follows the model, and a player moves on after a decision.
  const followed = $("controls").inert && account.actions_taken.at(-1)?.resource_id;
  await select(followed || (selectedId && (done || !decided.has(selectedId)) ? selectedId : next.resource_id));
}

/** The page shows names, where the debrief gives ids. */
function annotate({ panel }) {
  for (const { cells } of panel.rows) cells[0] = resourceOf(cells[0])?.name ?? cells[0];
}

on("controls", "submit", () => move("step", chosenAction()));
on("config", "input", showOutlook);
on("search", "input", () => showList(withStatus(), selectedId, select));
on("map", "toggle", showGraph);
on("finish", "click", () => confirm("Finish now? Every undecided resource is kept as it is.") && move("finish"));
arrowKeys("resources");

await run({ show, annotate });
