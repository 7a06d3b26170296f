"""Drawing an account: services, the need that runs through their links, and the best saving."""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import below, next_key, uniform
from casework.engine.records import Rows
from cloudsense.generate.blueprints import Service, Tables
from cloudsense.generate.metrics import (
    draw_bucket_metrics,
    draw_habits,
    draw_inventory,
    draw_metrics,
    part,
    set_cost,
)
from cloudsense.generate.traps import draw_needs
from cloudsense.rules.best_plan import best_gain
from cloudsense.rules.changes import has_size
from cloudsense.rules.sizing import fit
from cloudsense.rules.sorting import amount_in, sort_key, sort_keys
from cloudsense.state import NOBODY, CloudHead, Needs, Resource, Settings
from cloudsense.terms import Hours, Kind, Stage, Trap

STAGES = np.array([Stage.PROD] * 4 + [Stage.STAGING] * 2 + [Stage.DEV] * 2, np.int8)
ABANDONMENT = np.array([0.6, 1.2, 1.6])  # scales a service's chance of it, by Stage
# With gateways, the first two blueprints and rows are those of the prod and the dev subnet.
PROD_GATEWAY, DEV_GATEWAY, GATEWAY_COUNT = 0, 1, 2
LEAST_GAIN = 0.2  # of the bill; a generated account with less to gain is drawn again
MOST_DRAWS = 20  # settings that leave nothing to gain must not hang
ONE_CENT = 0.01
MILLIONTHS = 1e6  # of a dollar, since only whole amounts are sorted


@rule
def generate(task: Settings, head: CloudHead, resources: Rows[Resource], tables: Tables) -> None:
    best = 0.0
    for _ in range(MOST_DRAWS):
        head.bill = 0.0
        if task.is_generated:
            draw_services(task, head, resources, tables)
        else:
            draw_own_account(task, head, resources, tables)
        best = 0.0
        for index in range(len(resources)):
            gain = best_gain(task, resources[index], resources[index].truth)
            resources[index].sort_key = sort_key(max(gain, 0.0) * MILLIONTHS + 0.5, index)
            best += gain
        if best >= LEAST_GAIN * head.bill or not task.is_generated:
            break
    if task.max_steps < len(resources):  # then only the largest gains can be had
        sort_keys(resources)
        best = 0.0
        for place in range(task.max_steps):
            best += amount_in(resources[place].sort_key) / MILLIONTHS
    head.scale = best if best >= ONE_CENT else max(head.bill, ONE_CENT)


@inlined_rule
def draw_own_account(
    task: Settings, head: CloudHead, resources: Rows[Resource], tables: Tables
) -> None:
    _, _, links, _ = tables
    for index in range(len(resources)):
        routine = uniform(next_key(head))
        draw_resource(task, head, resources[index], tables, index, Stage.PROD.value, False, routine)
        name_caller(resources, index, NOBODY)
    # A cycle takes more than one pass. Passes in turn forwards and backwards keep them few.
    changed, backwards = True, False
    while changed:
        changed = False
        for position in range(len(links)):
            link = links[len(links) - 1 - position if backwards else position]
            changed |= spread_need(resources[link.dependent], resources[link.dependency])
        backwards = not backwards
    for position in range(len(links)):
        link = links[position]
        connect(head, resources[link.dependent], resources[link.dependency])


@inlined_rule
def draw_services(
    task: Settings, head: CloudHead, resources: Rows[Resource], tables: Tables
) -> None:
    _, _, _, services = tables
    first, live_host = 0, NOBODY
    if task.has_gateways:
        for first in range(GATEWAY_COUNT):
            draw_resource(task, head, resources[first], tables, first, Stage.PROD.value, False, 0.0)
        first = GATEWAY_COUNT
    while first < len(resources):
        service = services[below(next_key(head), len(services))]
        if service.member_count <= len(resources) - first:
            live_host = draw_service(task, head, resources, tables, service, first, live_host)
            first += service.member_count


