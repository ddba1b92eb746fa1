import base64
import json
from pathlib import Path

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.lines import Lines
from rayscope.formats.logs import console
from rayscope.formats.logs.fields import FieldError
from rayscope.formats.logs.reading import parse_log, read_log
from rayscope.pong.recording import LogOptions
from rayscope.progress import Cancelled
from rayscope.scene.log_analysis import analyze_logs
from tests.pong.game import Game, play

BALL = [(20 * tick, 100.5 + 3 * tick, 50.25 - 2 * tick) for tick in range(30)]
EPOCH = 1_766_000_000_000


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8", **options):
        path = tmp_path / "game.log"
        path.write_bytes(text.encode(encoding))
        return read_log(path, LogOptions(**options))

    return run


def written(head, row):
    """`<ms>`, `<s>`, `<x>`… in `row` stand for the ball's values; `<x,>` has a decimal comma."""
    text = head
    for ms, x, y in BALL:
        line = row
        for name, value in {
            "ms": ms,
            "s": ms / 1000,
            "epoch": EPOCH + ms,
            "x": x,
            "y": y,
            "frac": f"{ms:03}",
        }.items():
            line = line.replace(f"<{name}>", str(value)).replace(f"<{name},>", str(value).replace(".", ","))
        text += line + "\n"
    return text


