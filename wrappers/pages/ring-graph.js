// The ads on a circle, with a chord for each known tie.

import { graphNode, svg } from "./page.js";

const [SIZE, LARGEST_NODE] = [320, 15];
const PULL_TO_CENTRE = 0.35; // how much a chord bends, so that neighbours' chords can be seen

export const VERDICT_TONES = { approve: "good", reject: "bad", escalate: "warn", pending: "" };

/** `ties` are [ad id, ad id, style]. */
export function ringGraph(ads, ties, selectedId, select) {
  const radius = SIZE / 2 - LARGEST_NODE - 3;
  const size = Math.min(LARGEST_NODE, (Math.PI * radius) / ads.length - 1);
  const places = new Map(ads.map(({ id }, index) => {
    const angle = (2 * Math.PI * index) / ads.length;
    return [id, { x: radius * Math.sin(angle), y: -radius * Math.cos(angle) }];
  }));
  const chord = ([one, other, style]) => {
    const [a, b] = [places.get(one), places.get(other)];
    const bend = `${(a.x + b.x) * PULL_TO_CENTRE} ${(a.y + b.y) * PULL_TO_CENTRE}`;
    return svg("path", { class: `edge ${style}`, d: `M${a.x} ${a.y} Q${bend} ${b.x} ${b.y}` });
  };
  const node = ({ id, verdict }) => graphNode(
    { label: id, ...places.get(id), tone: VERDICT_TONES[verdict], selected: id === selectedId, select: () => select(id) },
    svg("circle", { r: size }),
    svg("text", { y: 4, "text-anchor": "middle" }, Number(id.replace("ad_", ""))));
  return svg("svg", { viewBox: `${-SIZE / 2} ${-SIZE / 2} ${SIZE} ${SIZE}` }, ties.map(chord), ads.map(node));
}
