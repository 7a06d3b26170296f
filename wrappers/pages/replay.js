// Stepping through a transcript that `casework eval --transcripts` saved. The file stays in the
// browser; the server is sent one reply at a time, and plays it as it did for the model.

import { $, button, field, fill, h, note, on, row } from "./page.js";

const SAME_SCORE = 1e-6;

export function stopReplay() {
  fill("replay");
  $("controls").inert = false;
}

/** The finished episodes of a transcript, or an error that says why it cannot be replayed here. */
function episodesIn(text, setup) {
  const lines = text.split("\n").filter((line) => line.trim());
  const records = lines.flatMap((line, index) => {
    try {
      return [JSON.parse(line)];
    } catch {
      if (index > 0 && index === lines.length - 1) return []; // a run that was killed as it wrote
      throw new Error(`Line ${index + 1} is not JSON, so this is not a transcript saved by casework eval.`);
    }
  });
  const episodes = records.filter((record) => record?.run && record.messages && !record.error);
  if (episodes.length === 0) throw new Error("This file holds no finished episode of casework eval --transcripts.");
  const { env_id: id, rules_revision: revision = 1 } = episodes[0].run;
  if (id !== setup.env_id) throw new Error(`This transcript is of ${id}, and this page replays ${setup.env_id}.`);
  if (revision !== setup.rules_revision) {
    throw new Error(`This transcript was played under rules revision ${revision}, and this server has ${setup.rules_revision}.`);
  }
  return episodes;
}

const spoken = ({ content, tool_calls: calls = [] }) =>
  [content, ...calls.map((call) => `${call.function.name} ${call.function.arguments}`)].filter(Boolean).join("\n");

export function replayControls(setup, game) {
  async function begin(episodes, index) {
    const { run, seed, score, messages } = episodes[index];
    const replies = messages.filter(({ role }) => role === "assistant");
    await game.open({ task_id: run.task_id, split: run.split, seed: String(seed) });
    $("controls").inert = true;
    let [played, last] = [0, null];
    const next = async () => {
      // A model that stopped early had the rest played by doing nothing.
      const reply = await (played < replies.length ? game.move("replay", replies[played]) : game.move("finish"));
      if (!reply) return false;
      [played, last] = [played + 1, reply];
      show();
      return !reply.done;
    };
    const show = () => fill("replay",
      row(
        field("Episode", h("select", { name: "episode", change: (event) => begin(episodes, Number(event.target.value)) },
          episodes.map((one, place) =>
            h("option", { value: place, selected: place === index }, `seed ${one.seed}, score ${one.score.toFixed(3)}`)))),
        h("button", { type: "button", class: "primary", "data-repeats": "", disabled: Boolean(last?.done), click: next }, "Next reply"),
        button("To the end", async () => { while (await next()); }, "", Boolean(last?.done)),
        h("span", { class: "muted" }, `Reply ${Math.min(played, replies.length)} of ${replies.length}`)),
      replies[played - 1] && h("pre", {}, spoken(replies[played - 1])),
      last?.done && Math.abs(last.score - score) > SAME_SCORE && note(
        `The transcript's score was ${score.toFixed(3)}, so it was played with other settings. `
        + "Start the server with the same --set flags.", "bad"));
    show();
  }

  on("transcript", "change", async ({ target }) => {
    const [file] = target.files;
    const text = await file?.text();
    target.value = ""; // so that the same file can be chosen again
    if (!file) return;
    const episodes = episodesIn(text, setup);
    if (game.mayReplace()) await begin(episodes, 0);
  });
}
