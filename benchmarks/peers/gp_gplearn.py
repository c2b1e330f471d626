"""gplearn with a top-decile fitness. Arguments: data.npz, population, generations, threads."""

import json
import sys
import time

import numpy as np
from gplearn.fitness import make_fitness
from gplearn.genetic import SymbolicRegressor


def top_decile_lift(actual, score, weight):
    # gplearn checks a fitness function on two rows.
    top = np.argsort(-score)[: max(len(score) // 10, 1)]
    return actual[top].mean() / actual.mean()


def main(path, population, generations, threads):
    data = np.load(path)
    features, label = data["train"], data["train_label"].astype(float)
    model = SymbolicRegressor(
        population_size=int(population),
        generations=int(generations),
        function_set=("add", "sub", "mul", "div", "min", "max"),
        metric=make_fitness(function=top_decile_lift, greater_is_better=True),
        stopping_criteria=1e9,
        n_jobs=int(threads),
        random_state=0,
    )
    started = time.perf_counter()
    model.fit(features, label)
    seconds = time.perf_counter() - started
    nodes = sum(model.run_details_["average_length"]) * int(population)
    scores = model.predict(data["test"]).tolist()
    print(json.dumps({"seconds": seconds, "node_rows": nodes * len(label), "scores": scores}))


if __name__ == "__main__":
    main(*sys.argv[1:])
