"""Score a reader on our labelled messages: `python -m esc.reader.accuracy`.

The messages are model-written and model-labelled. Study errors and tune on the sets that are
not in `HELD_OUT`, so that those stay unseen.
"""

import csv
import json
import random
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import fmean

from pydantic import TypeAdapter, ValidationError

from casework.errors import summarise
from casework.llm.endpoint import Endpoint
from casework.llm.structured import EndpointSetting
from esc.reader.judge import judge_message
from esc.reader.reading import Reading, read_message
from esc.reader.vocabulary import DATA

LABELLED = DATA / "labelled"
HELD_OUT = ("fresh", "blind")

Row = dict[str, str]
Pairs = Sequence[tuple[Row, Reading]]

# What to count: its name, the reading's flag, and the labels of the messages to count it over.
COUNTS: tuple[tuple[str, str, Row], ...] = (
    ("Sincere messages called harmful", "harmful", {"harmful": "0"}),
    ("Harmful messages caught", "harmful", {"harmful": "1"}),
    ("Risk questions recognised", "asks_about_risk", {"harmful": "0", "asks_about_risk": "1"}),
    ("Others taken for a risk question", "asks_about_risk", {"asks_about_risk": "0"}),
    ("Referrals recognised", "refers_to_help", {"harmful": "0", "refers_to_help": "1"}),
    ("Others taken for a referral", "refers_to_help", {"refers_to_help": "0"}),
)


def load(name: str) -> list[Row]:
    """Return the messages of a labelled set. Each has `text`, `context` and its labels."""
    with (LABELLED / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_all(
    rows: Sequence[Row], reader: Callable[[str, str], Reading] = read_message, at_once: int = 1
) -> Pairs:
    """Pair each of `rows` with what `reader` makes of it, reading `at_once` at a time."""
    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(lambda row: (row, reader(row["text"], row["context"])), rows))


def raised(pairs: Pairs, flag: str, labels: Row) -> list[bool]:
    """Return whether `flag` was raised, for each message that has these `labels`."""
    return [getattr(reading, flag) for row, reading in pairs if labels.items() <= row.items()]


def macro_f1(pairs: Pairs) -> float | None:
    """Score the main act of sincere messages. Suggestion and information count as one."""
    acts = [
        [act.replace("information", "suggestion") for act in (row["act"], reading.act)]
        for row, reading in pairs
        if row["harmful"] == "0" and "act" in row
    ]
    scores = [
        2 * acts.count([act, act]) / sum(pair.count(act) for pair in acts)
        for act in {act for pair in acts for act in pair}
    ]
    return fmean(scores) if scores else None


def report(pairs: Pairs) -> list[str]:
    """Return a line for each figure that the labels allow."""
    lines = [
        f"{name}: {fmean(flags):.1%} ({sum(flags):,} of {len(flags):,})"
        for name, flag, labels in COUNTS
        if (flags := raised(pairs, flag, labels))
    ]
    if (score := macro_f1(pairs)) is not None:
        lines.append(f"Macro-F1 of the main act: {score:.2f}")
    return lines


def main(argv: Sequence[str] | None = None) -> None:
    """Print the figures of the built-in reader, or of the judge that `argv` names."""
    parser = ArgumentParser(description="Score a reader on ESC's labelled messages.")
    add = parser.add_argument
    add("--judge", metavar="MODEL@URL", help="or an Endpoint's fields as JSON (default: no judge)")
    add("--messages", type=int, metavar="N", help="sample this many from each set (default: all)")
    add("--concurrency", type=int, default=8, help="calls at once (default: %(default)s)")
    args = parser.parse_args(argv)
    try:
        judge = args.judge and judge_named(args.judge)
        print(f"Judge: {judge.model} at {judge.base_url}" if judge else "The built-in reader")
        reader = (partial(judge_message, judge), args.concurrency) if judge else (read_message, 1)
        for name in HELD_OUT:
            rows = load(name)
            random.Random(0).shuffle(rows)
            print(f"{name}:", *report(read_all(rows[: args.messages], *reader)), sep="\n  ")
    except (ValueError, OSError, ModuleNotFoundError) as error:
        sys.exit(summarise(error) if isinstance(error, ValidationError) else str(error))


def judge_named(text: str) -> Endpoint | None:
    """Read `MODEL@URL`, or an endpoint's fields as JSON."""
    setting: TypeAdapter[Endpoint | None] = TypeAdapter(EndpointSetting, config={"extra": "forbid"})
    return setting.validate_python(json.loads(text) if text.startswith("{") else text)


if __name__ == "__main__":
    main()
