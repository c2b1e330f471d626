"""From dbt's tables to a backtest and a scored list for each target, with Featuretools, FLAML and kds.

FLAML searches once, on the first fold's training rows. Its best estimator is then fitted for each later fold,
and on all rows to score.
"""

import json
import sys
import time
import warnings

import duckdb
import kds
import pandas as pd
from featuretools_features import feature_matrix
from flaml import AutoML

KEYS = ["customer_id", "cutoff_date"]
FOLDS = 3


def read(db, table):
    frame = db.sql(f"from {table}").df()
    return frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "datetime64[ns]"))


def features_of(db, members):
    matrix = members
    for (table,) in db.sql("select table_name from duckdb_tables() where schema_name = 'main'").fetchall():
        if table.startswith("events_"):
            found = feature_matrix(read(db, table), members, table.removeprefix("events_"))
            matrix = matrix.merge(found, on=KEYS, how="left")
        elif table == "attributes":
            matrix = matrix.merge(read(db, table), on=KEYS, how="left")
    return matrix


def backtest(labels, matrix, as_of):
    table = labels.merge(matrix, on=KEYS)
    features = matrix.columns.difference(KEYS)
    known, is_binary = table[table.known_date <= as_of], labels.label.isin((0, 1)).all()
    days = [day for day in sorted(known.cutoff_date.unique())[-FOLDS:] if (known.known_date <= day).any()]
    settings = {"task": "classification", "metric": "roc_auc"} if is_binary else {"task": "regression"}
    search = None

    def fitted(rows):
        nonlocal search
        if search is None:
            search = AutoML()
            search.fit(rows[features], rows.label, time_budget=60, seed=0, verbose=0, **settings)
            return search
        model, best = AutoML(), search.best_estimator
        start = {"estimator_list": [best], "starting_points": {best: search.best_config}, "max_iter": 1}
        model.fit(rows[features], rows.label, seed=0, verbose=0, **start, **settings)
        return model

    def scores(model, rows):
        return model.predict_proba(rows[features])[:, 1] if is_binary else model.predict(rows[features])

    tests = [(known[known.known_date <= day], known[known.cutoff_date == day]) for day in days]
    judged = pd.concat(
        [test[[*KEYS, "label"]].assign(score=scores(fitted(train), test)) for train, test in tests]
    )
    if is_binary:
        kds.metrics.decile_table(judged.label.to_numpy(), judged.score.to_numpy(), labels=False)
    scores(fitted(known), table[table.cutoff_date == as_of])
    return judged


warnings.simplefilter("ignore")
started = time.perf_counter()
with duckdb.connect(sys.argv[1], read_only=True) as db:
    labels = read(db, "labels")
    matrix = features_of(db, labels[KEYS].drop_duplicates())
featured = time.perf_counter()
judged = {name: backtest(rows, matrix, labels.cutoff_date.max()) for name, rows in labels.groupby("target")}
pd.concat(judged, names=["target", None]).reset_index("target").to_parquet(sys.argv[2])
print(json.dumps({"Featuretools": featured - started, "FLAML and kds": time.perf_counter() - featured}))
