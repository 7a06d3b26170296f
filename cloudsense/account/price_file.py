"""A user's prices, laid over those that come with the package."""

from os import PathLike
from pathlib import Path
from typing import Any

from casework.errors import echo
from cloudsense.account.csv_files import Columns, Sheet, read_text
from cloudsense.account.errors import AccountError, causes
from cloudsense.prices import SIZED_SERVICES, Price, PriceList, shipped_prices, size_name

COLUMNS = Columns(
    required=("service", "sku", "usd"),
    words=("service", "sku"),
    amounts=("usd", "vcpu", "memory_gib"),
)
ENGINES = {"": ("mysql", "postgresql"), "mysql": ("mysql",), "postgresql": ("postgresql",)}
MOST_ROWS = 1500  # each may add two sizes, and `Settings.sizes` must hold them all


def load_prices(path: str | PathLike[str]) -> PriceList:
    """The shipped prices with a CSV file's rows added. A row for a known SKU overrides it."""
    path = Path(path)
    sheet = Sheet(path, read_text(path), COLUMNS, MOST_ROWS)
    rows, problems = list(shipped_prices().rows.values()), []
    for line in sheet.lines:
        values, wrong = sheet.values(line)
        try:
            rows += [] if wrong else prices_in(values)
        except ValueError as error:
            wrong = causes(error)
        problems += [f"{line.place}: {cause}" for cause in wrong]
    if problems or not sheet.lines:
        raise AccountError(path, problems or ["it lists no prices"])
    return PriceList(rows)


def prices_in(values: dict[str, Any]) -> list[Price]:
    spelled = {key: size_name(values[key]) for key in COLUMNS.words if key in values}
    price = Price.model_validate(values | spelled)
    skus = [price.sku]
    if price.service == "rds":
        name, _, engine = price.sku.partition(":")
        engines = ENGINES.get("postgresql" if engine == "postgres" else engine)
        if engines is None:
            raise ValueError(f"{echo(engine)} is an unknown engine. Choose mysql or postgresql")
        skus = [f"{name}:{engine}" for engine in engines]
    return [completed(price.model_copy(update={"sku": sku})) for sku in skus]


def completed(price: Price) -> Price:
    """An override may leave out the capacity, which the shipped row then gives."""
    shipped = shipped_prices().rows
    known = shipped.get((price.service, price.sku))
    if known:
        return known.model_copy(update=price.model_dump(exclude_none=True))
    if price.service in SIZED_SERVICES:
        if price.vcpu is None or price.memory_gib is None:
            raise ValueError(f"{echo(price.sku)} is a new size, so it needs vcpu and memory_gib")
    elif price.service != "ebs":  # a new volume type is usable; any other new SKU is a slip
        skus = ", ".join(sku for service, sku in shipped if service == price.service)
        raise ValueError(f"{echo(price.sku)} is an unknown sku. Choose from: {skus}")
    return price
