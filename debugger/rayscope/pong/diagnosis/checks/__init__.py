"""Stage 4: one check for each kind of finding, on what the arena leaves unexplained.

A check is a module with the kind's usual `CAUSE` and a function `check(game)`, and a line in `kinds.py`.
The function gives an `Incident` for each fault and an `Unchecked` for what the log cannot tell, or None
if the kind has no meaning for this log. A module with `NEEDS_MODEL = False` runs even where the ball's
motion fits no model.
"""
