"""From dbt's tables to a backtest and a scored list, with Featuretools, FLAML and kds."""

import json
import sys
import warnings

import duckdb
import kds
from featuretools_features import feature_matrix
from flaml import AutoML
from sklearn.base import clone

KEYS = ["customer_id", "cutoff_date"]

warnings.simplefilter("ignore")
with duckdb.connect(sys.argv[1], read_only=True) as db:
    orders = db.sql("from fct_orders").df().astype({"ordered_at": "datetime64[ns]"})
    labels = db.sql("from labels").df().astype({"cutoff_date": "datetime64[ns]"})
table = feature_matrix(orders, labels[KEYS]).merge(labels, on=KEYS)
features = table.columns.difference([*KEYS, "label"])
train, test = (table[table.cutoff_date == day] for day in ("2011-06-01", "2011-09-01"))
is_known = table.cutoff_date <= "2011-09-01"

search = AutoML()
search.fit(
    train[features], train.label, task="classification", metric="roc_auc", time_budget=60, seed=0, verbose=0
)
scores = search.predict_proba(test[features])[:, 1]
kds.metrics.decile_table(test.label.to_numpy(), scores, labels=False)
final = clone(search.model.estimator).fit(table[features][is_known], table.label[is_known])
final.predict_proba(table[features][~is_known])
print(
    json.dumps(
        {"customers": test.customer_id.tolist(), "actual": test.label.tolist(), "scores": scores.tolist()}
    )
)
