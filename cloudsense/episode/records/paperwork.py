"""What people have written: the owner's message, the roadmap and the reservations."""

from cloudsense.episode.records.writer import Writer
from cloudsense.prices import PriceList, family_of
from cloudsense.state import Resource
from cloudsense.terms import Hours, Kind, Pool, Trap

STORES = (Kind.S3, Kind.EBS)
SOON, LATE = (1, 4), (15, 30)  # months ahead


def owner_message(writer: Writer, row: Resource, may_be_wrong: bool) -> dict[str, str]:
    """The message, and the roadmap that dates it. Each topic comes up whether it applies or not."""
    draw, is_idle, trap = writer.draw, row.active_hours == Hours.NEVER, row.found_trap
    sentences, records = [], {}
    could_stand_by = row.kind <= Kind.ELASTICSEARCH or (is_idle and row.kind not in STORES)
    if trap == Trap.FAILOVER or (could_stand_by and writer.chance(0.7)):
        sentences.append(writer.handover("failover", trap == Trap.FAILOVER))
    if trap == Trap.RETENTION or (is_idle and row.kind in STORES and writer.chance(0.8)):
        years = draw.choice((3, 5, 7, 10))
        age = draw.randint(1, years - 2) if trap == Trap.RETENTION else years + draw.randint(2, 3)
        sentences.append(writer.say("retention", year=writer.today.year - age, years=years))
    if row.seen.retires_in or (row.kind <= Kind.ELASTICSEARCH and not is_idle):
        own, other = draw.sample(writer.style.milestones, 2)
        sentences.append(writer.say("plans", own=own, other=other, system=writer.systems.pop()))
        ahead = {
            own: row.seen.retires_in or draw.randint(*LATE),
            other: draw.randint(*(LATE if row.seen.retires_in else SOON)),
        }
        records["calendar"] = "; ".join(
            writer.say("milestone", name=name, month=writer.month(ahead[name]))
            for name in sorted(ahead, key=ahead.__getitem__)
        )
    if may_be_wrong:
        edited = draw.randint(-9, -1)
        writer.log.append((edited, writer.say("configured")))
        recalled = edited - draw.randint(3, 9) * row.owner_is_contradicted
        sentences.append(writer.say("recollection", month=writer.month(recalled)))
    return records | {"owner": " ".join(writer.shuffled(sentences))}


def reservations(writer: Writer, prices: PriceList, row: Resource) -> str:
    """One for its size and one for another family, each in force or expired."""
    own = prices.sizes[row.size].name
    pool = Pool.X86 if row.pool == Pool.FIXED else Pool(row.pool)
    others = [name for name in prices.names(pool) if family_of(name) != family_of(own)]

    def line(size: str, in_force: bool) -> str:
        years = writer.draw.choice((1, 3))
        months_left = (
            writer.draw.randint(9, 12 * years - 1) if in_force else -writer.draw.randint(2, 14)
        )
        start = writer.month(months_left - 12 * years)
        return writer.say("reservation", count=row.nodes, size=size, month=start, years=years)

    reserved = row.seen.reserved
    lines = [
        line(own, reserved),
        line(writer.draw.choice(others), not reserved and writer.chance(0.7)),
    ]
    return "; ".join(writer.shuffled(lines))
