import { accountGraph, dollars } from "./account-graph.js";
import {
  $, badge, button, choice, facts, field, fill, gauge, get, h, note, on, row, section, showDebrief,
  showStats, signed, startWith, toneOf, words,
} from "./page.js";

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

let line, account, firstBill, done, selectedId, preview;

const resourceOf = (id) => account.resources.find(({ resource_id }) => resource_id === id);
const decisions = () => new Map(account.actions_taken
  .filter(({ action_type }) => action_type !== ASK)
  .map(({ resource_id, action_type }) => [resource_id, action_type]));

/** Choose a resource and a possible action, and ask the server what that could disturb. */
async function select(id, action_type = "skip_resource") {
  const asked = await line.ask("preview", { action_type, resource_id: id });
  [selectedId, preview] = [id, { ...asked, action_type }];
  const resource = resourceOf(id);
  const { risk_level: risk, explanation, affected_resources: affected } = preview.blast_radius;
  fill("graph", accountGraph(account.resources, { selectedId, affected, decisions: decisions(), select }));
  showResource(resource);
  $("decision").hidden = done || decisions().has(id);
  fill("actions", Object.keys(LABELS).filter((type) => preview.action_types.includes(type)).map((type) =>
    button(LABELS[type], () => select(id, type), type === action_type ? "focus chosen" : "")));
  fill("config", Object.entries(preview.new_config).map(([key, allowed]) => configField(resource, key, allowed)));
  fill("radius", note(`Blast radius: ${risk}. ${explanation}`, RISK_TONES[risk]));
  const steps = action_type === ASK ? account.question_steps : 1;
  fill("apply", `${LABELS[action_type]} (${steps} ${steps > 1 ? "steps" : "step"})`);
}

/** A list of the allowed values, or a number where there is none. */
function configField(resource, key, allowed) {
  const control = allowed ? choice(key, allowed) : h("input", { name: key, type: "number", min: 1, required: true });
  const advised = preview.action_type === "rightsize_resource" && resource.recommendation;
  const value = (advised || resource.current_config)[key];
  if (allowed ? allowed.includes(value) : value) control.value = value;
  return field(words(key), control);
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

async function show(reply) {
  [account, done] = [reply.observation, reply.done];
  const saved = firstBill - account.monthly_cost_current;
  showStats(
    ["Monthly bill", dollars(account.monthly_cost_current)],
    ["Saved, before any damage", dollars(saved), toneOf(Math.round(saved))],
    ["Looks possible", dollars(account.total_possible_savings)],
    ["Decided", `${decisions().size} of ${account.resources.length}`],
    ["Steps left", account.max_steps - account.step_number]);
  const open = account.resources.filter(({ resource_id }) => !decisions().has(resource_id));
  const costliest = open.sort((a, b) => b.monthly_cost - a.monthly_cost)[0];
  const stays = !costliest || (selectedId && !decisions().has(selectedId));
  await select(stays ? selectedId : costliest.resource_id);
  if (!done) return;
  const debrief = await line.ask("debrief");
  // The graph shows names, where the debrief gives ids.
  for (const { cells } of debrief.panel.rows) cells[0] = resourceOf(cells[0])?.name ?? cells[0];
  showDebrief(debrief);
}

on("decision", "submit", async () => {
  const inputs = [...$("config").querySelectorAll("[name]")];
  const new_config = Object.fromEntries(inputs.map(({ name, type, value }) =>
    [name, type === "number" ? Number(value) : value]));
  const { action_type } = preview;
  const summary = `${LABELS[action_type]}: ${resourceOf(selectedId).name}.`;
  $("apply").disabled = true;
  try {
    const reply = await line.ask("step", { action_type, resource_id: selectedId, new_config });
    const error = reply.observation.last_action_error;
    const paid = reply.done ? "The last reward settles all that was hidden:" : "Estimated reward";
    const amount = reply.done ? reply.reward : reply.observation.actions_taken.at(-1)?._raw_reward;
    fill("last", error ? note(error, "bad") : note(`${summary} ${paid} ${signed(amount)}.`),
      reply.observation.warnings.slice(account.warnings.length).map((report) => note(report, "bad")));
    await show(reply);
  } finally {
    $("apply").disabled = false;
  }
});

await startWith(await get("/tasks"), async (newLine, request) => {
  [line, selectedId] = [newLine, null];
  const reply = await line.ask("reset", request);
  firstBill = reply.observation.monthly_cost_current;
  fill("last", note(reply.observation.goal));
  await show(reply);
});