def assert_is_the_ball(recording):
    found = np.column_stack([(recording.time - recording.time[0]) * 1000, *recording.position])
    assert found == pytest.approx(np.array(BALL), abs=1e-3)


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("t,x,y\n", "<s>,<x>,<y>"),
        ("Match\n\nTIME;BALLX;BALLY\r\n", "<s,>;<x,>;<y,>\r"),
        (",paddle_x,paddle_y,vx,vy,ball.x,ball.y,dt,timestamp\n", "0,1,<y>,3,-2,<x>,<y>,20,<epoch>"),
        ("Time (ms)\tPos X (px)\tPos Y (px)\tstate\n", "<ms>\t<x>\t<y>\tplaying"),
        ("secs,xcor,ycor\n", "<s>,<x>,<y>"),
        ("time x y\n", "<s>  <x>  <y>"),
        ("date,x_ball,y_ball\n", "2025-03-01 12:00:00.<frac>,<x>,<y>"),
        ("time,x,y\n", "01/03/2025 12:00:00.<frac>,<x>,<y>"),
        ("time;x;y\n", "1 Mar 2025 12:00:00,<frac>;<x,>;<y,>"),
        ("", "<s>,<x>,<y>"),
        (
            "",
            '{"data": {"time": <epoch>, "left": {"y":1}, "ball":{"pos": {"x": <x>, "y": <y>}}}}\n{"ping": 1}',
        ),
        (
            "",
            '{"type":"paddle", "t":<ms>, "x":5, "y":<x>}\n{"type": "ball", "t": <ms>, "x": <x>, "y": <y>}',
        ),
        ("started\n", '{"TS": "2025-03-01T12:00:00.<frac>Z", "Ball": [<x>, <y>]}'),
        ("", '{"time": <s>, "x": "<x>", "y": "<y>"}'),
        ('0{"sid":"a"}\n40\n', '42["state",{"ts":<epoch>,"ball":{"x":<x>,"y":<y>}}]\n2\n3'),
        (
            "",
            '42/pong,17["paddle",{"t":<ms>,"x":0,"y":<x>}]\n42/pong,["tick",{"t":<ms>,"x":<x>,"y":<y>}]\t52',
        ),
        ("Listening on port 3000\n", "paddle { t: <ms>, x: 4, y: <x> }\nball { t: <ms>, x: <x>, y: <y> }"),
        ("", "[DEBUG] t=<s> x=<x> y=<y>"),
        ("", "ticks=<ms> user_x=<y> user_y=<x> x=<x> y=<y>"),
        ("ticks,time,x,y\n", "<epoch>0,<s>,<x>,<y>"),
        ("", "t=<s,> x=<x,> y=<y,>"),
        ("", "t=<s>,x=<x>,y=<y>"),
        ("Server started\n", "t=<s> ball: <x> <y>"),
        ("", "[<s>] Ball position: <x>, <y> score 1 0"),
        ("", "t=<s> paddle <rect(4, 7, 10, 90)> ball <FRect(<x>, <y>, 20.0, 20.0)>"),
        ("", "12:00:00.<frac> Paddle at (4, <x>), Ball at (<x>, <y>)"),
        ("", "[<s>] ball position: Vector2(<x>, <y>) velocity: Vector2(3, -2)"),
        ("", "time: <ms>ms | Ball X: <x> | Ball Y: <y> | Player Y: 7"),
        ("", "{\n  t: \x1b[33m<ms>\x1b[39m,\n  ball: { x: <x>, y: <y> },\n  paddle: { x: 1, y: 2 }\n}"),
        ("", '["state", {"t": <ms>, "ball": {"x": <x>, "y": <y>}}]'),
        ("", '[null, null, "game:1", "tick", {"t": <ms>, "x": <x>, "y": <y>}]'),
        ("", '42[7,{"t":<ms>,"x":<x>,"y":<y>}]'),
        ("", '43<ms>[{"t":<ms>,"x":<x>,"y":<y>}]'),
        ("", r'42["state","{\"t\":<ms>,\"x\":<x>,\"y\":<y>}"]'),
        ("", r'{"type": "state", "body": "{\"t\": <ms>, \"ball\": [<x>, <y>]}"}'),
        ("", '42["paddle",{"x":0,"y":4}]\x1e42["state",{"t":<ms>,"x":<x>,"y":<y>}]\x1e2'),
        ("", '25:42["paddle",{"x":0,"y":4}]40:42["state",{"t":<ms>,"x":<x>,"y":<y>}]'),
        ("", 'INFO received {"t": <ms>, "ball": {"x": <x>, "y": <y>}}'),
        ("", '{\n  "t": <ms>,\n  "ball": {\n    "x": <x>,\n    "y": <y>\n  }\n}'),
    ],
)
def test_every_form_gives_the_same_ball(read, head, row):
    recording = read(written(head, row))
    assert_is_the_ball(recording)
    assert "50.25" in "".join(
        text.replace(",", ".") for _, text in recording.source.around(int(recording.lines[0]), 5)
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("head", "row"), [("Journée\nt,x,y\n", "<s>,<x>,<y>"), ("", '{"t":<s>,"x":<x>,"y":<y>,"by":"Zoé"}')]
)
def test_encodings(read, encoding, head, row):
    assert_is_the_ball(read(written(head, row), encoding))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wrap", [lambda frames: frames, lambda frames: {"size": {"x": 4}, "m": {"frames": frames}}]
)
def test_a_json_document(read, wrap, indent):
    recording = read(
        json.dumps(wrap([{"t": t, "ball": {"x": x, "y": y}} for t, x, y in BALL]), indent=indent)
    )
    assert_is_the_ball(recording)
    assert "103.5" in "".join(
        text for _, text in recording.source.around(int(recording.lines[1]) + bool(indent) * 3, 0)
    )


@pytest.mark.parametrize("indent", [None, 2])
def test_a_har_gives_its_frames_and_no_secret(read, indent):
    frames = [{"type": "send", "time": 1.7e9, "data": '40{"token":"SECRET"}'}]
    for t, x, y in BALL:
        frames.append({"type": "receive", "time": 1.7e9 + t / 1000, "data": f'42["s",{{"x":{x},"y":{y}}}]'})
        frames.append({"type": "send", "time": 1.7e9, "data": '42["move",{"x":1,"y":2}]'})
    request = {"url": "ws://game/?SECRET", "cookies": [{"name": "id", "value": "SECRET", "x": 1, "y": 2}]}
    text = json.dumps(
        {"log": {"entries": [{"request": request, "_webSocketMessages": frames}]}}, indent=indent
    )
    recording = read(text)
    assert_is_the_ball(recording)
    shown = recording.source.around(int(recording.lines[0]), 1000)
    assert [line for line, _ in shown] == recording.lines.tolist()
    assert "SECRET" not in repr((shown, recording.fields, recording.warnings))
    if indent:
        assert "100.5" in text.split("\n")[recording.lines[0] - 1]
    with pytest.raises(InputError, match="no websocket frames"):
        read(json.dumps({"log": {"entries": [{"request": request}]}}, indent=indent))


