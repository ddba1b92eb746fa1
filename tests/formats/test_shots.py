import math

import pytest

from rayscope.errors import InputError
from rayscope.formats.shots import is_shot_log, read_shots

RAY = "ox,oy,oz,dx,dy,dz"


@pytest.fixture
def log(tmp_path):
    def write(text, encoding="utf-8"):
        (path := tmp_path / "shots.csv").write_text(text, encoding=encoding)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        "origin_x,origin_y,origin_z,direction_x,direction_y,direction_z,zone\n1.5,2,3,0,-2,0,4",
        "Shots of Monday\n\nStartX;StartY;StartZ;Dir.X;Dir.Y;Dir.Z;Hitpoint\n1,5;2;3;0;-2;0;4,0\n;;;;;;\n",
        "zone\tOX (uu)\tOY (uu)\tOZ (uu)\tdx\tdy\tdz\n4\t1.5\t2\t3\t0\t-2\t0\r\n",
        'origin,direction,zone\n"1.5,2,3","(X=0,Y=-2,Z=0)",4',
        "start,target,zone\n1.5 2 3,1.5 0 3,4",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_columns_as_people_write_them(log, text, encoding):
    assert is_shot_log(log(text, encoding))
    (shot,) = read_shots(log(text, encoding))
    assert (shot.ray.origin.tolist(), shot.ray.direction.tolist()) == ([1.5, 2, 3], [0, -1, 0])
    assert (shot.ray.length, shot.zone, shot.damage, shot.frame) == (math.inf, 4, None, None)


def test_an_end_limits_the_ray_and_cells_may_be_empty(log):
    header = "start.x,start.y,start.z,end.x,end.y,end.z,frame,bone,dmg\n"
    shots = read_shots(log(header + "0,0,0,3,4,0,7,Bip01 Head,12.5\n\n0,0,0,1,0,0,,None,\n0,0,0,1,0,0,,,0\n"))
    assert [(s.line, s.ray.length, s.frame, s.zone, s.damage) for s in shots] == [
        (2, 5, 7, "Bip01 Head", 12.5),
        (4, 1, None, "miss", None),
        (5, 1, None, None, 0),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "line 1: a log of shots needs the columns origin_x"),
        ("ox,oy,oz\n1,2,3", "needs the columns direction_x"),
        (RAY, "no shots"),
        (f"{RAY}\n1,2,3,1,0,0\n1,2,3,0,0,0", "line 3: the direction is zero"),
        (f"{RAY}\n1,two,3,1,0,0", 'line 2: oy is "two"'),
        (f"{RAY}\n1,1e300,3,1,0,0", "line 2: oy must be within"),
        (f"{RAY},frame\n1,2,3,1,0,0,1.5", "line 2: the frame must be a whole number"),
        (f"{RAY},length\n1,2,3,1,0,0,0", "line 2: the length must be above 0"),
        (f"{RAY},time (ms)\n1,2,3,1,0,0,5", "must be in seconds"),
        (f"{RAY},OX\n1,2,3,1,0,0,5", "more than one column"),
        ("origin,direction\n1 2,1 0 0", "line 2: origin"),
    ],
)
def test_bad_logs(log, text, message):
    with pytest.raises(InputError, match=message):
        read_shots(log(text))


@pytest.mark.parametrize("text", ["", "t,x,y\n0,1,2", "t,pos_x,pos_y,pos_z,dx,dy,dz\n0,1,2,3,1,0,0"])
def test_a_balls_log_is_no_shot_log(log, text):
    assert not is_shot_log(log(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
def test_a_long_log_is_known_by_its_top(log, encoding):
    assert is_shot_log(log(f"{RAY},who\n" + "1,2,3,1,0,0,Жора\n" * 5000, encoding))


def test_json_lines_among_other_output(tmp_path):
    (path := tmp_path / "shots.jsonl").write_text(
        "Level loaded\n"
        '{"type": "shot", "start": {"x": 1, "y": 2, "z": 3}, "end": "(1, 2, 8)", "bone": null}\n'
        '{"origin": [0, 0, 0], "dir": [0, 2, 0], "clip": "run", "time": 0.5, "hitbox": 3, "damage": 25,'
        ' "bones": {"Head": [1, 2, 3, 0, 0, 0, 1],'
        ' "Neck": {"position": [4, 5, 6], "rotation": [0, 1, 0, 0]}}}\n'
    )
    first, second = read_shots(path)
    assert is_shot_log(path)
    assert (first.line, first.zone, first.ray.length, *first.ray.direction) == (2, "miss", 5, 0, 0, 1)
    assert (second.clip, second.time, second.zone, second.damage) == ("run", 0.5, 3, 25)
    assert second.bones.names == ("Head", "Neck") and second.bones.positions.tolist() == [
        [1, 2, 3],
        [4, 5, 6],
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"origin": [0, 0, NaN], "direction": [1, 0, 0]}', "origin must be 3 numbers"),
        ('{"origin": [0, 0, 0], "direction": [1, 0, 0], "bones": {"Head": [0, 0, 0]}}', "a quaternion"),
        ('{"origin": [0, 0, 0], "direction": [1, 0,', "not valid JSON"),
    ],
)
def test_a_bad_json_shot_is_named(tmp_path, line, cause):
    (path := tmp_path / "shots.jsonl").write_text(f'{{"origin": [0, 0, 0], "end": [1, 0, 0]}}\n{line}\n')
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_shots(path)


def test_a_pong_flight_is_no_shot(tmp_path):
    (path := tmp_path / "flights.jsonl").write_text('{"t": 0, "origin": [5, 5], "direction": [1, 2]}\n')
    assert not is_shot_log(path)
