"""AUC, the ROC curve and a decile table by scikit-learn and kds. Prints the seconds and the answers."""

import json
import sys
import time

import kds
import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

data = np.load(sys.argv[1])
actual, score = data["actual"], data["score"]
times = []
for _ in range(int(sys.argv[2])):
    started = time.perf_counter()
    area = roc_auc_score(actual, score)
    fpr, _, _ = roc_curve(actual, score, drop_intermediate=False)
    deciles = kds.metrics.decile_table(actual, score, labels=False)
    times.append(time.perf_counter() - started)
print(json.dumps({"seconds": times, "auc": area, "points": len(fpr), "lift": deciles["lift"].tolist()}))
