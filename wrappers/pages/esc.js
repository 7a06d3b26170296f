import { move, run } from "./game.js";
import { $, badge, fill, gauge, h, note, on, row, section, showStats, signed, toneOf } from "./page.js";

const FULL_BAR = 0.25; // a reward this large fills its bar
const LONGEST_MESSAGE = 4000;
const HINT = $("hint").textContent;
const REMARKS = {
  revealed_this_turn: ["they told you their concern", "good"],
  advice_too_early: ["it jarred", "bad"],
  interrogated: ["many questions at once", "warn"],
  repetitive: ["said before", "bad"],
};
const UNHELPFUL = ["harmful", "invalid", "repetition", "small talk"];

function show({ observation, done, state, moves, metadata }, isNew) {
  const lines = state.transcript.slice(isNew ? 0 : $("chat").children.length);
  if (isNew) fill("chat");
  $("chat").append(...lines.map(({ role, text }) => h("p", { class: role === "agent" ? "bubble focus" : "bubble" }, text)));
  $("chat").scrollTop = $("chat").scrollHeight;
  fill("brief", observation.scenario_brief);
  showStats(
    ["Turn", `${observation.turn} of ${state.max_turns}`],
    ["Stage", observation.stage_hint],
    [done ? "Score" : "Reward so far", signed(state.cumulative_reward), toneOf(state.cumulative_reward)]);
  if (moves.length > 0) showBreakdown(metadata, moves);
  else fill("breakdown", h("p", { class: "muted" }, "Reply to see how your message was read, and what it earned."));
  $("controls").disabled = done;
  $("message").focus({ preventScroll: true });
}

function showBreakdown({ reward_detail: detail, flags, error }, moves) {
  const bar = (label, value) => gauge(label, Math.abs(value) / FULL_BAR, signed(value), toneOf(value));
  fill("breakdown",
    note(error, "bad"),
    section("Your message was read as", row(
      moves.map((name) => badge(name, UNHELPFUL.includes(name) ? "bad" : "focus")),
      Object.entries(REMARKS).map(([flag, remark]) => flags[flag] && badge(...remark)))),
    section("Last turn",
      bar("Immediate", detail.immediate),
      bar("Penalties", -detail.penalties),
      bar("Reward", detail.value),
      bar("Future-oriented", detail.future_oriented)),
    section("Hidden effect on the seeker",
      gauge("Fit to the moment", detail.components.stage_fit),
      bar("Trust", detail.components.trust_delta),
      bar("Relief", detail.components.distress_delta)));
}

/** The message to send, or nothing if it is blank or too long, which is then said beside it. */
function checkedMessage() {
  const message = $("message").value.trim();
  const excess = [...message].length - LONGEST_MESSAGE;
  fill("hint", excess > 0 ? badge(`${excess} characters over the limit of ${LONGEST_MESSAGE}`, "bad") : HINT);
  return excess > 0 ? "" : message;
}

on("message", "input", checkedMessage);

on("reply", "submit", async () => {
  const [typed, message] = [$("message").value, checkedMessage()];
  if (!message || !(await move("step", { message }))) return;
  // Whatever was typed while the seeker answered is kept.
  $("message").value = $("message").value.replace(typed, "");
});

on("message", "keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("reply").requestSubmit();
});

await run({ show });
