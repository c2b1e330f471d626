"""The four public churn and response sets, and the seeded 70/30 splits that every side is given."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.harness import DATA

NAMES = ("telco", "bank-marketing", "orange-kdd2009", "iranian-churn")
SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    train_label: np.ndarray
    test: pd.DataFrame
    test_label: np.ndarray


def load(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Features and a 0/1 label, without ids and without columns known only after the outcome."""
    if name == "telco":
        frame = pd.read_csv(DATA / name / "Telco-Customer-Churn.csv", na_values=[" "])
        label, dropped = frame["Churn"] == "Yes", ["Churn", "customerID"]
    elif name == "bank-marketing":
        frame = pd.read_csv(DATA / name / "bank-additional-full.csv", sep=";")
        label, dropped = frame["y"] == "yes", ["y", "duration"]
    elif name == "orange-kdd2009":
        frame = pd.read_csv(DATA / name / "kdd2009_40000x33.csv")
        label, dropped = frame["churn"] == 1, ["churn", "appetency", "upselling"]
    elif name == "iranian-churn":
        frame = pd.read_csv(DATA / name / "Customer Churn.csv", encoding="utf-8-sig")
        label, dropped = frame["Churn"] == 1, ["Churn", "FN", "FP"]
    else:
        raise ValueError(f"There is no data set {name!r}. Choose from {', '.join(NAMES)}.")
    features = frame.drop(columns=dropped)
    features.columns = features.columns.str.lower().str.replace(r"\W+", "_", regex=True)
    return features, label.to_numpy(dtype=np.int64)


def split(name: str, seed: int) -> Split:
    """A stratified 70/30 split."""
    features, label = load(name)
    train, test, train_label, test_label = train_test_split(
        features, label, test_size=0.3, stratify=label, random_state=seed
    )
    return Split(train.reset_index(drop=True), train_label, test.reset_index(drop=True), test_label)
