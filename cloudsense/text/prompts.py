"""The prompts of the text view."""

from functools import lru_cache
from itertools import islice

from casework.game import TextView
from cloudsense.episode.describe import ELASTICSEARCH, quoted
from cloudsense.episode.episode import CloudEpisode, PlayedAction
from cloudsense.models import CloudAction
from cloudsense.prices import BURSTABLE_BASELINES, STORAGE_CLASS_SKUS, PriceList
from cloudsense.rules.results import verdicts
from cloudsense.tasks import AuditTask
from cloudsense.terms import Pool, StorageClass
from cloudsense.text.resource_lines import findings_line, record_lines, resource_parts
from cloudsense.text.shorthand import MOVES

OPEN_IDS_SHOWN = 3
COLDER_CLASSES = tuple(StorageClass)[1 : StorageClass.GLACIER_DEEP_ARCHIVE + 1]
POOL_TITLES = (
    "ec2 and kubernetes",
    "the same on ARM",
    "rds mysql",
    "rds postgresql",
    "elasticsearch",
)

INSTRUCTIONS = """\
You are a FinOps engineer. {goal}

Your score is the dollars a month that you save, less the cost of what you break, as a share of \
the most that could be saved. An outage costs about {damage:g} times the resource's monthly cost, \
plus whatever depends on it. Throttling, lost data, retrieval fees and wasted reservations cost \
too. {feedback}

Metrics cover the last 14 days, so they miss month-end jobs, seasonal peaks, failover duty, \
retention rules and undeclared callers. Tags and a trickle of traffic hint at these, but may be \
stale or missing. A critical resource must stay up, and so must all that a running resource \
needs. {reading}
{teams}
Each action takes one step. Reply with its JSON object:
{{"action_type": "...", "resource_id": "...", "new_config": {{...}}}}

request_more_info{question_cost} {answer}. \
Every other action is that resource's one final decision:
- terminate_resource
- rightsize_resource (ec2, rds, kubernetes, elasticsearch): new_config has any of instance_type, \
node_count, storage_gb. A cluster keeps at least 2 nodes and can at most double. Keep a fifth of a \
disk free. An rds disk cannot shrink. For a gp2 ebs volume, "volume_type": "gp3" is safe.
- purchase_reservation (the same four): 30-37% off for a year; wasted if it retires sooner.
- schedule_uptime (ec2, rds, kubernetes): "schedule" is "business_hours" (70% off) or \
"weekday_only" (29% off). An rds replica or its primary cannot be stopped.
- enable_autoscaling (ec2 and kubernetes with several nodes): 65% off, times \
(1 - mean CPU / peak CPU).
  These three also take a new size in new_config. Nothing saves on compute that is already reserved.
- add_lifecycle_policy (s3): objects over 30 days old move to INFREQUENT_ACCESS.
- change_storage_class (s3): "storage_class" is {classes}. Objects that are not yet old pay \
for 2 (GLACIER_INSTANT) or 5 (GLACIER_DEEP_ARCHIVE) more months at the new price. A bucket in use \
may have a busy season that the sample misses, with fees of several times its cost.
- skip_resource: leave it alone. So does never deciding, which takes no step.

Good buys, as name vCPU/GB $ a month. {bursting}
{sizes}"""

SUMMARIES = """\
"fit" is the cheapest size for the known demand, with headroom until you have asked. It comes from \
metrics alone, so it is too small for a failover standby, which must keep its capacity."""

RAW_RECORDS = """\
Without a hidden load, a year's demand is at most 1.2 times the sample's.

Read a resource's records against today's date and each other:
- It is needed in all hours in which it did real work in the last 35 days. Probes, its own \
housekeeping and calls from a system that has been shut down are not work. Business hours are \
Monday to Friday, 08 to 18.
- It is always needed while it is the failover target, which must keep at least its vCPUs and \
RAM, or holds records that must still be kept.
- A size needs no headroom, but must cover the highest monthly CPU and RAM, apart from loads that \
the log shows will not come back. Percentages are of all its nodes together. A bucket pays fees on \
its average month, with the same exception. A call to it need not be a download.
- An existing reservation counts only if it is for the present instance type and its term has not \
ended. One for another type is in use elsewhere, so moving to that type is not free."""

TEAMS = """
Each team (see the team tag) has habits that nearly all of its resources follow, so what you learn \
about one resource says much about the team's others:
- What it runs is steady, or has nightly jobs, or month-end jobs, or a busy season.
- What looks idle is junk, or kept for failover and retention, or still has undeclared callers.
- Its compute is free to change, or already reserved, or about to be retired.
- Its tags are kept up, or mean nothing.
- Its owners know their systems, or are out of touch. An owner who is out of touch misses failover \
duty, retention and retirement, which no record shows, and is often contradicted by the change log.
"""