def har(*entries):
    return json.dumps({"log": {"entries": entries}}, indent=1)


def binary_frames(pack):
    data = (base64.b64encode(pack(*row)).decode() for row in BALL)
    return {"_webSocketMessages": [{"type": "receive", "opcode": 2, "data": each} for each in data]}


def test_json_in_binary_frames_is_read_and_packed_frames_say_what_to_log(read):
    text = har(binary_frames(lambda t, x, y: b"\x04" + json.dumps({"t": t, "x": x, "y": y}).encode()))
    assert_is_the_ball(read(text))
    with pytest.raises(InputError, match=r"30 websocket frames of packed binary data .* console\.log"):
        read(har(binary_frames(lambda *row: np.float32(row).tobytes())))


def test_a_har_of_long_polling(read):
    packets = [f'42["s",{{"t":{t},"x":{x},"y":{y}}}]' for t, x, y in BALL]
    bodies = ['0{"sid":"SECRET"}', *("\x1e".join(packets[at : at + 3]) for at in range(0, 30, 3))]
    recording = read(har(*({"response": {"content": {"text": body}}} for body in bodies)))
    assert_is_the_ball(recording)
    assert "SECRET" not in repr(recording.source.around(int(recording.lines[0]), 100))


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("t,id,x,y\n", "<ms>,7,<x>,<y>\n<ms>,3,<y>,<x>"),
        ("t,ball,x,y\n", "<ms>,red,<x>,<y>\n<ms>,blue,<y>,<x>"),
        ("t,ball1_x,ball1_y,ball2_x,ball2_y\n", "<ms>,<x>,<y>,<y>,<x>"),
        ("", "t=<ms> id=a1 x=<x> y=<y>\nt=<ms> id=b1 x=<y> y=<x>"),
        ("", '{"t":<ms>,"balls":[{"x":<x>,"y":<y>},{"x":<y>,"y":<x>}]}'),
        ("", '{"t":<ms>,"balls":{"a":{"x":<x>,"y":<y>},"b":{"x":<y>,"y":<x>}}}'),
    ],
)
def test_several_balls_are_told_apart(read, head, row):
    recording = read(written(head, row))
    first, second = (recording.position[:, ball].T.tolist() for ball in recording.balls)
    assert (first, second) == ([[x, y] for _, x, y in BALL], [[y, x] for _, x, y in BALL])


def test_the_number_of_a_message_tells_no_balls_apart(read):
    assert_is_the_ball(recording := read(written("", '{"id":<ms>,"t":<ms>,"x":<x>,"y":<y>}')))
    assert recording.starts == (0,)


@pytest.mark.parametrize(
    ("head", "row", "words"),
    [
        ("t,x,y\n", "<ms>,<x>,<y>", ["NaN", "-inf", "undefined", "-nan(ind)", "1e300", ""]),
        ("", '{"t":<ms>,"x":<x>,"y":<y>}', ["null", "NaN", "Infinity", '"NaN"']),
        ("", "t=<ms> x=<x> y=<y>", ["NaN", "None", "-Infinity"]),
        ("", "t=<ms> ball at (<x>, <y>)", ["nan"]),
    ],
)
def test_a_position_that_is_no_number_is_lost_and_not_skipped(read, head, row, words):
    for word in words:
        recording = read(written(head, row).replace("30.25", word).replace("28.25", word))
        assert (recording.lost, recording.warnings) == (((9, 11 + bool(head), 12 + bool(head)),), ()), word


