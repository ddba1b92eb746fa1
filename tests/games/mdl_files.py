"""Small compiled models, for these tests. Their arm lies along X, with the hand 3 units out."""

import math
import struct

STEP = math.pi / 2000
"""Radians in one unit of a key."""
BOXES = [(0, 4, (0, -1, -1), (3, 1, 1)), (1, 4, (-0.5, -0.5, -0.5), (1.1, 0.5, 0.5))]


class _File(bytearray):
    def add(self, data):
        """Gives where it lies."""
        self += data
        return len(self) - len(data)

    def put(self, at, *numbers):
        struct.pack_into(f"<{len(numbers)}i", self, at, *numbers)


def _animations(*yaws):
    """For each, runs of (keys, frames) of the arm's turn about Z, which the compiler adds a quarter to."""
    table, keys = b"", b""
    for runs in yaws:
        table += struct.pack("<12H", *[0] * 5, 24 * len(yaws) - len(table) + len(keys), *[0] * 6)
        for stored, frames in runs:
            keys += struct.pack(f"<2B{len(stored)}h", len(stored), frames, *(key + 1000 for key in stored))
    return table + keys


def _sequence(name, frames, at, blends=1, file=0):
    record = _File(176)
    struct.pack_into("<32sf", record, 0, name, 10)
    record.put(56, frames)
    struct.pack_into("<4i4f", record, 120, blends, at, 8, 0, -45, 0, 45, 0)
    record.put(156, file)
    return record


def _choice(file, name, length):
    """Four corners, as a strip or as a fan. The last two are the hand's."""
    vertices = file.add(struct.pack("<12f", 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0))
    owners = file.add(bytes([0, 0, 1, 1]))
    corners = file.add(struct.pack("<18h", length, *(n for at in range(4) for n in (at, 0, 0, 0)), 0))
    mesh = file.add(struct.pack("<5i", 2, corners, 0, 0, 0))
    return struct.pack("<64s8x5i20x", name, 1, mesh, 4, owners, vertices)


def goldsrc(boxes=BOXES):
    file = _File(b"IDST\n".ljust(244, b"\0"))
    bones = [(b"arm\0junk", -1, 0), (b"hand", 0, 3)]
    records = [struct.pack("<32si28xf20x6f", *bone, *[1] * 3, *[STEP] * 3) for bone in bones]
    file.put(140, 2, file.add(b"".join(records)))
    records = [struct.pack("<2i6f", bone, group, *low, *high) for bone, group, low, high in boxes]
    file.put(156, len(boxes), file.add(b"".join(records)))
    sequences = [
        _sequence(b"wave", 5, file.add(_animations([((0, 500), 4), ((1000,), 1)]))),
        _sequence(b"aim", 1, file.add(_animations([((-500,), 1)], [((500,), 1)])), blends=2),
        _sequence(b"far", 1, 76, file=1),
    ]
    file.put(
        164, 3, file.add(b"".join(sequences)), 2, file.add(struct.pack("<136x64s8x", b"models\\old01.mdl"))
    )
    choices = file.add(_choice(file, b"strip", 4) + _choice(file, b"fan", -4))
    file.put(204, 1, file.add(struct.pack("<64s3i", b"sleeve", 2, 1, choices)))
    return bytes(file)


def sequence_file():
    return b"IDSQ\n".ljust(76, b"\0") + _animations([((-1000,), 1)])


def source(version=49, rest=(0, 0, 0, 0)):
    """The hand is turned a quarter about Z, and has a finger. `rest` is the last box's angles and radius."""
    file = _File(struct.pack("<4si400x", b"IDST", version))
    names = {
        name: file.add(name.encode() + b"\0") for name in ("arm", "hand", "finger", "main", "spare", "palm")
    }
    file.put(156, 3, len(file))
    for name, parent, x, turn, flags in (
        ("arm", -1, 0, 0, 0x100),
        ("hand", 0, 3, 1, 0x100),
        ("finger", 1, 1, 0, 0),
    ):
        file.add(struct.pack("<2i24xf16x2f100xi52x", names[name] - len(file), parent, x, turn, 1, flags))
    boxes = len(file)
    for (bone, group, low, high), name, last in zip(BOXES, ("", "palm"), ((0, 0, 0, 0), rest), strict=True):
        file.add(
            struct.pack(
                "<2i6fi4f16x", bone, group, *low, *high, names[name] - len(file) if name else 0, *last
            )
        )
    file.put(172, 2, len(file))
    for name, count in (("main", 2), ("spare", 1)):
        file.add(struct.pack("<3i", names[name] - len(file), count, boxes - len(file)))
    return bytes(file)
