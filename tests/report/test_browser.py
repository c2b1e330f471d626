"""The report in a real Chromium, with its figures held against SQL."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from liftmart.cli import main
from tests.projects import frame, rows
from tests.report.pages import HOSTILE, figure, report_of, visit


def grid(page):
    """The explorer's figures, by row and column heading."""
    head, *body = page.eval_on_selector_all(
        ".explorer tr", "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return {
        (row[0], column): figure(text) for row in body for column, text in zip(head[1:], row[1:], strict=True)
    }


def choose(page, **labels):
    for name, label in labels.items():
        page.select_option(f".explorer [name={name}]", label=label)


def drill(page, member):
    page.locator(".explorer table").get_by_role("button", name=member, exact=True).click()


def test_it_draws_every_chart_offline_and_fits_a_phone(tab, company):
    page = visit(tab, report_of(company))
    assert page.locator(".plot").count() == page.locator(".plot > svg:has(.role-mark path)").count() > 25
    assert page.get_by_text("Simulated data").is_visible()

    page.locator("figure", has_text="Outcome by decile").first.locator(
        ".mark-rect.role-mark path"
    ).first.hover()
    [(rate,)] = rows(
        company,
        "select response_rate from evaluation.deciles where target = 'churn' and model = 'logistic' and decile = 1",
    )
    assert f"{rate:.1%}" in page.inner_text("#vg-tooltip-element")
    page.mouse.move(0, 0)

    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert tab.errors == []
    assert tab.requests == [report_of(company).as_uri()]


def test_the_slider_agrees_with_the_predictions(tab, company):
    page = visit(tab, report_of(company), is_drawn=False)
    panel = page.locator("[data-target=churn] .depth")
    held_out = frame(company, "from evaluation.predictions where target = 'churn' and model = 'logistic'")
    [(listed,)] = rows(company, "select count(*) from marts.scores where target = 'churn'")
    # Tied rows share their outcomes, and a depth can end part of the way through a row.
    shared = held_out.assign(actual=held_out.groupby("score")["actual"].transform("mean"))
    found = np.r_[0, shared.sort_values("score", ascending=False)["actual"].cumsum()]
    profits = dict(
        rows(company, "select round(100 * depth), profit from marts.profit_curve where target = 'churn'")
    )
    marker, places = panel.locator(".mark-rule.role-mark line"), []
    for depth in (0, 7, 30, 100):
        panel.locator("input").fill(str(depth))
        shown = {
            name: figure(panel.locator(f"[data-reading={name}]").inner_text())
            for name in ("reached", "caught", "profit")
        }
        caught = np.interp(depth / 100 * len(held_out), range(len(found)), found) * listed / len(held_out)
        assert shown == pytest.approx(
            {"reached": listed * depth / 100, "caught": caught, "profit": profits[depth]}, abs=0.501
        )
        places.append(marker.get_attribute("transform"))
    assert len(set(places)) == 4
    assert tab.errors == []


def test_distinct_counts_stay_right_through_a_drill(tab, company):
    def expected(level, condition):
        found = rows(
            company,
            f"""
            select coalesce(period, 'Total'), coalesce(category, 'Total'), customers from (
                select {level}::varchar as period, coalesce(p.category, 'Unknown') as category,
                    count(distinct customer_id) filter (where customer_id <> 'Unknown') as customers
                from core.fct_orders left join core.dim_products as p using (product)
                where {condition} group by cube (1, 2)
            )
            """,
        )
        return {(row, column): count for row, column, count in found}

    def shown():
        return {place: value for place, value in grid(page).items() if value is not None}

    page = visit(tab, report_of(company), is_drawn=False)
    choose(page, measure="Customers", columns="Category")
    yearly = expected("year(event_date)", "true")
    assert shown() == yearly
    assert yearly["Total", "Total"] < yearly["2025", "Total"] + yearly["2026", "Total"]

    drill(page, "2026")
    drill(page, "2026-Q2")
    monthly = expected("strftime(event_date, '%Y-%m')", "event_date between '2026-04-01' and '2026-06-30'")
    assert shown() == monthly

    page.click(".explorer [name=swap]")
    assert shown() == {(column, row): count for (row, column), count in monthly.items()}
    page.locator(".trail").get_by_role("button", name="All").click()
    assert shown() == yearly

    category = next(column for _, column in yearly if column != "Total")
    drill(page, category)
    assert shown()["2026", "Total"] == yearly["2026", category]
    assert page.inner_text(".explorer h4") == "Customers by year and product"
    assert tab.errors == []


def test_rates_stay_right_and_text_stays_text(tab, oddities):
    page = visit(tab, report_of(oddities))
    choose(page, measure="Left rate")
    people = pd.read_csv(oddities / "people.csv")
    rates = {**people.groupby("<i>kind</i>")["left"].mean(), "Total": people["left"].mean()}
    assert grid(page) == pytest.approx(
        {(kind, "Left rate"): 100 * rate for kind, rate in rates.items()}, abs=0.051
    )
    assert page.title() == page.inner_text("h1") == HOSTILE[0]
    assert page.locator("img:not(.tree), i:not([class])").count() == 0
    assert page.eval_on_selector("img.tree", "image => image.naturalWidth") > 0
    assert tab.errors == []


def test_the_policy_forbids_requests_and_foreign_scripts(tab, oddities):
    page = visit(tab, report_of(oddities), is_drawn=False)
    page.evaluate(
        """() => {
            document.body.append(Object.assign(document.createElement("script"), {text: "window.hasRun = true"}));
            return fetch("data:,anything").catch(() => {});
        }"""
    )
    assert page.evaluate("window.hasRun") is None
    assert all(any(rule in error for error in tab.errors) for rule in ("script-src", "connect-src"))


def test_printing_unfolds_everything_and_folds_it_again(tab, oddities):
    page = visit(tab, report_of(oddities), is_drawn=False)
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.evaluate(
        "addEventListener('beforeprint', () => window.left = document.querySelector('details:not([open])'))"
    )
    page.pdf(page_ranges="1")
    assert page.evaluate("window.left === null")
    assert folded.count() == before > 0


def test_evaluate_writes_its_section_with_any_names(tab, tmp_path, monkeypatch):
    scores = [0.95, 0.93, 0.87, 0.85, 0.85, 0.85, 0.76, 0.53, 0.43, 0.25]
    columns = {name: np.roll(scores, shift) for shift, name in enumerate(HOSTILE)}
    pd.DataFrame({"y": [1, 1, 0, 0, 0, 1, 0, 1, 0, 1], **columns}).to_csv(tmp_path / "s.csv", index=False)
    monkeypatch.chdir(tmp_path)
    line = ["evaluate", "s.csv", "--actual", "y", "--score", *HOSTILE, "--format", "csv", "--report"]
    result = CliRunner().invoke(main, line)
    assert result.stdout.startswith("model,"), result.output

    page = visit(tab, tmp_path / "evaluation.html")
    assert page.locator("tr.lead td").first.inner_text().startswith("0.560")
    assert "no better than chance" in page.inner_text(".answer h3")
    roc = page.locator("figure", has_text="ROC curves")
    assert {*roc.locator(".legend li").all_inner_texts()} == {*HOSTILE, "chance"}
    assert roc.locator(".mark-line path").count() == len(HOSTILE) + 1
    roc.locator(".mark-symbol path").nth(2).hover(force=True)
    assert any(name in page.inner_text("#vg-tooltip-element") for name in HOSTILE)
    assert page.locator("img, nav").count() == 0
    assert tab.errors == []