def test_lines_of_one_kind_are_not_parsed_one_by_one(read, monkeypatch):
    parsed, record = [], console._record
    monkeypatch.setattr(console, "_record", lambda text: parsed.append(text) or record(text))
    recording = read("".join(f"frame={row} ball1_x={row % 90} ball1_y={-row % 70}\n" for row in range(5000)))
    assert (recording.position[0].tolist(), len(parsed) < 1100) == ([row % 90 for row in range(5000)], True)


def test_a_decimal_comma_counts_where_the_first_lines_have_only_zeros_after_it(read):
    text = "".join(f"x={row},{5 * (row > 400)} y=7,0\n" for row in range(500))
    assert read(text).position[0, [400, 401]].tolist() == [400, 401.5]


def test_lines_that_are_unlike_the_others_are_read_too(read):
    lines = written("", '{"t":<ms>,"ball1":{"x":<x>,"y":<y>}}').splitlines()
    lines[7] = json.dumps(dict(reversed(json.loads(lines[7]).items())))
    lines[9] = lines[9].replace("127.5", "1.275e2")
    recording = read("\n".join([*lines[:20], "hello", "", *lines[20:], ""]))
    assert_is_the_ball(recording)
    assert recording.lines.tolist() == [*range(1, 21), *range(23, 33)]


@pytest.mark.parametrize(
    ("head", "row"), [("t,x,y,spin\n", "<ms>,<x>,<y>,<s>"), ("", '{"t":<ms>,"x":<x>,"y":<y>,"spin":<s>}')]
)
def test_a_log_in_memory_gives_any_field_and_any_row(head, row):
    recording = parse_log(Lines(written(head, row), first=500), Path("live"), LogOptions())
    assert recording.lines[0] == 500 + bool(head)
    assert recording.column("spin").tolist() == [ms / 1000 for ms, _, _ in BALL]
    row = {name: float(value) for name, value in recording.row(int(recording.lines[2])).items()}
    assert row == {"t": 40, "x": 106.5, "y": 46.25, "spin": 0.04}


def test_the_user_names_the_encoding(tmp_path):
    (path := tmp_path / "game.csv").write_bytes(written("t,x,y,счёт\n", "<s>,<x>,<y>,0").encode("cp1251"))
    assert "счёт" in read_log(path, LogOptions(encoding="cp1251")).fields.available


def test_a_3d_game_is_read_in_the_plane_that_it_moves_in(read):
    recording = read(written("t,x,y,z\n", "<s>,<x>,0.25,<y>"))
    assert_is_the_ball(recording)
    assert recording.fields.axes == ("x", "z")


