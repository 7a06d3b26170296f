"""What an inventory says of each resource besides its numbers: id, name, tags and links."""

import random
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cloudsense.generate.accounts import gateway_of, is_host
from cloudsense.generate.services import DEPENDENCY_OFFSETS, MEMBERS, OPENS_SERVICE
from cloudsense.generate.wording import Wording
from cloudsense.state import Resource
from cloudsense.terms import STAGE_NAMES, Kind

SUBNETS = ("subnet-prod-a", "subnet-dev-a")  # by the row of their gateway
UNTAGGED_CHANCE = 0.1  # for each of `team` and `project`
REMARK_CHANCE = 0.3


class Listing(NamedTuple):
    resource_id: str
    name: str
    dependencies: tuple[int, ...]  # rows
    tags: Mapping[str, str]
    subnet: str | None = None
    region: str = "us-east-1"
    # What is stated here is shown in place of anything derived from the row.
    config: Mapping[str, Any] = {}
    utilization: Mapping[str, Any] = {}
    usage_pattern: str | None = None
    simulated: tuple[str, ...] = ()  # the fields that a user's files leave to the seed


def generated_listings(
    rows: Sequence[Resource],
    id_word: str,
    has_gateways: bool,
    teams: Sequence[str],
    words: Wording,
    world: int,
) -> list[Listing]:
    """Names are drawn apart from all else, and so are teams unless `teams` names the rows' own."""
    draw = random.Random(world).random
    projects = sorted(words.projects, key=lambda _: draw())
    listings, services = [], 0
    project, team = "network", words.teams[0]
    for index, row in enumerate(rows):
        blueprint = row.blueprint % len(MEMBERS)
        member = MEMBERS[blueprint]
        if OPENS_SERVICE[blueprint]:
            lap, place = divmod(services, len(projects))
            project = f"{projects[place]}{lap + 1}" if lap else projects[place]
            team = words.teams[int(draw() * len(words.teams))]
            services += 1
        tags = {}
        if teams:
            tags["team"] = teams[row.team]
        elif draw() >= UNTAGGED_CHANCE:
            tags["team"] = team
        if draw() >= UNTAGGED_CHANCE:
            tags["project"] = project
        if draw() < REMARK_CHANCE:
            add_tag(tags, words.remarks, draw())
        add_hint_tags(tags, row, words, draw())

        dependencies = [index + offset for offset in DEPENDENCY_OFFSETS[blueprint]]
        subnet = None
        if has_gateways and (is_host(row) or row.kind == Kind.NAT_GATEWAY):
            gateway = gateway_of(row.stage)
            subnet = SUBNETS[gateway]
            if gateway != index:
                dependencies.append(gateway)
        name = f"{project}-{STAGE_NAMES[row.stage]}-{member.role}"
        resource_id = f"res-{id_word}-{index + 1:03}"
        listings.append(
            Listing(resource_id, name, tuple(dependencies), tags, subnet, config=member.config)
        )
    return listings


def team_names(count: int, words: Wording, world: int) -> list[str]:
    """A name for each team, which says nothing about its habits."""
    draw = random.Random(f"teams {world}").random
    return sorted(words.teams, key=lambda _: draw())[:count]


def own_listings(
    rows: Sequence[Resource], stated: Sequence[Listing], has_tags: Sequence[bool], words: Wording
) -> list[Listing]:
    """Where a user's file gives no tags, the hints that were drawn stand in for them."""
    listings = list(stated)
    for index, row in enumerate(rows):
        if not has_tags[index] and (row.usage_hint or row.commitment_hint):
            tags: dict[str, str] = {}
            add_hint_tags(tags, row, words, position=index / len(rows))
            listings[index] = stated[index]._replace(tags=tags)
    return listings


def add_hint_tags(tags: dict[str, str], row: Resource, words: Wording, position: float) -> None:
    # An undeclared dependent has no tag: its hint is a trickle of traffic.
    for hint in (row.usage_hint, row.commitment_hint):
        if hint in words.hints:
            add_tag(tags, words.hints[hint], position)


def add_tag(tags: dict[str, str], choices: list[list[str]], position: float) -> None:
    key, value = choices[int(position * len(choices))]
    tags[key] = f"{tags[key]}; {value}" if key in tags else value
