"""The kinds of finding. Each is a module of `checks`, except `desync`, which compares two logs."""

KINDS = (
    "not_finite",
    "time_reversal",
    "discontinuity",
    "stuck",
    "misplaced_wall",
    "tunnelling",
    "teleport",
    "phantom_bounce",
    "bad_bounce",
    "deflection",
    "speed_change",
    "endless",
    "misprediction",
    "desync",
)
"""In order: where two begin together, the earlier kind explains the later one's evidence."""
