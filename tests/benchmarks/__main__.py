"""`python -m tests.benchmarks [MODULE]...` prints each ratio beside its target."""

import importlib
import operator
import sys

MODULES = ("hits", "shots", "mesh", "logs", "live", "window", "opening", "pong_window")
MEETS = {"<=": operator.le, ">=": operator.ge}

missed = 0
for name in sys.argv[1:] or MODULES:
    for work, value, sign, target in importlib.import_module(f"tests.benchmarks.{name}").measure():
        holds = MEETS[sign](value, target)
        missed += not holds
        print(f"{work:<72}{value:>8.2f}   {sign} {target:<5g}{'' if holds else 'MISSED'}", flush=True)
sys.exit(1 if missed else 0)
