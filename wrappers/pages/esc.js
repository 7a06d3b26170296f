import {
  $, badge, fill, gauge, get, h, note, on, row, section, showDebrief, showStats, signed, startWith,
  toneOf, words,
} from "./page.js";

const FULL_BAR = 0.25; // a reward this large fills its bar
const FLAG_TONES = { empathic: "good", revealed_this_turn: "good" }; // the rest are mistakes

let line, rewards;

function say(text, tone = "") {
  $("chat").append(h("p", { class: `bubble ${tone}` }, text));
  $("chat").scrollTop = $("chat").scrollHeight;
}

function show({ observation, done }) {
  const total = rewards.reduce((sum, { value }) => sum + value, 0);
  say(observation.seeker_utterance);
  showStats(
    ["Turn", `${observation.turn} of ${observation.turn + observation.remaining_turns}`],
    ["Stage", observation.stage_hint],
    [done ? "Score" : "Reward so far", signed(total), toneOf(total)]);
  $("controls").disabled = done;
  $("message").focus({ preventScroll: true });
}

function showBreakdown({ reward_detail: detail, features, flags, error }) {
  const bar = (label, value) => gauge(label, Math.abs(value) / FULL_BAR, signed(value), toneOf(value));
  const { length, ...moves } = features;
  const named = (object) => Object.keys(object).filter((name) => object[name]);
  fill("breakdown",
    note(error, "bad"),
    section("Last turn",
      bar("Immediate", detail.immediate),
      bar("Future-oriented", detail.future_oriented),
      bar("Penalties", -detail.penalties),
      bar("Reward", detail.value)),
    section("Your message was read as", row(
      named(moves).map((name) => badge(words(name), "focus")),
      named(flags).map((name) => badge(words(name), FLAG_TONES[name] ?? "bad")),
      named({ ...moves, ...flags }).length === 0 && badge("none of the listed moves"))),
    section("Hidden effect on the seeker",
      gauge("Fit to the moment", detail.components.stage_fit),
      bar("Trust", detail.components.trust_delta),
      bar("Relief", detail.components.distress_delta)),
    section("Every turn", row(rewards.map(({ value }, turn) =>
      badge(`${turn + 1}: ${signed(value)}`, toneOf(value))))));
}

on("reply", "submit", async () => {
  const message = $("message").value;
  $("controls").disabled = true;
  const reply = await line.ask("step", { message }).finally(() => ($("controls").disabled = false));
  $("message").value = "";
  rewards.push(reply.metadata.reward_detail);
  say(message, "focus");
  show(reply);
  showBreakdown(reply.metadata);
  if (reply.done) showDebrief(await line.ask("debrief"));
});

on("message", "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("reply").requestSubmit();
});

await startWith((await get("/tasks")).tasks, async (newLine, request) => {
  [line, rewards] = [newLine, []];
  const reply = await line.ask("reset", request);
  fill("chat");
  fill("brief", reply.observation.scenario_brief);
  fill("breakdown", h("p", { class: "muted" }, "Reply to see how your message was read, and what it earned."));
  show(reply);
});
