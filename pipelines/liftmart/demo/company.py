"""Writing the whole company: which feed goes to which file."""

import json
from collections.abc import Callable, Iterator
from importlib.resources import files as package_files
from pathlib import Path
from string import Template

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from liftmart.demo import market, ownership
from liftmart.demo.feeds import Feeds
from liftmart.demo.files import Files
from liftmart.demo.lives import live
from liftmart.demo.market import Market
from liftmart.demo.timeline import AS_OF, Timeline
from liftmart_warehouse.layout import Layout

BLOCK = 20_000
"""Customers simulated at a time."""
CAMPAIGN_SHARE, CAMPAIGN_LIMIT = 0.4, 60_000
"""A campaign takes this share of the subscribers, but never more than fit easily in a worksheet."""
ROWS_PER_BROKEN_LINE = 400


def simulate(
    folder: Path | str,
    customers: int = 5_000,
    months: int = 24,
    seed: int = 0,
    progress: Callable[[int], None] = lambda _: None,
) -> bool:
    """Write a project with the feeds of the last `months`, for `customers` past and present.

    Returns False, and writes nothing, when the folder already holds this very demo. `progress` is told how
    many more customers are done.
    """
    layout = Layout.at(folder)
    recipe = {"customers": customers, "months": months, "seed": seed}
    if ownership.holds(layout, recipe):
        return False
    with ownership.replacing(layout, recipe), Files(layout.root / ownership.DATA) as files:
        timeline, rng = Timeline(months), np.random.default_rng(seed)
        country = Market.draw(customers, rng)
        files.text("external/regions.geojson", json.dumps(country.geojson()))
        files.csv("external/survey.csv", market.survey(rng))
        files.csv("products.csv", market.products())
        reach = min(CAMPAIGN_SHARE, CAMPAIGN_LIMIT / customers)
        for first in range(1, customers + 1, BLOCK):
            numbers = range(first, min(first + BLOCK, customers + 1))
            feeds = Feeds(live(numbers, timeline, country, reach, rng), rng)
            _write_back_office(files, feeds, timeline)
            _write_front_office(files, feeds, timeline, country)
            progress(len(numbers))
        # A slip of the keyboard: 2062 for 2026.
        files.text(
            f"orders/{timeline.label(timeline.recorded[-1])}.csv", ";14/11/2062 10:05;Charger;1;19.90\n"
        )
        layout.config.write_text(_configuration(recipe), encoding="utf-8")
    return True


def _write_back_office(files: Files, feeds: Feeds, timeline: Timeline) -> None:
    files.contracts("billing.sqlite", feeds.contracts())
    invoices = feeds.invoices()
    invoices = invoices.filter(
        invoices["Invoice Date"].to_numpy() >= timeline.first_days[timeline.recorded[0]]
    )
    for month, rows in _by_month(invoices, "Posted", timeline):
        files.csv(f"invoices/{month}.csv", rows)
        if len(rows) >= ROWS_PER_BROKEN_LINE:
            files.text(
                f"invoices/{month}.csv", f"INV-VOID,,{month}-15,0.00,0.00,0.00,{month}-15,see note,void\n"
            )
    for month, rows in _by_month(feeds.usage(), "read_on", timeline):
        files.parquet(f"usage/{month}.parquet", rows)
    for month, rows in _by_month(feeds.orders(), "Ordered", timeline):
        day_first = pc.strftime(rows["Ordered"], "%d/%m/%Y %H:%M")
        files.csv(f"orders/{month}.csv", rows.set_column(1, "Ordered", day_first), delimiter=";")


def _write_front_office(files: Files, feeds: Feeds, timeline: Timeline, country: Market) -> None:
    for month, rows in _by_month(feeds.calls(), "called_at", timeline):
        if len(rows) >= ROWS_PER_BROKEN_LINE:
            files.json_lines(f"calls/{month}.jsonl", rows[:100])
            files.text(f"calls/{month}.jsonl", '{"customer_id":"C00\n')
            rows = rows[100:]
        files.json_lines(f"calls/{month}.jsonl", rows)
    for month, rows in _by_month(feeds.visits(), "visited_at", timeline):
        files.parquet(f"visits/{month}.parquet", rows)
    for number in timeline.campaigns:
        if rows := feeds.campaign(number):
            files.workbook(f"campaigns/{timeline.label(number)}.xlsx", rows)
    for number, rows in feeds.crm_extracts(country.postcodes):
        files.csv(f"crm/{timeline.label(number)}.csv", rows)


def _by_month(table: pa.Table, column: str, timeline: Timeline) -> Iterator[tuple[str, pa.Table]]:
    """The rows of each recorded month that has any, in order of time."""
    table = table.sort_by(column)
    edges = np.searchsorted(table[column].to_numpy(), timeline.first_days)
    for month in timeline.recorded:
        if edges[month] < edges[month + 1]:
            yield timeline.label(month), table[edges[month] : edges[month + 1]]


def _configuration(recipe: dict[str, int]) -> str:
    template = package_files("liftmart.demo").joinpath("template.toml").read_text(encoding="utf-8")
    return Template(template).substitute(recipe, as_of=AS_OF, cutoffs=max(2, recipe["months"] - 4))