@pytest.mark.parametrize(
    ("times", "unit", "tick"),
    [
        (lambda row: row / 50, "s", 0.02),
        (lambda row: row * 20, "ms", 0.02),
        (lambda row: 1.7e9 + row / 50, "s", 0.02),
        (lambda row: EPOCH + row * 20, "ms", 0.02),
        (lambda row: EPOCH * 1000 + row * 20_000, None, 0.02),
        (lambda row: row, None, 1 / 60),
        (lambda row: 1.7e9 + row // 25, None, 1 / 60),
    ],
)
def test_the_time_unit_is_worked_out(read, times, unit, tick):
    recording = read("time,x,y\n" + "".join(f"{times(row)},{row},{row}\n" for row in range(60)))
    assert recording.fields.time_unit == unit
    assert np.diff(recording.time) == pytest.approx(tick, abs=1e-6)
    assert bool(recording.warnings) == (unit is None)


def test_the_user_corrects_the_fields(read):
    text = written("t,x,y,Across,Down,when\n", "<ms>,<y>,<x>,<x>,<y>,<ms>")
    recording = read(text, x="across", y="DOWN", t="when", time_unit="ms")
    assert_is_the_ball(recording)
    assert recording.fields.available == ("t", "x", "y", "Across", "Down", "when")
    assert read(text, t="").fields.t is None
    assert read(text, time_unit="s").time[1] == 20
    with pytest.raises(FieldError, match='did you mean "Across"') as error:
        read(text, x="acros")
    assert "Down" in error.value.available


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("item,price\ntea,3\n", "no ball position was found.*price"),
        ("t,x,y\n", "no row has a number"),
        ("t,x,y\n0,1,2\n0,1,1,5,2,5\n", "line 3: 6 cells"),
        ('{"a":' * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_bad_input_names_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("good", "bad"), [("x,y\n1,2\n", "oops,3\n"), ('{"x":0,"y":1}\n{"x":1,"y":2}\n', '{"x":2,"y":3,}\n')]
)
def test_a_skipped_row_gets_a_warning(read, good, bad):
    (warning,) = read(good + bad + good.split("\n")[1] + "\n").warnings
    assert "line 3: skipped 1 row" in warning


@pytest.mark.parametrize(
    "row", ["{t},{x},{y}\n", "{x};{y};{t}\r\n", '{{"t":{t},"x":{x},"y":{y}}}\n', "t={t} x={x} y={y}\n"]
)
def test_a_growing_log_is_clean_wherever_it_is_cut(tmp_path, row):
    header = "" if "t=" in row or '"' in row else row.format(t="t", x="x", y="y")
    text = header + "".join(row.format(t=t, x=x, y=y) for t, x, y, _ in play(Game(rows=700, decimals=2)).rows)
    path = tmp_path / "growing.log"
    for cut in range(len(text) - 40, len(text)):
        path.write_bytes(text[:cut].encode())
        analysis = analyze_logs([path])
        assert (analysis.findings, analysis.warnings) == ((), ()), text[cut - 30 : cut]
    assert len(analysis.logs[0].recording.time) == 700


def test_progress_rises_and_can_cancel(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text(play(Game(rows=20_000)).csv())
    shares = []
    analyze_logs([path], progress=shares.append)
    assert shares == sorted(shares) and len(shares) > 10

    def cancel(share):
        if share > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        analyze_logs([path], progress=cancel)


@pytest.mark.parametrize("row", ["t={} x={} y={}", "ball {{ t: {}, x: {}, y: {} }}", "t {}, x {}, y {}"])
def test_console_output_that_starts_at_the_origin_is_no_table(read, row):
    recording = read("".join(row.format(20 * tick, 3 * tick, -2 * tick) + "\n" for tick in range(30)))
    assert (recording.form, *recording.position[:, -1]) == ("console output", 87, -58)


@pytest.mark.parametrize("apart", [0.3, 1])
def test_milliseconds_stamped_in_bursts_are_neither_seconds_nor_ticks(read, apart):
    rows = (f"{tick // 5 * 100 + tick % 5 * apart},{3 * tick},{tick}\n" for tick in range(101))
    recording = read("t,x,y\n" + "".join(rows))
    assert (recording.fields.time_unit, recording.time[-1]) == ("ms", 2)


def test_a_time_of_day_runs_on_past_midnight(read):
    times = "23:59:59.94", "23:59:59.96", "23:59:59.98", "00:00:00.00", "00:00:00.02", "00:00:00.04"
    recording = read("".join(f"{time} x={x} y=5\n" for x, time in enumerate(times)))
    assert np.diff(recording.time) == pytest.approx([0.02] * 5)


def test_only_the_command_speaks_of_its_options(cli, tmp_path):
    (path := tmp_path / "odd.csv").write_text("a,b,c\n1,2,3\n4,5,6\n")
    with pytest.raises(FieldError) as raised:
        analyze_logs([path])
    assert "--x" not in str(raised.value)
    assert "name the ball's fields with --x and --y" in cli("analyze", path).stderr
