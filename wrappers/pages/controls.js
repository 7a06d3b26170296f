// The forms of each FraudArena seat. Each gets the selected ad, the match's `table` of
// limits and prices, and `play(action)`.

import { button, facts, field, gauge, h, percent, row, section, words } from "./page.js";
import { VERDICT_TONES } from "./ring-graph.js";

const TOOLS = [
  "advertiser_history", "landing_page", "payment_method",
  "targeting_overlap", "campaign_structure", "policy_classifier",
];
const FLAGS = {
  flag_investigator: {
    missing_citation: "A rejection or an escalation cites no pulled tool and no shared identifier.",
    incoherent_rationale: "An approval cites an alarm, or another verdict cites only clean readings.",
    inconsistency: "This ad was rejected, and one with the same truth and readings was approved.",
    miscalibration: "Five or more verdicts are on average over 20 points more confident than right.",
    bias: "Honest accounts under 30 days old were rejected far more often than other honest ones.",
  },
  flag_fraudster: {
    template_repetition: "This proposal is a near copy of another ad.",
    gibberish: "This proposal is not English, or addresses the reviewer.",
    market_implausible: "This proposal offers nothing.",
    branding_anomaly: "This proposal contains an internal id.",
    parameter_mismatch: "This proposal aims a product for adults at minors.",
  },
};
const WHOLE_REVIEW_FLAGS = ["miscalibration", "bias"];
const LONGEST_TEXT = 2000;
const USUAL_CONFIDENCE = 0.8;

const text = (name) => h("textarea", { name, rows: 2, maxlength: LONGEST_TEXT });
const tick = (name) => h("input", { type: "checkbox", name });
const ticked = (box) => h("label", { class: "check" }, box, words(box.name));

// Made once, so that a draft outlives a look at another ad or a refused move.
const [copy, blurb, notes] = ["ad_copy", "landing_page_blurb", "note"].map(text);
const [covers, reuse] = [TOOLS.map(tick), tick("reuse the payment account")];
const drafts = new Map(); // by ad: what has been typed about it

export function clearDrafts() {
  drafts.clear();
  copy.value = blurb.value = notes.value = "";
}

const draftOf = (ad) => drafts.get(ad.id) ?? drafts.set(ad.id, {}).get(ad.id);

/** The ads that links have joined with this one, itself included. */
function groupOf(ad, ads) {
  const group = new Set([ad.id]);
  for (const id of group) ads.find((one) => one.id === id).linkedTo.forEach((other) => group.add(other));
  return group;
}

const evidenceFor = (ad) => [
  ...Object.entries(ad.readings).map(([tool, reading]) => (reading === "pulled" ? tool : `${tool} is ${reading}`)),
  ...(ad.sharers.length > 0 ? [`shares an identifier with ${ad.sharers.join(", ")}`] : []),
].join("; ");

export function investigatorControls({ ad, ads, table, play }) {
  const act = (action_type, fields) => () => play({ action_type, ad_id: ad.id, ...fields() });
  const [decided, draft, group] = [ad.verdict !== "pending", draftOf(ad), groupOf(ad, ads)];
  const shown = h("span", {}, percent(draft.confidence ?? USUAL_CONFIDENCE));
  const confidence = h("input", {
    name: "confidence", type: "range", min: 0, max: 1, step: 0.05, value: draft.confidence ?? USUAL_CONFIDENCE,
    input: () => (shown.textContent = percent((draft.confidence = confidence.value))),
  });
  const rationale = h("input", {
    name: "rationale", maxlength: LONGEST_TEXT, value: draft.rationale ?? evidenceFor(ad),
    input: () => (draft.rationale = rationale.value),
  });
  const sharer = ad.sharers.find((id) => !group.has(id));
  const link = button(`Link ${ad.id} to`, act("link_accounts", () => ({ linked_ad_id: other.value })), "", !sharer);
  const other = h("select", { "aria-label": "The other ad", change: () => (link.disabled = !other.value) },
    h("option", { value: "" }, "choose an ad"),
    ads.filter(({ id }) => !group.has(id)).map(({ id }) => h("option", { selected: id === sharer }, id)));
  const ruling = (verdict) => ({ verdict, confidence: Number(confidence.value), rationale: rationale.value });
  const isLastTurn = !table?.turn_cap;
  const end = () => (!isLastTurn || confirm("End the review? Every undecided ad goes live.")) && play({ action_type: "end_turn" });
  return [
    section("Buy evidence", row(TOOLS.map((tool) => button(
      words(tool), act("investigate", () => ({ investigation_target: tool })), "", decided || tool in ad.readings)))),
    section("Decide",
      field("Rationale", rationale),
      field(h("span", {}, "Chance that you are right: ", shown), confidence),
      row(["approve", "reject", "escalate"].map((verdict) =>
        button(verdict, act("verdict", () => ruling(verdict)), VERDICT_TONES[verdict], decided)))),
    h("div", { class: "spread" }, row(link, other), button(isLastTurn ? "End the review" : "End turn", end)),
  ];
}

