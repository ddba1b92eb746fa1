"""The real engine's rays stop where ours do. It needs `godot` on the PATH, or in RAYSCOPE_GODOT."""

from dataclasses import replace

import pytest

from rayscope.scene.exporting import export
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_fitted
from tests.formats.rig_texts import write
from tests.games.godot.engine import GODOT, in_godot, run_godot, shots
from tests.games.godot.scenes import (
    ENEMY,
    GUARD,
    as_from_mixamo,
    bone_map,
    changed_ranger,
    guard_project,
    import_settings,
    instancing,
)
from tests.games.saving import opened, saved

pytestmark = pytest.mark.skipif(not GODOT, reason="Godot is not installed")
WITHIN = 0.005


def exported(model, scene):
    setup = opened(model)
    fitted = resolve(with_fitted(setup), setup.files)
    for path, data in export(fitted, "godot", scene).files.items():
        write(path.parent, path.name, data)
    return fitted.character


def job(scene, character, clip=""):
    return scene, clip, 0.4, shots(character.body(character.rig.clip(clip) if clip else None, 0.4))


@pytest.mark.parametrize("physics", ["GodotPhysics3D", "Jolt Physics"])
def test_godot_hits_what_is_exported_and_saved(tmp_path, physics):
    project, jobs = tmp_path / "game", []
    early = exported(changed_ranger(tmp_path / "download.glb", as_from_mixamo), project / "early/a.tscn")
    guard_project(project)
    mapped = changed_ranger(project / "mapped.glb", as_from_mixamo)
    write(project, "project.godot", f'config_version=5\n[physics]\n3d/physics_engine="{physics}"\n')
    limbs = {name: f"rig_{name}" for name in ("Hips", "Head", "LeftUpperArm", "RightLowerLeg")}
    import_settings(mapped, "nodes/root_scale=2.0", bone_map("Armature_001/Skeleton3D", **limbs))
    exported(mapped, project / "mapped.tscn")
    for clip in ("", "walk", "crouch"):
        jobs += [
            job("early/a.tscn", early, clip),
            job("mapped.tscn", opened(project / "mapped.tscn").character, clip),
        ]

    for text, clip in ((ENEMY, "bow"), (GUARD, "walk")):
        write(project, f"{clip} base.tscn", text)
        for scene, own in (
            (f"{clip}.tscn", text),
            (f"{clip} heir.tscn", instancing(root=f"{clip} base.tscn")),
        ):
            setup = opened(write(project, scene, own))
            (first, *others), bone = setup.character.zones, setup.character.rig.skeleton.bones[2]
            box = replace(first, shape="box", size=(0.1, 0.2, 0.05), rotation=(10, 20, 30))
            new = replace(first, index=9, bone=bone, shape="cylinder", height=0.2)
            after = saved(setup, [box, *others[1:], new])[1].character
            jobs += [job(scene, after), job(scene, after, clip)]

    run_godot(project, "--import")
    results, errors = in_godot(project, jobs)
    assert "ERROR" not in errors and "WARNING" not in errors
    for (scene, clip, _, rays), hits in zip(jobs, results, strict=True):
        assert hits == [pytest.approx(expected, abs=WITHIN) for _, *expected in rays], (scene, clip)
