from functools import reduce

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from benchmarks import datasets
from liftmart_analytics.leaks import screen_leaks
from liftmart_analytics.models import TrainingSet, train
from tests.models.samples import training_set
from tests.public_data import public_data

RETAIL = """
    with orders as (
        select CustomerID as customer_id, InvoiceNo, InvoiceDate as sold, Quantity * UnitPrice as amount
        from read_csv(?, types = {'InvoiceNo': 'varchar'}) where CustomerID is not null
    )
    select
        customer_id, cutoff, cutoff + interval 3 month as known,
        date_diff('day', max(sold) filter (sold < cutoff), cutoff) as recency,
        count(distinct InvoiceNo) filter (sold < cutoff) as frequency,
        count(distinct sold::date) filter (sold < cutoff) as active_days,
        count(*) filter (sold < cutoff) as lines,
        sum(amount) filter (sold < cutoff) as spend,
        count(*) filter (sold >= cutoff) = 0 as has_lapsed
    from generate_series(timestamp '2011-06-01', timestamp '2011-09-01', interval 1 month) t(cutoff)
    join orders on sold >= cutoff - interval 6 month and sold < cutoff + interval 3 month
    group by customer_id, cutoff having lines > 0 order by cutoff, customer_id
"""


def leaks_in(features, label, is_binary=True):
    return set(screen_leaks(features, np.asarray(label), is_binary).query("verdict == 'leak'").column)


def test_telco_is_ranked_as_well_as_is_known_to_be_possible():
    public_data("telco")
    rows = train(training_set(*datasets.load("telco")), models=["blend"]).predictions
    assert 0.84 < roc_auc_score(rows.actual, rows.score) < 0.87


def test_online_retail_beats_recency_and_frequency_out_of_time():
    frame = duckdb.execute(RETAIL, [str(public_data("online-retail/onlineretail.csv.gz"))]).df()
    label, *keys = (frame.pop(name).to_numpy() for name in ("has_lapsed", "customer_id", "cutoff", "known"))
    rows = train(TrainingSet(frame, label.astype(int), True, *keys), models=["blend"]).predictions
    assert (len(rows), rows.actual.sum()) == (2845, 1113)
    alone = [roc_auc_score(rows.actual, score[-2845:]) for score in (frame.recency, -frame.frequency)]
    assert roc_auc_score(rows.actual, rows.score) > max(alone)


def test_the_workbooks_six_leaks_are_found_and_no_others():
    paths = [path for path in public_data("telco-workbooks").iterdir() if "population" not in path.name]
    books = [pd.read_excel(path, engine="calamine", index_col="Customer ID") for path in paths]
    frame = reduce(lambda left, right: left.join(right[right.columns.difference(left.columns)]), books)
    label = frame.pop("Churn Value")
    outcomes = {f"Churn {word}" for word in ("Label", "Score", "Category", "Reason")}
    assert leaks_in(frame, label) == outcomes | {"Customer Status", "Satisfaction Score"}


@pytest.mark.parametrize("name", datasets.NAMES)
def test_honest_columns_are_not_leaks(name):
    public_data(name)
    assert leaks_in(*datasets.load(name)) == set()


def test_visits_and_conversions_give_spend_away():
    frame = pd.read_csv(public_data("hillstrom/hillstrom.csv"))
    spend = frame.pop("spend")
    assert leaks_in(frame, spend, is_binary=False) == {"visit", "conversion"}