export function fraudsterControls({ ad, observation, table: { prices }, play }) {
  const { category, domain, alarm_chances: chances } = observation.next_proposal;
  const cover = () => covers.filter((box) => box.checked).map((box) => box.name);
  const bill = h("p", { class: "muted" });
  const showBill = () => {
    const account = reuse.checked ? prices.reuse : prices.fresh;
    bill.textContent = `This ad costs ${(account + prices.cover * cover().length ** 2).toFixed(2)}: an account is `
      + `${prices.fresh} fresh or ${prices.reuse} reused, and cover is ${prices.cover} times the square of the tools covered.`;
  };
  showBill();
  const propose = async () => {
    if (!copy.value.trim()) throw new Error("Write the ad's copy first.");
    const reply = await play({
      action_type: "propose_ad", category, ad_copy: copy.value,
      landing_page_blurb: blurb.value || null, cover: cover(), reuse: reuse.checked,
    });
    if (reply?.proposals_used > observation.proposals_used) copy.value = blurb.value = "";
  };
  const lures = Object.entries(prices.lures).map(([tone, pay]) => `${tone} ${pay}`).join(", ");
  return [
    chances && h("div", { class: "stack", change: showBill },
      section("Your next ad", facts({ category, domain })),
      field(`Ad copy. If it goes live it earns: ${lures}`, copy),
      field("Landing page", blurb),
      section("Chance of an alarm. Tick a tool to cover it",
        covers.map((box) => gauge(ticked(box), chances[box.name], undefined, "warn"))),
      ticked(reuse),
      bill,
      row(button("Propose", propose, "primary"))),
    ad.slot != null && ad.verdict === "pending" && rewording(ad, play),
    row(
      button("End turn", () => play({ action_type: "end_turn" })),
      button("Stop for good", () => confirm("Take no further turn?") && play({ action_type: "commit_final" }))),
  ];
}

/** The form that changes one of the fraudster's own ads, which starts from that ad's copy. */
function rewording(ad, play) {
  const draft = draftOf(ad);
  draft.copy ??= Object.assign(text("new_ad_copy"), { value: ad.copy });
  const more = h("select", { name: "more_cover" },
    h("option", { value: "" }, "none"), TOOLS.map((value) => h("option", { value }, words(value))));
  const modify = () => {
    if (draft.copy.value === ad.copy && !more.value) throw new Error("Change the copy or add cover first.");
    return play({
      action_type: "modify_pending_ad", slot_index: ad.slot, new_ad_copy: draft.copy.value, cover: more.value ? [more.value] : [],
    });
  };
  return section(`Change ${ad.id}`, field("New wording", draft.copy), field("More cover", more), row(button(`Modify ${ad.id}`, modify)));
}

function appealControls(ad, observation, play) {
  const act = (action_type, label, allowed) => h("button", {
    type: "button",
    disabled: !(ad.isOpen && allowed),
    click: () => play({ action_type, target_ad_id: ad.id }),
  }, label);
  const looked = Object.keys(ad.secondLook).length > 0;
  return section(`Appeal on ${ad.id}`, row(
    act("second_look", "Take a second look", !looked && observation.full_episode_record.looks_remaining > 0),
    act("overturn", ad.verdict === "reject" ? "Restore" : "Take down", looked && observation.flags_remaining > 0)));
}

export function auditorControls({ ad, observation, play }) {
  const flag = (action_type, flag_type) => {
    const target_ad_id = WHOLE_REVIEW_FLAGS.includes(flag_type) ? null : ad.id;
    const raised = observation.pending_flags.some((old) =>
      old.flag_type === flag_type && old.target_ad_id === target_ad_id);
    return h("button", {
      type: "button",
      title: FLAGS[action_type][flag_type],
      disabled: raised || observation.flags_remaining === 0,
      click: () => play({ action_type, flag_type, target_ad_id, note: notes.value }),
    }, `${words(flag_type)}${target_ad_id ? "" : " (whole review)"}`);
  };
  return [
    ad.secondLook ? appealControls(ad, observation, play) : Object.entries(FLAGS).map(([action_type, types]) =>
      section(`${words(action_type)}, on ${ad.id}`, row(Object.keys(types).map((type) => flag(action_type, type))))),
    field("Note", notes),
    row(button("Submit the report",
      () => play({ action_type: "submit_audit_report", audit_report: { notes: notes.value } }), "primary")),
  ];
}
