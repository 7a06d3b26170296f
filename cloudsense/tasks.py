"""The tasks, and the settings that users can override."""

import math
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self

from pydantic import Field, InstanceOf, model_validator

from casework.engine.lanes import Lane
from casework.engine.records import Records, new_record
from casework.engine.rules import Layout
from casework.task import Task
from cloudsense.account.account import Account
from cloudsense.account.load import load_account
from cloudsense.account.price_file import load_prices
from cloudsense.generate.accounts import GATEWAY_COUNT
from cloudsense.generate.listings import Listing, generated_listings, own_listings, team_names
from cloudsense.generate.services import service_tables
from cloudsense.generate.wording import wording_for
from cloudsense.prices import STORAGE_CLASS_SKUS, PriceList, shipped_prices
from cloudsense.state import (
    LONGEST_REPORT_DELAY,
    MB_PER_GB,
    MILLICORES_PER_VCPU,
    MOST_RESOURCES,
    MOST_TEAMS,
    Resource,
    Settings,
)
from cloudsense.terms import Pool, StorageClass

ACCOUNT_GOAL = "Cut this AWS account's bill without breaking anything that it still needs."
FEWEST_SPARE_STEPS, RESOURCES_PER_SPARE_STEP = 3, 8


class AuditTask(Task):
    """An account to go through, and how treacherous it is."""

    id_word: str = Field(pattern=r"^[a-z]+$", description="The middle of each resource id.")
    resources: int = Field(ge=1, le=MOST_RESOURCES)
    spare_steps: int = Field(ge=0, le=MOST_RESOURCES, description="Added to the step limit.")
    steps_per_resource: float = Field(default=1.0, gt=0, le=1)
    question_steps: int = Field(default=1, ge=1, le=100, description="What one question takes.")
    teams: int = Field(default=0, ge=0, le=MOST_TEAMS, description="With hidden habits.")
    habit_strength: float = Field(default=0.92, ge=0, le=1)
    report_chance: float = Field(
        default=0.0, ge=0, le=1, description="That an incident is reported before the end."
    )
    report_delay: int = Field(default=3, ge=1, le=LONGEST_REPORT_DELAY, description="In moves.")
    has_long_tail: bool = Field(default=False, description="Whether costs vary widely.")
    volume_type: Literal["gp2", "gp3"] = "gp3"
    evidence: Literal["summary", "raw"] = Field(
        default="summary", description="Whether text gives conclusions, or records to be read."
    )
    has_gateways: bool = Field(
        default=False, description="Whether hosts sit in subnets behind a NAT."
    )
    typical_cost: float = Field(ge=50, le=1000, description="Of a resource, in dollars a month.")
    storage_scale: float = Field(ge=0.1, le=100, description="At 1, a bucket holds about 3 TB.")
    usage_trap_rate: float = Field(default=0.3, ge=0, le=1)
    commitment_trap_rate: float = Field(default=0.2, ge=0, le=1)
    hint_accuracy: float = Field(default=0.7, ge=0.5, le=1)
    damage_multiple: float = Field(
        default=3.0, ge=1.5, le=1000, description="Of a resource's cost."
    )
    account: InstanceOf[Account] | None = Field(
        default=None, description="Played in place of drawn ones."
    )
    prices: InstanceOf[PriceList] | None = None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.account and self.resources != len(self.account):
            raise ValueError("an account has its own number of resources")
        if self.account and self.prices not in (None, self.account.given_prices):
            raise ValueError("a loaded account has its prices, so give them to load_account")
        if not self.account and self.has_gateways and self.resources <= GATEWAY_COUNT:
            raise ValueError(f"the gateways alone are {GATEWAY_COUNT} resources")
        if self.teams and self.account:
            raise ValueError("only generated accounts have teams with habits; choose another task")
        if self.teams and self.has_gateways:
            raise ValueError("teams share no gateways, so set teams or has_gateways but not both")
        return self

    def overridden(self, overrides: Mapping[str, Any]) -> Self:
        """`account` and `prices` may be paths. An account sets the size and the step limit."""
        settings = dict(overrides)
        if isinstance(settings.get("prices"), str | PathLike):
            settings["prices"] = load_prices(settings["prices"])
        if isinstance(settings.get("account"), str | PathLike | list | tuple):
            settings["account"] = load_account(settings["account"], settings.get("prices"))
        if isinstance(settings.get("account"), Account):
            count = len(settings["account"])
            spare_steps = max(count // RESOURCES_PER_SPARE_STEP, FEWEST_SPARE_STEPS)
            implied = {"resources": count, "spare_steps": spare_steps, "description": ACCOUNT_GOAL}
            settings = {**implied, "teams": 0, **settings}  # habits are drawn, so it has none
        return super().overridden(settings)

    @property
    def price_list(self) -> PriceList:
        return self.account.prices if self.account else self.prices or shipped_prices()

    @property
    def max_steps(self) -> int:
        return math.ceil(self.resources * self.steps_per_resource) + self.spare_steps

    @property
    def is_raw(self) -> bool:
        return self.evidence == "raw"

    def team_names(self, lane: Lane) -> list[str]:
        """The names of the teams that a lane holds, by the rows' `team`."""
        words = wording_for(bool(lane.fields["test_split"]))
        return team_names(self.teams, words, int(lane.fields["world"])) if self.teams else []

    def listings(self, lane: Lane, rows: Sequence[Resource]) -> list[Listing]:
        """The ids, names, tags and links of the account that a lane holds."""
        words, world = wording_for(bool(lane.fields["test_split"])), int(lane.fields["world"])
        if self.account:
            has_tags = [entry.tags is not None for entry in self.account.resources]
            return own_listings(rows, self.account.listings, has_tags, words)
        teams = self.team_names(lane)
        return generated_listings(rows, self.id_word, self.has_gateways, teams, words, world)

    def lay_out(self) -> Layout:
        if self.account:
            return Layout(self._settings(), self.resources, self.account.tables)
        tables = service_tables(
            self.price_list,
            self.typical_cost,
            self.storage_scale,
            self.has_long_tail,
            self.volume_type == "gp2",
        )
        return Layout(self._settings(), self.resources, tables)

    def _settings(self) -> Records:
        prices = self.price_list
        skus = [STORAGE_CLASS_SKUS[storage_class] for storage_class in StorageClass]
        settings = new_record(
            Settings,
            max_steps=self.max_steps,
            question_steps=self.question_steps,
            teams=self.teams,
            team_odds=(
                self.habit_strength,
                self.usage_trap_rate,
                self.commitment_trap_rate,
                self.hint_accuracy,
            ),
            report_chance=self.report_chance,
            report_delay=self.report_delay,
            is_generated=self.account is None,
            has_gateways=self.has_gateways,
            damage_multiple=self.damage_multiple,
            gp3_price=prices.unit("ebs", "gp3"),
            iops_price=prices.unit("ebs_iops", "gp3"),
            usage_odds=_odds(self.usage_trap_rate, self.hint_accuracy),
            commitment_odds=_odds(self.commitment_trap_rate, self.hint_accuracy),
            class_price=[prices.unit("s3", sku) for sku in skus],
            retrieval_price=[0, *(prices.unit("s3_retrieval", sku) for sku in skus[1:])],
            first_good_buy=[prices.good_buys[pool].start for pool in Pool],
            last_good_buy=[prices.good_buys[pool].stop - 1 for pool in Pool],
        )
        settings["sizes"][0, : len(prices.sizes)] = [
            (
                size.monthly_price,
                size.surcharge / MILLICORES_PER_VCPU,
                size.vcpus * MILLICORES_PER_VCPU,
                round(size.sustained_vcpus * MILLICORES_PER_VCPU),
                round(size.baseline_vcpus * MILLICORES_PER_VCPU),
                round(size.memory_gb * MB_PER_GB),
                size.is_for_testing,
            )
            for size in prices.sizes
        ]
        return settings


def _odds(trap_rate: float, accuracy: float) -> tuple[float, float, float]:
    """By Bayes' rule: the chance of a hint, and of a trap with one and without."""
    caught, missed = trap_rate * accuracy, trap_rate * (1 - accuracy)
    hint = caught + (1 - trap_rate) * (1 - accuracy)
    return hint, caught / hint if hint else 0.0, missed / (1 - hint) if hint < 1 else 0.0


TASKS = (
    AuditTask(
        id="startup-cleanup",
        difficulty="easy",
        description="Cut a startup's AWS bill without breaking anything that it still needs.",
        id_word="easy",
        resources=7,
        spare_steps=3,
        typical_cost=120,
        storage_scale=0.3,
    ),
    AuditTask(
        id="mid-size-audit",
        difficulty="medium",
        description="Audit a mid-size company's AWS account and cut its bill without an incident.",
        id_word="med",
        resources=15,
        spare_steps=5,
        typical_cost=260,
        storage_scale=1.2,
    ),
    AuditTask(
        id="enterprise-finops",
        difficulty="hard",
        description="Cut an enterprise's AWS bill, with time to question only some of its owners.",
        id_word="hard",
        resources=40,
        spare_steps=5,
        has_gateways=True,
        typical_cost=420,
        storage_scale=4.2,
    ),
    AuditTask(
        id="merger-audit",
        difficulty="expert",
        description="Cut the AWS bill of an acquired company, whose teams you have never met.",
        id_word="exp",
        resources=80,
        steps_per_resource=0.5,
        spare_steps=0,
        question_steps=3,
        teams=4,
        report_chance=0.75,
        has_long_tail=True,
        volume_type="gp2",
        evidence="raw",
        typical_cost=240,
        storage_scale=1.8,
        usage_trap_rate=0.02,
        commitment_trap_rate=0.02,
        hint_accuracy=0.85,
    ),
)
