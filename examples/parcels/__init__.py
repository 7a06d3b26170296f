"""A small fourth environment, which docs/new-environment.md walks through."""

from casework.engine.lanes import Lane
from casework.engine.records import Floats
from casework.game import Game, TextView
from casework.panel import Panel, Row
from casework.policy import Baseline, Context, Info, NumericPolicy, TypedPolicy
from casework.registry import register
from parcels.episode import DeskEpisode, Order, Shift, Sight
from parcels.rules import NEXT, RULES, SCAN, SEIZE

WORTH_A_SCAN = 0.25
INSTRUCTIONS = 'Seize contraband. Reply {"do": "next" | "investigate_scan" | "seize"}.'


def reference(observation: Floats, info: Info) -> int:
    suspicion, found_contraband = observation[:2]
    if info["action_mask"][SCAN] and suspicion > WORTH_A_SCAN:
        return SCAN
    return SEIZE if found_contraband else NEXT


def typed_reference(sight: Sight) -> Order:
    if sight.contraband is None and sight.scans_left and sight.suspicion > WORTH_A_SCAN:
        return Order(do="investigate_scan")
    return Order(do="seize" if sight.contraband else "next")


def oracle(context: Context) -> NumericPolicy:
    lane = context.hidden
    return lambda observation, info: SEIZE if lane.cases[lane.head.focus].contraband else NEXT


def typed_oracle(context: Context) -> TypedPolicy:
    lane = context.hidden
    return lambda sight: Order(do="seize" if lane.cases[lane.head.focus].contraband else "next")


def typed_random(context: Context) -> TypedPolicy:
    return lambda sight: Order.model_validate({"do": context.rng.choice(RULES.action_names)})


def describe(episode: DeskEpisode) -> str:
    return f"{episode.error or ''} {episode.observation}".strip()


def panel(task: Shift, lane: Lane) -> Panel:
    return Panel("Customs", (f"Parcel {lane.head.focus + 1} of {task.parcels}",))


def debrief(task: Shift, lane: Lane) -> Panel:
    rows = tuple(Row(("contraband" if parcel.contraband else "clean",)) for parcel in lane.cases)
    return Panel("What the parcels held", columns=("contents",), rows=rows)


GAME = Game(
    name=__name__,
    summary="Seize contraband with too few scans",
    numeric_id="Parcels-v0",
    text_id="ParcelsText-v0",
    tasks=(Shift(id="day", difficulty="easy", description="A day shift.", parcels=20, scans=12),),
    rules=RULES,
    idle_action="next",
    episode=DeskEpisode,
    text=TextView(lambda episode: INSTRUCTIONS, describe, describe, Order),
    typed_action=lambda task, lane, action: Order.model_validate(
        {"do": RULES.action_names[action]}
    ),
    baselines={
        "idle": Baseline("cheat", "Does nothing.", typed=lambda _: lambda sight: Order(do="next")),
        "random": Baseline("cheat", "Plays a random action.", typed=typed_random),
        "reference": Baseline(
            "reference", "Scans the suspicious.", lambda _: reference, lambda _: typed_reference
        ),
        "oracle": Baseline("oracle", "Sees inside.", oracle, typed_oracle),
    },
    panel=panel,
    debrief=debrief,
)
register(GAME)