def instructions(episode: CloudEpisode) -> str:
    task = episode.task
    pools = sorted({row.pool for row in episode.rows if row.kind <= ELASTICSEARCH} - {Pool.FIXED})
    sizes = "\n".join(size_line(task.price_list, pool) for pool in pools)
    return INSTRUCTIONS.format(
        goal=task.description,
        damage=task.damage_multiple,
        feedback=feedback_terms(task),
        reading=RAW_RECORDS if task.is_raw else SUMMARIES,
        answer="gives a resource's records"
        if task.is_raw
        else "reveals a resource's demand, owner's note and undeclared callers",
        teams=TEAMS if task.teams else "",
        question_cost=f" takes {task.question_steps} steps, and" * (task.question_steps > 1),
        classes=class_offers(task.price_list),
        bursting=bursting_terms(task.price_list),
        sizes=sizes,
    )


def feedback_terms(task: AuditTask) -> str:
    if not task.report_chance:
        return "You learn what broke only at the end."
    return (
        f"About {task.report_chance:.0%} of incidents are reported {task.report_delay} actions "
        "after the change, and the rest only at the end."
    )


def class_offers(prices: PriceList) -> str:
    def offer(storage_class: StorageClass) -> str:
        sku = STORAGE_CLASS_SKUS[storage_class]
        cut = 1 - prices.unit("s3", sku) / prices.unit("s3", "standard")
        price = f"{cut:.0%} off" if cut >= 0 else f"{-cut:.0%} dearer"
        if storage_class == StorageClass.GLACIER_DEEP_ARCHIVE:
            return f"{storage_class.name} ({price}; any read is an outage)"
        return f"{storage_class.name} ({price}, ${prices.unit('s3_retrieval', sku):g} a GB read)"

    return "{}, {} or {}".format(*map(offer, COLDER_CLASSES))


def bursting_terms(prices: PriceList) -> str:
    t3, t4g, rds = (prices.monthly("cpu_credits", sku) for sku in ("t3", "t4g", "rds"))
    baselines = ", ".join(f"{scale} {share:.0%}" for scale, share in BURSTABLE_BASELINES.items())
    return (
        f"A t size's price covers a mean CPU of: {baselines}. Each vCPU above that costs "
        f"${t3:.0f} a month (t4g ${t4g:.0f}, rds ${rds:.0f}). Elasticsearch is throttled instead, "
        "and in prod is unstable on t3.small."
    )


@lru_cache(maxsize=64)
def size_line(prices: PriceList, pool: int) -> str:
    sizes = [prices.sizes[index] for index in prices.good_buys[Pool(pool)]]
    offers = (
        f"{quoted(size.name)} {size.vcpus}/{size.memory_gb:g} ${size.monthly_price:.0f}"
        for size in sizes
    )
    return f"{POOL_TITLES[pool]}: {', '.join(offers)}"


def situation(episode: CloudEpisode) -> str:
    prices, listings = episode.task.price_list, episode.listings
    today = f"Today is {episode.dates.day()}. " if episode.dates else ""
    lines = [f"{today}The account costs ${episode.original_cost:,.0f} a month:"]
    for index, (row, listing) in enumerate(zip(episode.rows, listings, strict=True)):
        parts = resource_parts(prices, row, listing, listings, episode.dates)
        parts += record_lines(episode.records.get(index, {}))
        if index in episode.findings:
            parts.append(findings_line(prices, row, episode.findings[index]))
        if index in episode.decisions:
            parts.append(f"DECIDED: {episode.decisions[index].action_type}")
        lines.append(" | ".join(parts))
    lines += [f"Incident: {report}" for report in episode.reports]
    if episode.error:
        lines.append(f"Invalid action: {episode.error}")
    return "\n".join([*lines, status(episode)])


def update(episode: CloudEpisode) -> str:
    error = episode.error
    lines = [f"Invalid action: {error}" if error else news(episode, episode.moves[-1])]
    if episode.new_report:
        lines.append(f"Incident: {episode.new_report}")
    return "\n".join([*lines, status(episode)])


def news(episode: CloudEpisode, move: PlayedAction) -> str:
    if move.plan is None:
        resource_id = quoted(episode.listings[move.row].resource_id)
        resource_id += " (simulated answer)" * bool(episode.task.account)
        if episode.task.is_raw:
            return "\n".join([f"{resource_id}:", *record_lines(episode.records[move.row])])
        row, found = episode.rows[move.row], episode.findings[move.row]
        return f"{resource_id}: {findings_line(episode.task.price_list, row, found)}"
    direction = "fall" if move.saving >= 0 else "rise"
    bill = "At list prices, the bill" if episode.task.is_raw else "The bill"
    return f"Done. {bill} should {direction} by ${abs(move.saving):.0f}."


def status(episode: CloudEpisode) -> str:
    if episode.done:
        measures, waste = episode.measures(), verdicts(episode.lane, by_truth=True)["waste"].sum()
        return (
            f"The audit is over. Saved ${measures['dollars_saved']:,.0f} a month, after "
            f"${waste:,.0f} of storage fees and wasted reservations. "
            f"Incidents: {measures['incidents']:.0f}, costing ${measures['damage_dollars']:,.0f}. "
            f"Score: {episode.score:.2f}."
        )
    costliest = [
        quoted(episode.listings[index].resource_id)
        for index in islice(episode.undecided, OPEN_IDS_SHOWN)
    ]
    return (
        f"Steps left: {episode.steps_left}. Undecided: {len(episode.undecided)}, "
        f"costliest {' '.join(costliest)}."
    )


TEXT = TextView(instructions, situation, update, CloudAction, moves=MOVES)
