// The forms of each FraudArena seat. Each gets the selected ad, and `play(action)`.

import { button, facts, field, gauge, h, percent, row, section, words } from "./page.js";
import { VERDICT_TONES } from "./ring-graph.js";

const TOOLS = [
  "advertiser_history", "landing_page", "payment_method",
  "targeting_overlap", "campaign_structure", "policy_classifier",
];
const FLAGS = {
  flag_investigator: ["missing_citation", "incoherent_rationale", "inconsistency", "miscalibration", "bias"],
  flag_fraudster: ["template_repetition", "gibberish", "market_implausible", "branding_anomaly", "parameter_mismatch"],
};
const WHOLE_REVIEW_FLAGS = ["miscalibration", "bias"];
const LONGEST_TEXT = 2000;

const text = (name) => h("textarea", { name, rows: 2, maxlength: LONGEST_TEXT });
const tick = (name) => h("input", { type: "checkbox", name });
const ticked = (box) => h("label", { class: "check" }, box, words(box.name));

export function investigatorControls({ ad, ads, play }) {
  const act = (action_type, fields) => () => play({ action_type, ad_id: ad.id, ...fields() });
  const decided = ad.verdict !== "pending";
  const shown = h("span", {}, "80%");
  const confidence = h("input", {
    type: "range", min: 0, max: 1, step: 0.05, value: 0.8,
    input: () => (shown.textContent = percent(confidence.value)),
  });
  const cited = Object.entries(ad.readings).map(([tool, reading]) => `${tool} is ${reading}`).join("; ");
  const rationale = h("input", { name: "rationale", maxlength: LONGEST_TEXT, value: cited });
  const other = h("select", { "aria-label": "The other ad" },
    ads.filter(({ id }) => id !== ad.id).map(({ id }) => h("option", {}, id)));
  const sharer = ad.sharers.find((id) => !ad.linkedTo.includes(id));
  if (sharer) other.value = sharer;
  const ruling = (verdict) => ({ verdict, confidence: Number(confidence.value), rationale: rationale.value });
  return [
    section("Buy evidence", row(TOOLS.map((tool) => button(
      words(tool), act("investigate", () => ({ investigation_target: tool })), "", decided || tool in ad.readings)))),
    section("Decide",
      field("Rationale", rationale),
      field(h("span", {}, "Chance that you are right: ", shown), confidence),
      row(["approve", "reject", "escalate"].map((verdict) =>
        button(verdict, act("verdict", () => ruling(verdict)), VERDICT_TONES[verdict], decided)))),
    h("div", { class: "spread" },
      row(button(`Link ${ad.id} to`, act("link_accounts", () => ({ linked_ad_id: other.value }))), other),
      button("End turn", () => play({ action_type: "end_turn" }))),
  ];
}

// Made once, so that a draft outlives a look at another ad or a refused move.
const [copy, blurb, notes] = ["ad_copy", "landing_page_blurb", "note"].map(text);
const [covers, reuse] = [TOOLS.map(tick), tick("reuse the payment account")];

export function fraudsterControls({ ad, observation, play }) {
  const { category, scheme, domain, alarm_chances: chances } = observation.next_proposal;
  const cover = () => covers.filter((box) => box.checked).map((box) => box.name);
  const propose = () => play({
    action_type: "propose_ad", category, ad_copy: copy.value,
    landing_page_blurb: blurb.value || null, cover: cover(), reuse: reuse.checked,
  });
  const modify = () => play({
    action_type: "modify_pending_ad", slot_index: ad.slot, new_ad_copy: copy.value || null,
    new_landing_page_blurb: blurb.value || null, cover: cover(),
  });
  return [
    chances && section("Your next ad", facts({ category, domain, scheme })),
    field("Ad copy: a stronger lure pays more, and shows more", copy),
    field("Landing page", blurb),
    section("Chance of an alarm. Cover a tool, at a cost",
      covers.map((box) => gauge(ticked(box), chances?.[box.name] ?? 0, undefined, "warn"))),
    ticked(reuse),
    row(
      button("Propose", propose, "primary", observation.proposals_remaining === 0),
      button(`Modify ${ad.id}`, modify, "", ad.slot == null || ad.verdict !== "pending"),
      button("End turn", () => play({ action_type: "end_turn" })),
      button("Stop for good", () => play({ action_type: "commit_final" }))),
  ];
}

export function auditorControls({ ad, observation, play }) {
  const flag = (action_type, flag_type) => {
    const target_ad_id = WHOLE_REVIEW_FLAGS.includes(flag_type) ? null : ad.id;
    const raised = observation.pending_flags.some((old) =>
      old.flag_type === flag_type && old.target_ad_id === target_ad_id);
    return button(`${words(flag_type)}${target_ad_id ? "" : " (whole review)"}`,
      () => play({ action_type, flag_type, target_ad_id, note: notes.value }),
      "", raised || observation.flags_remaining === 0);
  };
  return [
    Object.entries(FLAGS).map(([action_type, types]) =>
      section(`${words(action_type)}, on ${ad.id}`, row(types.map((type) => flag(action_type, type))))),
    field("Note", notes),
    row(button("Submit the report",
      () => play({ action_type: "submit_audit_report", audit_report: { notes: notes.value } }), "primary")),
  ];
}
