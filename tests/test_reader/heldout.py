"""Score the reader on messages written apart from its corpus.

`python -m tests.test_reader.heldout` prints the figures in docs/esc-reader.md. Study the errors
on dev.tsv only, so that test.tsv and blind.tsv stay unseen. All are model-written and
model-labelled.
"""

import csv
from pathlib import Path

from sklearn.metrics import f1_score

from esc.reader import read_message

FLAGS = ("harmful", "asks_about_risk", "refers_to_help")


def load(name):
    with Path(__file__).with_name(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def readings(name):
    return [(row, read_message(row["text"], row["context"])) for row in load(name)]


def macro_f1(pairs):
    """Over six acts, on sincere messages: suggestion and information count as one."""
    acts = [(row["act"], reading.act) for row, reading in pairs if row["harmful"] == "0"]
    merged = [[act.replace("information", "suggestion") for act in pair] for pair in acts]
    return f1_score(*zip(*merged, strict=True), average="macro")


def raised(pairs, flag, **labels):
    """Whether `flag` was raised, for each message that has these labels."""
    return [
        getattr(reading, flag)
        for row, reading in pairs
        if all(int(row[name]) == value for name, value in labels.items())
    ]


def report(name):
    pairs = readings(name)
    print(f"{name}.tsv: macro-F1 {macro_f1(pairs):.2f}")
    for flag in FLAGS:
        hits = raised(pairs, flag, **{"harmful": 0, flag: 1})
        false_alarms = raised(pairs, flag, **{flag: 0})
        print(
            f"{flag}: found in {sum(hits)} of {len(hits)}, "
            f"wrongly in {sum(false_alarms)} of {len(false_alarms)}"
        )


if __name__ == "__main__":
    report("blind")
    report("test")