@inlined_rule
def draw_service(
    task: Settings,
    head: CloudHead,
    resources: Rows[Resource],
    tables: Tables,
    service: Service,
    first: int,
    live_host: int,
) -> int:
    """Fill the rows from `first` on. Gives a live host that later services' traps can name."""
    _, _, links, _ = tables
    key = next_key(head)
    stage = int(np.int64(STAGES[int(part(key, 0) * len(STAGES))]))
    abandoned = part(key, 1) < service.abandoned_chance * ABANDONMENT[stage]
    for member in range(service.member_count):
        resource, blueprint = resources[first + member], service.first_blueprint + member
        resource.team = int(part(key, 3) * task.teams)
        draw_resource(task, head, resource, tables, blueprint, stage, abandoned, part(key, 2))
        name_caller(resources, first + member, live_host)
    for position in range(service.first_link, service.first_link + service.link_count):
        link = links[position]
        connect(head, resources[first + link.dependent], resources[first + link.dependency])
    for index in range(first, first + service.member_count):
        resource = resources[index]
        if is_host(resource):
            if task.has_gateways:
                connect(head, resource, resources[gateway_of(resource.stage)])
            if resource.active_hours != Hours.NEVER:
                live_host = index
    return live_host


@inlined_rule
def is_host(resource: Resource) -> bool:
    """Whether it runs the account's own code, which reaches out through the subnet's gateway."""
    return (resource.kind == Kind.EC2) | (resource.kind == Kind.KUBERNETES)


@inlined_rule
def gateway_of(stage: int) -> int:
    return PROD_GATEWAY if stage == Stage.PROD else DEV_GATEWAY


@rule
def draw_resource(
    task: Settings,
    head: CloudHead,
    resource: Resource,
    tables: Tables,
    blueprint_index: int,
    stage: int,
    abandoned: bool,
    routine: float,
) -> None:
    blueprints, choices, _, _ = tables
    blueprint = blueprints[blueprint_index]
    resource.blueprint = blueprint_index
    resource.asked = resource.decided = resource.owner_is_contradicted = False
    resource.found_trap = resource.incident = resource.reported_incident = 0
    resource.has_dependents = resource.has_hinted_dependent = resource.has_replica = False
    resource.cpu_mean = resource.cpu_peak = resource.memory = resource.storage_used = 0.0
    resource.reads = resource.old_share = 0.0
    draw_inventory(head, resource, blueprint, choices, stage)
    draw_habits(head, resource, blueprint, abandoned, routine)
    if has_size(resource):
        draw_metrics(head, resource, blueprint)
    elif resource.kind == Kind.S3:
        draw_bucket_metrics(head, resource, blueprint)
    draw_needs(task, head, resource, blueprint)
    if has_size(resource):
        fit(task, resource, resource.seen)
        fit(task, resource, resource.truth)
    set_cost(task, resource, blueprint)
    head.bill += resource.cost


@inlined_rule
def name_caller(resources: Rows[Resource], index: int, live_host: int) -> None:
    """With no live host to name, an undeclared dependent is outside the account."""
    resource = resources[index]
    if resource.usage_trap == Trap.UNDECLARED_DEPENDENT and live_host != NOBODY:
        resource.caller = live_host
        resource.truth.stake = resources[live_host].cost


@inlined_rule
def spread_need(dependent: Resource, dependency: Resource) -> bool:
    """A resource is needed whenever anything that depends on it is. True if that is news."""
    is_hinted = dependent.has_hinted_dependent | (dependent.usage_hint != Trap.NONE)
    is_news = (
        (dependent.seen.hours > dependency.seen.hours)
        | (dependent.truth.hours > dependency.truth.hours)
        | (is_hinted > dependency.has_hinted_dependent)
    )
    dependency.has_hinted_dependent |= is_hinted
    dependency.seen.hours = max(dependency.seen.hours, dependent.seen.hours)
    dependency.truth.hours = max(dependency.truth.hours, dependent.truth.hours)
    return is_news


@inlined_rule
def connect(head: CloudHead, dependent: Resource, dependency: Resource) -> None:
    dependency.has_dependents = True
    dependency.called_hours = max(dependency.called_hours, dependent.truth.hours)
    dependency.has_replica |= dependent.is_replica & (dependency.kind == Kind.RDS)
    spread_need(dependent, dependency)
    add_stake(head, dependent.cost, dependent.seen, dependency.seen)
    add_stake(head, dependent.cost, dependent.truth, dependency.truth)


@inlined_rule
def add_stake(head: CloudHead, cost: float, source: Needs, target: Needs) -> None:
    at_stake = (source.hours != Hours.NEVER) * (cost + source.stake)
    # A dependent counts once for each path that leads here, so the bill caps the total.
    target.stake = min(target.stake + at_stake, head.bill)
