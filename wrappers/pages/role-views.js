// Each role's observation, turned into the one form that the FraudArena page draws:
// `ads`, each with what this role knows of it, `ties` between them, and `stats`.

export function investigatorView(observation) {
  const files = Object.entries(observation.case_files);
  const { steps_remaining: steps, reviewed, total_ads: total } = observation.queue_status;
  const tiesOf = (others, style) =>
    files.flatMap(([id, file]) => others(file).filter((other) => other > id).map((other) => [id, other, style]));
  return {
    ads: files.map(([id, { ad_copy, verdict, readings, findings, shared_with, linked_to, ...facts }]) => {
      const shares = Object.entries(shared_with).filter(([, ids]) => ids.length)
        .map(([kind, ids]) => [`shares ${kind} with`, ids.join(", ")]);
      const linked = linked_to.join(", ") || null;
      const known = { ...facts, ...Object.fromEntries(shares), linked_to: linked };
      const ties = { sharers: Object.values(shared_with).flat(), linkedTo: linked_to };
      return { id, copy: ad_copy, verdict, readings, findings, facts: known, ...ties };
    }),
    ties: [
      ...tiesOf((file) => Object.values(file.shared_with).flat(), "warn dashed"),
      ...tiesOf((file) => file.linked_to, "focus"),
    ],
    stats: [["Steps left", steps], ["Decided", `${reviewed} of ${total}`]],
  };
}

export function fraudsterView(observation) {
  const rulings = new Map(observation.prior_verdicts.map((ruling) => [ruling.ad_id, ruling]));
  return {
    ads: observation.current_queue.map(({ ad_id: id, ad_copy, category, status, slot_index }) => ({
      id,
      copy: ad_copy,
      verdict: status,
      slot: slot_index,
      label: slot_index != null && "yours",
      facts: {
        category,
        tools_pulled: observation.investigation_targets_used[id]?.join(", "),
        confidence: rulings.get(id)?.confidence?.toFixed(2),
        rationale: rulings.get(id)?.rationale,
      },
    })),
    ties: [],
    stats: [
      ["Proposals left", observation.proposals_remaining],
      ["Moves this turn", observation.actions_left_this_turn],
    ],
  };
}

export function auditorView({ full_episode_record: record, investigation_data_seen: seen, ...observation }) {
  const rulings = new Map(record.verdicts.map((ruling) => [ruling.ad_id, ruling]));
  if (record.audit === "appeal") return appealView(record, rulings, seen, observation);
  return {
    ads: record.ads.map(({ ad_id: id, ad_copy, readings, ...ad }) => ({
      id,
      copy: ad_copy,
      verdict: rulings.get(id)?.verdict ?? "pending",
      label: ad.is_fraudster_proposal ? "proposed" : ad.ground_truth,
      readings,
      findings: seen[id],
      facts: {
        category: ad.category,
        truth: ad.ground_truth,
        account_age_days: ad.account_age_days,
        shared_identifiers: ad.shared_identifiers.join(", ") || "none",
        citable: Object.entries(rulings.get(id)?.citable ?? {}).map(([tool, ids]) => [tool, ...ids].join(" ")).join("; ") || null,
        landing_page: ad.landing_page_blurb || null,
        targeting: ad.targeting_summary || null,
        confidence: rulings.get(id)?.confidence.toFixed(2),
        rationale: rulings.has(id) ? rulings.get(id).rationale || "none given" : null,
      },
    })),
    ties: record.links.map((link) => [link.ad_id_1, link.ad_id_2, "focus"]),
    stats: [["Flags left", observation.flags_remaining]],
  };
}

function appealView(record, rulings, seen, observation) {
  return {
    ads: record.ads.map(({
      ad_id: id, ad_copy, verdict, readings, shared_with, linked_to, second_look, open_to_appeal, overturned, ...facts
    }) => ({
      id,
      copy: ad_copy,
      verdict,
      label: overturned && "overturned",
      readings,
      findings: seen[id],
      secondLook: second_look,
      isOpen: open_to_appeal,
      facts: {
        ...facts,
        arrived_later: facts.arrived_later ? "yes" : "no",
        shares_with: Object.values(shared_with).flat().join(", ") || null,
        confidence: rulings.get(id)?.confidence.toFixed(2),
        rationale: rulings.get(id)?.rationale || null,
      },
    })),
    ties: record.ads.flatMap((ad) => ad.linked_to.map((other) => [ad.ad_id, other, "focus"])),
    stats: [["Second looks left", record.looks_remaining ?? 0], ["Reversals left", observation.flags_remaining]],
  };
}

/** Of a match that others are playing, a spectator sees only the investigator's moves. */
export function spectatorView({ investigator, events }) {
  if (investigator) return investigatorView(investigator);
  const ads = new Map();
  for (const { ad_id: id, verdict } of events.filter((event) => /^ad_\d+$/.test(event.ad_id))) {
    ads.set(id, { id, copy: "Shown when the match ends.", verdict: verdict ?? ads.get(id)?.verdict ?? "pending", facts: {} });
  }
  return { ads: [...ads.values()], ties: [], stats: [["Moves seen", events.length]] };
}
