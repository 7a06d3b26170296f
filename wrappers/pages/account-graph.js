// An account's dependency graph: a column for each tier, and a band of rows for each service.

import { graphNode, svg } from "./page.js";

const TIERS = [
  ["Entry", ["load_balancer", "eip"]],
  ["Compute", ["ec2", "kubernetes"]],
  ["Databases", ["rds", "elasticsearch"]],
  ["Storage and network", ["s3", "ebs", "nat_gateway"]],
];
const [WIDTH, HEIGHT, COLUMN, ROW, TOP, MARGIN] = [178, 34, 226, 40, 26, 3];
const LONGEST_NAME = 26;
const BOW = 26; // how far an edge within one column swings out

export const dollars = (amount) => `${amount < -0.5 ? "−" : ""}$${Math.abs(Math.round(amount)).toLocaleString("en-US")}`;
const tierOf = (resource) => TIERS.findIndex(([, types]) => types.includes(resource.resource_type));
const isGateway = (resource) => resource.resource_type === "nat_gateway";
// Names differ at both ends, so the middle is what goes.
const shortened = (name) =>
  (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME / 2 - 1)}…${name.slice(-LONGEST_NAME / 2)}` : name);

/** Groups of resources that depend on each other. A gateway serves many, so it joins none. */
function servicesOf(resources) {
  const groups = new Map(resources.map((resource) => [resource.resource_id, [resource]]));
  for (const { resource_id: id, dependencies } of resources) {
    for (const needed of dependencies) {
      const [mine, theirs] = [groups.get(id), groups.get(needed)];
      if (mine === theirs || isGateway(theirs[0])) continue;
      for (const member of theirs) groups.set(member.resource_id, mine);
      mine.push(...theirs);
    }
  }
  return [...new Set(groups.values())].sort((a, b) => b.length - a.length);
}

function layOut(resources) {
  const taken = TIERS.map(() => new Set());
  const places = new Map();
  let bottom = 0;
  for (const service of servicesOf(resources)) {
    const top = service.length > 1 ? bottom : 0; // a lone resource fills the first gap
    for (const resource of service) {
      const tier = tierOf(resource);
      let row = top;
      while (taken[tier].has(row)) row++;
      taken[tier].add(row);
      bottom = Math.max(bottom, row + 1);
      places.set(resource.resource_id, { x: MARGIN + tier * COLUMN, y: TOP + row * ROW });
    }
  }
  return { places, height: TOP + bottom * ROW };
}

function arrow(from, to, style) {
  const [y1, y2] = [from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const [leaves, arrives] = [from.x <= to.x ? 1 : -1, from.x < to.x ? -1 : 1];
  const [x1, x2] = [from.x + (leaves > 0) * WIDTH, to.x + (arrives > 0) * WIDTH];
  const bend = (x, y, toX, toY) => `C${x + leaves * BOW} ${y} ${toX + arrives * BOW} ${toY} ${toX} ${toY}`;
  // An edge that skips a column runs between two rows, or it would seem to end there.
  const [gap, lane] = [leaves * (COLUMN - WIDTH), y1 + ROW / 2];
  const curve = Math.abs(from.x - to.x) > COLUMN
    ? `M${x1} ${y1} ${bend(x1, y1, x1 + gap, lane)} H${x2 - gap} ${bend(x2 - gap, lane, x2, y2)}`
    : `M${x1} ${y1} ${bend(x1, y1, x2, y2)}`;
  const head = `m${5 * arrives} -3 l${-5 * arrives} 3 l${5 * arrives} 3`;
  return svg("path", { class: `edge ${style}`, d: `${curve} ${head}` });
}

export function accountGraph(resources, { selectedId, affected, decisions, select }) {
  const { places, height } = layOut(resources);
  const gateways = new Set(resources.filter(isGateway).map(({ resource_id }) => resource_id));
  const edge = (from, to, style = "") => {
    const disturbed = affected.includes(from) && (to === selectedId || affected.includes(to));
    const tone = disturbed ? "warn" : [from, to].includes(selectedId) ? "focus" : "";
    // Nearly everything needs a gateway, and all those edges together would hide the rest.
    if (!tone && gateways.has(to)) return null;
    return arrow(places.get(from), places.get(to), `${tone} ${style}`);
  };
  const node = ({ resource_id: id, name, resource_type: type, environment, ...resource }) => {
    const kept = decisions.get(id) === "skip_resource";
    const tone = affected.includes(id) ? "warn" : decisions.has(id) && !kept ? "good" : "";
    return graphNode(
      { label: name, ...places.get(id), tone, selected: id === selectedId, select: () => select(id) },
      svg("rect", { width: WIDTH, height: HEIGHT, rx: 7 }),
      svg("text", { x: 8, y: 14 }, decisions.has(id) && "✓ ", resource.is_critical && "★ ", shortened(name)),
      svg("text", { x: 8, y: 28, class: "muted" }, `${type.split("_").at(-1)} · ${environment}`),
      svg("text", { x: WIDTH - 8, y: 28, "text-anchor": "end" }, dollars(resource.monthly_cost)));
  };
  return svg("svg", { viewBox: `0 0 ${(TIERS.length - 1) * COLUMN + WIDTH + BOW} ${height}` },
    TIERS.map(([title], tier) => svg("text", { x: MARGIN + tier * COLUMN, y: 14, class: "muted" }, title)),
    resources.map(({ resource_id: id, dependencies, findings }) => [
      dependencies.map((needed) => edge(id, needed)),
      findings?.undeclared_dependents.filter((other) => places.has(other)).map((other) => edge(other, id, "dashed")),
    ]),
    resources.map(node));
}
