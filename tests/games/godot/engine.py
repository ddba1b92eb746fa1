"""Shooting the same rays in Rayscope and in the real Godot."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace

GODOT = os.environ.get("RAYSCOPE_GODOT") or shutil.which("godot")
PROBE = Path(__file__).with_name("probe.gd")


def run_godot(project, *args):
    command = [GODOT, "--headless", "--path", project, *args]
    return subprocess.run(command, capture_output=True, text=True, timeout=200)


def shots(body, per_zone=3):
    """Seeded rays at each zone, each as its start and end, with how far it flies and what it pays."""
    chance, found = np.random.default_rng(0), []
    reach = 3 * body.solids.enclosure[1]
    for zone, centre in zip(body.zones, body.solids.centres, strict=True):
        thickness = min(zone.solid.half_extents(body.character.size(zone)))
        for way in chance.normal(size=(per_zone, 3)):
            way /= np.linalg.norm(way)
            aim = centre + chance.uniform(-0.4, 0.4, 3) * thickness
            hit = trace(body, Ray.of(aim - way * reach, way, None), TraceOptions()).hits[0]
            ends = np.concatenate([aim - way * reach, aim + way * reach])
            found.append((ends.tolist(), hit.entry, hit.zone.multiplier))
    return found


def in_godot(project, jobs):
    """A job is a scene, a clip, a time and `shots`. Gives the hits of each, and what Godot printed."""
    asked, answered = project / "jobs.txt", project / "hits.txt"
    listed = [
        {"scene": f"res://{scene}", "clip": clip, "time": time, "rays": [ends for ends, *_ in rays]}
        for scene, clip, time, rays in jobs
    ]
    asked.write_text(json.dumps(listed))
    done = run_godot(project, "-s", PROBE, "--", asked, answered)
    return json.loads(answered.read_text()), done.stderr
