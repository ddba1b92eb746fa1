"""Seeded damage to files with meshes gives one clear error or a rig that can be posed and drawn."""

import os
import random

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.fbx import read_fbx
from rayscope.formats.gltf import read_gltf
from rayscope.games.unreal2.actorx import read_psk
from rayscope.games.valve.smd import read_smd
from rayscope.geometry.raster import rasterise
from tests.formats.fbx_files import arm
from tests.formats.mesh_files import SMD_MESH, posed, psk_mesh, skinned_gltf
from tests.formats.rig_texts import write
from tests.formats.test_rig_file_limits import damaged

ROUNDS = int(os.environ.get("RAYSCOPE_MUTATIONS", 150))
FILES = {
    "fbx": (read_fbx, arm().data()),
    "packed fbx": (read_fbx, arm().data(7500, packed=True)),
    "gltf": (read_gltf, skinned_gltf().text().encode()),
    "glb": (read_gltf, skinned_gltf().glb()),
    "smd": (read_smd, SMD_MESH.encode()),
    "psk": (read_psk, psk_mesh()),
}


def mutated(data, chance):
    """Damage that keeps the length gets past a binary file's offsets, to the values."""
    if chance.random() < 0.5:
        return damaged(data, chance)
    patch = chance.choice([chance.randbytes(1), b"\0", b"\xff", b"\xff\x7f", b"\xf0\x7f", b"\0" * 8, b"7"])
    at = chance.randrange(len(data) - len(patch))
    return data[:at] + patch + data[at + len(patch) :]


@pytest.mark.parametrize("name", FILES)
def test_mutations(tmp_path, name):
    (reader, data), chance = FILES[name], random.Random(name)
    drawn, messages = 0, []
    for _ in range(ROUNDS):
        try:
            file = reader(write(tmp_path, "a", mutated(data, chance)))
            messages += file.warnings
            assert file.skeleton.bind is None or np.isfinite(file.skeleton.bind).all()
            if file.skin:
                corners = posed(file, 0.4 if file.clips else None).reshape(-1, 3)
                assert np.isfinite(corners).all()
                rasterise(corners, np.arange(len(corners)).reshape(-1, 3), 8, 8)
                drawn += 1
        except InputError as error:
            messages.append(str(error))
    assert min(drawn, len(messages)) > ROUNDS // 30
    assert all(len(message) < 400 and "\n" not in message for message in messages)
