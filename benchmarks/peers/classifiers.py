"""Fit one peer on a training file and print its scores for a test file, with the seconds the fit took."""

import json
import sys
import time

import pandas as pd
from catboost import CatBoostClassifier
from flaml import AutoML
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def logistic(features, label, text):
    numbers = [column for column in features if column not in text]
    prepare = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), text),
    )
    return make_pipeline(prepare, LogisticRegression(max_iter=2000)).fit(features, label)


def lightgbm(features, label, text):
    return LGBMClassifier(random_state=0, verbose=-1).fit(features, label)


def catboost(features, label, text):
    model = CatBoostClassifier(random_seed=0, verbose=False, allow_writing_files=False)
    return model.fit(features, label, cat_features=text)


def flaml(features, label, text):
    model = AutoML()
    model.fit(features, label, task="classification", metric="roc_auc", time_budget=60, seed=0, verbose=0)
    return model


def main(peer, train_path, test_path):
    train, test = pd.read_parquet(train_path), pd.read_parquet(test_path)
    label = train.pop("label").to_numpy()
    text = list(train.select_dtypes(exclude="number"))
    for frame in (train, test):
        frame[text] = frame[text].astype(object).fillna("missing").astype("category")
    fit = {"logistic": logistic, "lightgbm": lightgbm, "catboost": catboost, "flaml": flaml}[peer]
    wall, cpu = time.perf_counter(), time.process_time()
    model = fit(train, label, text)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    scores = model.predict_proba(test)[:, 1].tolist()
    print(json.dumps({"seconds": wall, "cpu_seconds": cpu, "scores": scores}))


if __name__ == "__main__":
    main(*sys.argv[1:])
