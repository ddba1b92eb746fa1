"""`python -m tests.benchmarks [MODULE]...` prints each ratio beside its target."""

import importlib
import operator
import subprocess
import sys

MODULES = ("hits", "shots", "mesh", "logs", "live", "window", "opening", "pong_window")
MEETS = {"<=": operator.le, ">=": operator.ge}

names = sys.argv[1:] or MODULES
if len(names) > 1:
    # A process starts with the peak memory of the one that made it, so no module may run after another.
    sys.exit(max(subprocess.run([sys.executable, "-m", __package__, name]).returncode for name in names))

missed = 0
for work, value, sign, target in importlib.import_module(f"tests.benchmarks.{names[0]}").measure():
    holds = MEETS[sign](value, target)
    missed += not holds
    print(f"{work:<72}{value:>8.2f}   {sign} {target:<5g}{'' if holds else 'MISSED'}", flush=True)
sys.exit(1 if missed else 0)
