import time

import numpy as np

RUNS = 25


def time_ratio(first, second, runs=RUNS):
    """Of the best times. The two take turns, so that a busy machine slows both."""
    best = [np.inf, np.inf]
    for _ in range(runs):
        for place, work in enumerate((first, second)):
            start = time.perf_counter()
            work()
            best[place] = min(best[place], time.perf_counter() - start)
    return best[0] / best[1]
