"""The report, as one self-contained HTML file or as a section of a Markdown page."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader

from casework.bench import plots, summary
from casework.bench.results import Results
from casework.render.tables import Table, markdown_table, write_section
from casework.storage.files import whole_file


class Plot(NamedTuple):
    name: str
    caption: str
    svg: str


class Report(NamedTuple):
    method: str
    parts: list[Table | Plot]


def build_report(results: Results) -> Report:
    scores = Plot("scores", "Scores, with 95% intervals", plots.score_plot(results))
    parts: list[Table | Plot] = [scores, summary.overview(results), *summary.improvement(results)]
    if results.algorithms:
        caption = f"Test-split learning curves, with 95% bands, from {plots.LOWEST_SHOWN} up"
        parts.append(Plot("curves", caption, plots.curve_plot(results)))
    parts += [*summary.task_scores(results), *summary.measures(results)]
    return Report(summary.method(results), [*parts, summary.provenance(results)])


def write_html(report: Report, path: Path) -> None:
    templates = Environment(loader=PackageLoader("casework.bench", "data"), autoescape=True)
    page = templates.get_template("report.html").render(report=report)
    with whole_file(path, replace=True) as draft:
        draft.write_text(page, encoding="utf-8")


def write_markdown(report: Report, page: Path) -> None:
    """The plots are saved beside the page."""
    blocks, pictures = [report.method], {}
    for part in report.parts:
        if isinstance(part, Table):
            blocks.append(markdown_table(part))
        else:
            picture = page.with_name(f"{page.stem}-{part.name}.svg")
            pictures[picture] = part.svg
            blocks.append(f"### {part.caption}\n\n![{part.caption}]({quote(picture.name)})")
    write_section(page, "results", blocks)
    for picture, svg in pictures.items():
        with whole_file(picture, replace=True) as draft:
            draft.write_text(svg, encoding="utf-8")
