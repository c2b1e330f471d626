"""scikit-uplift's two-model baseline, held out on given folds, and its Qini score of any predictions."""

import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklift.metrics import qini_auc_score, uplift_at_k
from sklift.models import TwoModels

LEARNERS = {
    "logistic": lambda: make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    "LightGBM": lambda: LGBMClassifier(random_state=0, verbose=-1),
}

warnings.simplefilter("ignore", FutureWarning)
rows = pd.read_csv(sys.argv[1])
outcome, treated, fold, ours = (rows.pop(name) for name in ("visit", "is_treated", "fold", "uplift"))
features = pd.get_dummies(rows).to_numpy(dtype=float)


def judge(uplift):
    return {
        "qini": qini_auc_score(outcome, uplift, treated),
        "top_30": uplift_at_k(outcome, uplift, treated, strategy="overall", k=0.3),
        "uplift": list(uplift),
    }


results = {"liftmart": judge(ours)}
for name, learner in LEARNERS.items():
    started, uplift = time.perf_counter(), np.empty(len(rows))
    for number in fold.unique():
        inside = (fold != number).to_numpy()
        model = TwoModels(learner(), learner()).fit(features[inside], outcome[inside], treated[inside])
        uplift[~inside] = model.predict(features[~inside])
    results[f"two models, {name}"] = {"seconds": time.perf_counter() - started, **judge(uplift)}
print(json.dumps(results))
