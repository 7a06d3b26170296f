"""Printing evaluations side by side."""

from collections.abc import Mapping

from casework.evaluation import Evaluation
from casework.render.tables import Table, print_table


def print_results(title: str, results: Mapping[str, Evaluation]) -> None:
    measures = list(next(iter(results.values())).measures)
    headings = ["policy", "score", *(name.replace("_", "\n") for name in measures)]
    rows = []
    for name, result in results.items():
        means = [values.mean() for values in (*result.measures.values(), result.invalid_actions)]
        score = f"{result.mean:.3f} ± {result.standard_error:.3f}".removesuffix(" ± nan")
        rows.append([name, score, *(f"{mean:,.2f}" for mean in means)])
    print_table(Table(title, [*headings, "invalid\nactions"], rows))
    print("Means for one episode, ± one standard error.")
