"""Operon with its own, cheaper fitness (R²). Arguments: data.npz, population, generations, threads."""

import json
import sys
import time

import numpy as np
from pyoperon.sklearn import SymbolicRegressor


def main(path, population, generations, threads):
    data = np.load(path)
    features, label = data["train"], data["train_label"].astype(float)
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,fmin,fmax,constant,variable",
        population_size=int(population),
        generations=int(generations),
        max_length=60,
        max_evaluations=10**9,
        n_threads=int(threads),
        random_state=0,
    )
    started = time.perf_counter()
    model.fit(features, label)
    seconds = time.perf_counter() - started
    # Operon reports only its last trees. Trees grow, so counting every one at that size favours Operon.
    nodes = np.mean([each.Genotype.Length for each in model.individuals_])
    node_rows = model.stats_["evaluation_count"] * nodes * len(label)
    scores = np.nan_to_num(model.predict(data["test"])).tolist()
    print(json.dumps({"seconds": seconds, "node_rows": node_rows, "scores": scores}))


if __name__ == "__main__":
    main(*sys.argv[1:])
