// An account's resources as a table that sorts and searches.

import { dollars } from "./account-graph.js";
import { $, button, fill, h, words } from "./page.js";

const COLUMNS = {
  name: { of: (resource) => resource.name },
  type: { of: (resource) => words(resource.resource_type), class: "optional" },
  environment: { of: (resource) => resource.environment, class: "optional" },
  cost: { of: (resource) => resource.monthly_cost, shown: dollars, class: "figure" },
  decision: { of: (resource) => resource.status },
};

let [sortedBy, direction] = ["cost", -1];

/** The resources that match the search, in the chosen order. Each has a `status` too. */
export function listed(resources) {
  const wanted = $("search").value.toLowerCase().split(/\s+/);
  const matches = (resource) => {
    const text = `${Object.values(COLUMNS).map(({ of }) => of(resource)).join(" ")} ${Object.values(resource.tags).join(" ")}`;
    return wanted.every((word) => text.toLowerCase().includes(word));
  };
  const { of } = COLUMNS[sortedBy];
  return resources.filter(matches).sort((a, b) => direction * ((of(a) > of(b)) - (of(a) < of(b))));
}

export function showList(resources, selectedId, select) {
  const sortBy = (name) => () => {
    [sortedBy, direction] = [name, name === sortedBy ? -direction : name === "cost" ? -1 : 1];
    showList(resources, selectedId, select);
  };
  const heading = ([name, column]) => {
    const order = name === sortedBy && (direction > 0 ? "ascending" : "descending");
    return h("th", { class: column.class, "aria-sort": order },
      button(name, sortBy(name)), order && (direction > 0 ? " ↑" : " ↓"));
  };
  const rows = listed(resources);
  const stop = rows.find(({ resource_id }) => resource_id === selectedId) ?? rows[0];
  const line = (resource) =>
    h("tr", { class: resource.resource_id === selectedId && "selected", click: () => select(resource.resource_id) },
      Object.entries(COLUMNS).map(([name, { of, shown = String, ...column }]) =>
        h("td", { class: column.class }, name !== "name" ? shown(of(resource))
          : h("button", { type: "button", "data-key": resource.resource_id, tabindex: resource === stop ? 0 : -1 }, resource.name))));
  fill("resources", h("table", {}, h("tr", {}, Object.entries(COLUMNS).map(heading)), rows.map(line)),
    rows.length === 0 && h("p", { class: "muted" }, "No resource matches the search."));
}
