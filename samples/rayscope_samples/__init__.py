"""Scenes and small input files, written for this project."""

from pathlib import Path

SAMPLES = {
    "Hitpoints": {
        "ranger": "Ranger, with a mesh",
        "soldier": "Soldier",
        "monster": "Monster whose head is missed online",
        "squared": "Squared radii",
        "server_lag": "Server pose that lags",
        "coverage": "Coverage",
        "trooper": "Weapons to balance",
        "ballistic": "BallisticCollision",
        "volley": "Shotgun volley",
        "game_shots": "The game's own shots",
    },
    "Pong": {
        "many_bounces": "Many bounces",
        "negative_y": "Negative y",
        "infinite": "Infinite flight",
        "rally": "Rally",
        "lag": "Lag",
        "late_ball": "I hit it, but the server says I missed",
        "faulty_log": "Faulty log",
    },
}
"""By tab, each scene's name and its title in the Samples menu."""

LIVE_SAMPLES = {
    "live_pong": ("A running Pong with a bug", "live_pong"),
    "live_shots": ("A running shooter with a bug", "ranger"),
}
"""Programs that send to the window: each one's title, and the scene that it needs."""

FIRST_SAMPLE = "soldier"


def sample_path(name: str) -> Path:
    """A sample scene by its name, or any sample file by its name with the suffix."""
    return Path(__file__).with_name(name if "." in name else f"{name}.toml")
