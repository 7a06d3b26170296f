"""Printing evaluations side by side."""

from collections.abc import Mapping

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from casework.evaluation import Evaluation


def print_results(title: str, results: Mapping[str, Evaluation]) -> None:
    measures = list(next(iter(results.values())).measures)
    headings = ["score", *(name.replace("_", "\n") for name in measures), "invalid\nactions"]
    columns = [Column(heading, justify="right", no_wrap=True) for heading in headings]
    table = Table(Column("policy", overflow="fold"), *columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for name, result in results.items():
        means = [values.mean() for values in (*result.measures.values(), result.invalid_actions)]
        score = f"{result.mean:.3f} ± {result.standard_error:.3f}".removesuffix(" ± nan")
        table.add_row(Text(name), score, *(f"{mean:,.2f}" for mean in means))
    # Wide enough for every column: Rich would otherwise cut figures short in a narrow terminal.
    console = Console(width=max(Console().width, 160))
    console.print(Text(title), table, "Means for one episode, ± one standard error.")
