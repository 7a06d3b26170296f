"""Every fraudster of a league against every investigator, as a table and as a picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from casework.evaluation import evaluate
from casework.render.tables import Table
from casework.storage.files import whole_file
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLES
from fraudarena.arena.seats.games import SEATS

MATCHES = 1000
COLOURS = {FRAUDSTER: "Oranges", INVESTIGATOR: "Blues"}


class CrossPlay(NamedTuple):
    task_id: str
    fraudsters: list[str]
    investigators: list[str]
    scores: NDArray[np.float64]  # by role, fraudster and investigator


def cross_play(
    league: Mapping[str, Mapping[str, Any]], task_id: str, config: Mapping[str, Any] | None = None
) -> CrossPlay:
    """Mean scores over the same test matches, with the league's newest auditor."""
    *_, auditor = league["auditor"].values()
    fraudsters, investigators = league["fraudster"], league["investigator"]
    scores = [
        [
            mean_scores(fraudster, other, auditor, task_id, config)
            for other in investigators.values()
        ]
        for fraudster in fraudsters.values()
    ]
    by_role = np.array(scores).transpose(2, 0, 1)
    return CrossPlay(task_id, list(fraudsters), list(investigators), by_role)


def mean_scores(
    fraudster: Any,
    investigator: Any,
    auditor: Any,
    task_id: str,
    config: Mapping[str, Any] | None = None,
) -> list[float]:
    """Each role's mean score. A player is a baseline's name or a model's file."""
    if isinstance(auditor, Path):
        from casework.training.saved import load_model

        auditor = load_model(auditor, SEATS[AUDITOR].env_id(), ROLES[AUDITOR])
    opponents = {"fraudster": fraudster, "investigator": investigator}
    result = evaluate(
        SEATS[AUDITOR].env_id(),
        auditor,
        MATCHES,
        role=ROLES[AUDITOR],
        task_id=task_id,
        config=config,
        opponents=opponents,
    )
    return [float(result.measures[f"{role}_score"].mean()) for role in ROLES]


def score_table(table: CrossPlay) -> Table:
    rows = [
        [name, *(" / ".join(f"{score:.2f}" for score in scores) for scores in row)]
        for name, row in zip(table.fraudsters, table.scores.transpose(1, 2, 0), strict=True)
    ]
    title = f"\nScores of {' / '.join(ROLES)}, {table.task_id}, {MATCHES:,} test matches"
    return Table(title, ["", *table.investigators], rows)


def plot_table(table: CrossPlay, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, (role, colours) in zip(figure.subplots(1, 2), COLOURS.items(), strict=True):
        scores = table.scores[role]
        image = axes.imshow(scores, cmap=colours, aspect="auto")
        axes.set_title(f"The {ROLES[role]}'s score, {table.task_id}")
        axes.set_xticks(range(scores.shape[1]), table.investigators, rotation=20, ha="right")
        axes.set_yticks(range(scores.shape[0]), table.fraudsters)
        for (row, column), score in np.ndenumerate(scores):
            ink = "white" if image.norm(score) > 0.6 else "black"
            axes.text(column, row, f"{score:.2f}", ha="center", va="center", color=ink)
    with whole_file(path, replace=True) as draft:
        figure.savefig(draft, dpi=110)
