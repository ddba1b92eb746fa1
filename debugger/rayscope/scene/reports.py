"""The JSON of the commands that describe a resolved scene."""

from typing import Any

from rayscope.hits.character import Body
from rayscope.hits.trace import Trace
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot


def zones_report(body: Body) -> list[dict[str, Any]]:
    """Each worn zone: its stored values, and where it is in this pose."""
    solids = body.worn
    return [
        {
            "index": zone.index,
            "name": zone.name,
            "bone": zone.bone,
            "shape": zone.shape,
            "type": zone.type,
            "centre": solids.centres[row].tolist(),
            "axes": solids.axes[row].T.tolist(),
            "multiplier": zone.multiplier,
            "bounds": zone.bounds,
            "radius": zone.radius,
            "height": zone.height,
            "size": list(zone.size),
            "scale": zone.scale,
            "offset": list(zone.offset),
            "rotation": list(zone.rotation),
        }
        for row, zone in enumerate(body.character.worn)
    ]


def pose_report(setup: Setup) -> dict[str, Any]:
    rig = setup.character.rig
    names = rig.skeleton.bones
    bones = zip(names, rig.skeleton.bone_parents, setup.body.pose.positions.tolist(), strict=True)
    return {
        "bones": [
            {"name": name, "parent": names[parent] if parent >= 0 else None, "position": position}
            for name, parent, position in bones
        ],
        "zones": zones_report(setup.body),
        "clips": [{"name": clip.name, "frames": clip.frames, "rate": clip.rate} for clip in rig.clips],
        "up": rig.up,
        "stand_in": rig.is_standin,
    }


def traces_report(client: Trace, server: Trace | None) -> dict[str, Any]:
    """The JSON of `trace`, with the server's verdict where the scene has a server pose."""
    return client.report() | ({"server": server.report()} if server else {})


def shot_report(setup: Setup, shot: Shot) -> dict[str, Any]:
    return traces_report(setup.trace(shot), setup.server_trace(shot))
