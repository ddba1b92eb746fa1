"""Damaged and hostile files get an InputError or a usable rig, and never much memory."""

import contextlib
import json
import random
import re
import tracemalloc

import numpy as np
import pytest

from rayscope.errors import InputError
from tests.formats.rig_texts import (
    BVH,
    QC,
    SMD,
    UC,
    Gltf,
    psa,
    psk,
    read,
    section,
    turning_gltf,
    write,
)

FILES = {
    "a.uc": UC.encode(),
    "a.qc": (
        QC + "$definevariable v 2\n$definemacro m a \\\\\n$hbox 1 $a$ 0 0 0 $v$ 1 1\n$m root\n"
    ).encode(),
    "a.smd": SMD.encode(),
    "a.bvh": BVH.encode(),
    "a.gltf": turning_gltf().text().encode(),
    "a.glb": turning_gltf().glb(),
    "a.psk": psk(),
    "a.psa": psa(),
}
ODD_NUMBERS = [
    b"-1",
    b"0",
    b"1e999",
    b"1e-320",
    b"NaN",
    b"99999999999",
    b"4096",
    b"",
    b"9" * 5000,
    b"null",
    b"[]",
]
ODD_BYTES = [
    b"\xff\xff\xff\x7f",
    b"\xff" * 4,
    b"\0" * 4,
    b"\x01\0\x80\x7f",
    *(bytes([c]) for c in b'(){}",=$\n/*\\'),
]
MOST_MEMORY = 64 << 20


def damaged(data, chance):
    at = chance.randrange(len(data))
    match chance.randrange(5):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + chance.randrange(1, 30) :]
        case 2:
            return data[:at] + data[chance.randrange(len(data)) :][:40] + data[at:]
        case 3 if numbers := list(re.finditer(rb"[\d.]+", data)):
            number = chance.choice(numbers)
            return data[: number.start()] + chance.choice(ODD_NUMBERS) + data[number.end() :]
    patch = chance.choice([*ODD_BYTES, chance.randbytes(1)])
    at -= at % len(patch)
    return data[:at] + patch + data[at + len(patch) :]


def assert_usable(file):
    for clip in file.clips:
        assert np.isfinite([clip.sample(clip.duration * share) for share in (0, 0.4, 1)]).all()
    for zone in (*(zone for each in file.zone_sets for zone in each.zones),):
        assert min(zone.unscaled_size(squared_radius=True)) >= 0


@pytest.mark.parametrize("name", FILES)
def test_damaged_files(tmp_path, name):
    chance = random.Random(name)
    errors = []
    for _ in range(250):
        try:
            assert_usable(read(tmp_path, name, damaged(FILES[name], chance)))
        except InputError as error:
            errors.append(str(error))
    assert len(errors) > 25
    assert all(name in error and len(error) < 400 and "\n" not in error for error in errors)


def zero_filled_gltf():
    model = Gltf().animate(0, "scale", [0], [[1, 1, 1]])
    model.tree["accessors"][1] = {"type": "SCALAR", "componentType": 5126, "count": 10**11}
    return model.glb()


def doubling(first, step):
    return first + "".join(step.format(n=n + 1, last=n) for n in range(30))


MACROS = doubling(f"$definemacro m0 \\\\ {'x' * 2000}\n", "$definemacro m{n} \\\\ $m{last} $m{last}\n")
BOMBS = [
    ("a.uc", "Hitpoints(1)=" + "(A=" * 100_000, "nest"),
    ("a.qc", doubling("$definevariable v0 ab\n", "$definevariable v{n} $v{last}$$v{last}$\n"), "letters"),
    ("a.qc", MACROS + "$m30", "words"),
    ("a.qc", "$pushd a\n" * 1000, "folder"),
    ("a.qc", f"$definevariable v {'x' * 10**6} {'$v$' * 1000}", "a word has"),
    ("a.bvh", BVH.replace("Frames: 3", "Frames: 99999999999"), "Frames must be"),
    ("a.bvh", BVH.replace("CHANNELS 5", "CHANNELS 99999999999"), "channels"),
    ("a.bvh", "ROOT a {\n" * 100_000, "joints"),
    ("a.bvh", "ROOT a {\n" * 1000 + "}" * 1000, "nest"),
    ("a.smd", SMD.replace("time 2", "time 99999999999"), "frames"),
    ("a.gltf", "[" * 100_000, "nests"),
    ("a.gltf", json.dumps({"nodes": [{}] * 10_000}), "bones"),
    ("a.glb", zero_filled_gltf(), "more keys than the file holds"),
    ("a.psk", section(b"ACTRHEAD", []) + section(b"REFSKELT", [], count=2**31 - 1), "entries"),
    ("a.psa", section(b"ANIMHEAD", [b"x" * 32], count=-1), "corrupt"),
]  # fmt: skip


@contextlib.contextmanager
def little_memory():
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < MOST_MEMORY
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "cause"), BOMBS, ids=[f"{name} {cause}" for name, _, cause in BOMBS]
)
def test_absurd_files_are_refused(tmp_path, name, content, cause):
    with little_memory(), pytest.raises(InputError, match=cause):
        read(tmp_path, name, content)


def test_includes_that_double(tmp_path):
    write(tmp_path, "0.qci", "x" * 2000)
    for number in range(30):
        write(tmp_path, f"{number + 1}.qci", f"$include {number}.qci\n" * 2)
    with little_memory(), pytest.raises(InputError, match="words"):
        read(tmp_path, "a.qc", "$include 30.qci")


def test_frames_that_a_file_leaves_out_take_no_memory(tmp_path):
    nodes = "".join(f'{number} "b{number}" -1\n' for number in range(2000))
    with little_memory():
        (clip,) = read(
            tmp_path, "a.smd", f"nodes\n{nodes}end\nskeleton\ntime 0\n0 1 2 3 0 0 0\ntime 900000\nend"
        ).clips
        assert clip.sample(clip.duration)[0, :3, 3].tolist() == [1, 2, 3]
