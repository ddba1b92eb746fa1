from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import rayscope_samples
from rayscope.scene.reading import read_scene
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.theme import LIGHT
from tests.ui.driving import LEFT, answering, click, drag, press, type_into
from tests.ui.pong_driving import hover, labels_of, pixel_of, shows, text_of, turn_wheel


@pytest.fixture
def scene(tmp_path):
    (path := tmp_path / "empty.toml").write_text("version = 1\n")
    return path


@pytest.fixture
def window(open_window, scene):
    """The defaults: from (200, 150) along (1, 3), so to (400, 750) unfolded."""
    return open_window(scene, tab="pong")


def drag_handle(window, view, key, target):
    picture = window.widget(f"pong_{view}")
    start = next(handle.pixel for handle in picture.handles(picture.camera) if handle.key == key)
    drag(
        picture.viewport(),
        start,
        start + target if isinstance(target, QPointF) else pixel_of(window, view, target),
    )


def formulas(window):
    return {step: numbers for step, _, numbers in window.widget("pong_formulas").texts()}


def test_both_views_show_the_flight_and_one_instant(window):
    assert text_of(window, "pong_outcome") == "Meets the right paddle's axis"
    assert "3.162 s and 2 bounces" in text_of(window, "pong_result")
    assert shows(window, "unfolded", (330, 540), LIGHT.green)
    assert shows(window, "mirrored", (330, 60), LIGHT.green)
    slider = window.widget("pong_slider")
    QTest.mouseClick(slider, LEFT, pos=QPoint(slider.width() // 2, 5))
    assert shows(window, "unfolded", (300, 450), LIGHT.text)
    assert shows(window, "mirrored", (300, 150), LIGHT.text)
    assert formulas(window)["shown y"].startswith("tile 1 is odd: 300 − 150")
    assert not window.document.is_modified


def test_typed_values_fill_the_formulas(window):
    for name, text in (
        ("position", "(X=100,Y=50)"),
        ("direction", "3 -4"),
        ("speed", "100"),
        ("radius", "10"),
    ):
        type_into(window, f"pong_{name}", text)
    window.tab().playback.seek(1)
    assert formulas(window) == {
        "position": "(100, 50) + (0.6, -0.8) · 1 · 100 = (160, -30)",
        "tile": "floor((-30 − 10) / 280) = -1",
        "m": "(-30 − 10) mod 280 = 240",
        "shown y": "tile -1 is odd: 300 − 10 − 240 = 50",
        "time left": "(390 − 160) / 0.6 / 100 = 3.833 s",
        "bounces": "2 walls between y = 50 and -336.67; 1 so far",
    }


@pytest.mark.parametrize(
    ("view", "key", "target", "expected"),
    [
        ("mirrored", "position", (80, 220), pytest.approx((80, 220), abs=1.5)),
        ("mirrored", "position", (-30, 320), (0, 300)),
        ("unfolded", "position", (80, 220), pytest.approx((80, 220), abs=3)),
        ("mirrored", "direction", (140, 70), pytest.approx((-0.6, -0.8), abs=0.02)),
        ("mirrored", "direction", (201, 40), (0, -1)),
        ("unfolded", "direction", (350, 350), pytest.approx((0.6, 0.8), abs=0.02)),
        ("mirrored", "speed", QPointF(5, 15), pytest.approx(400, rel=0.05)),
        ("mirrored", "field", (150, 200), pytest.approx((150, 200), abs=1.5)),
        ("mirrored", "radius", (20, 20), pytest.approx(20, abs=1)),
    ],
)
def test_a_drag_is_one_undo_step(window, view, key, target, expected):
    first = window.document.scene
    drag_handle(window, view, key, target)
    assert getattr(window.document.scene.pong, key) == expected
    press(window, "Ctrl+Z")
    assert window.document.scene == first
    assert text_of(window, "pong_position") == "200, 150"


def test_hovering_marks_the_same_point_in_the_other_view(window):
    hover(window, "unfolded", (100, 500))
    assert shows(window, "mirrored", (100, 100), LIGHT.teal, within=9)
    hover(window, "mirrored", (380, 90))
    assert shows(window, "unfolded", (380, 690), LIGHT.teal, within=9)
    assert not shows(window, "mirrored", (100, 100), LIGHT.teal, within=9)


def test_bad_input_is_refused_and_the_flight_stays(window):
    type_into(window, "pong_direction", "0, 0")
    assert text_of(window, "status") == "Direction must not be zero"
    assert text_of(window, "pong_direction") == "1, 3"


def test_flights_that_reach_no_paddle_say_so(window):
    type_into(window, "pong_timeout", "2")
    assert text_of(window, "pong_outcome").startswith("Timed out")
    type_into(window, "pong_direction", "0, 1")
    assert text_of(window, "pong_outcome").startswith("Infinite")
    assert "direction · n = 0" in formulas(window)["time left"]


def test_a_flight_that_starts_on_its_axis_is_shown(window):
    type_into(window, "pong_position", "400, 40")
    assert "After 0 s" in text_of(window, "pong_result")
    assert shows(window, "mirrored", (400, 40), LIGHT.text)


def test_a_pin_holds_breaks_and_goes(window):
    click(window, "pong_pin")
    assert "holds" in text_of(window, "pong_pin_state")
    assert set(window.document.scene.pong.expect) == {"outcome", "side", "bounces", "time", "mirrored"}
    type_into(window, "pong_direction", "-1, 3")
    assert 'side: expected "right", got "left"' in text_of(window, "pong_pin_differences")
    click(window, "pong_unpin")
    assert window.document.scene.pong.expect is None


def test_a_million_bounces_are_a_band_that_opens_into_tiles(open_window):
    window = open_window("many_bounces")
    assert shows(window, "mirrored", (200, 220), "#b3d7c8")
    assert not shows(window, "mirrored", (50, 220), "#b3d7c8")
    turn_wheel(window, "unfolded", (286, 186_000_240), 22)
    low, high = window.widget("pong_unfolded").camera.visible[1]
    assert 300 < high - low < 9000
    press(window, ".")
    assert shows(window, "unfolded", (286.5, 186_500_150), LIGHT.text)
    press(window, "F")
    assert shows(window, "unfolded", (250, 150_000_150), LIGHT.green)


def test_dragging_the_background_pans_and_y_can_point_up(window):
    before = pixel_of(window, "mirrored", (50, 50))
    drag(window.widget("pong_mirrored").viewport(), before, before + QPointF(40, 30))
    assert (pixel_of(window, "mirrored", (50, 50)) - before).toPoint() == QPoint(40, 30)
    assert not window.document.is_modified
    click(window, "pong_y_up")
    assert pixel_of(window, "mirrored", (0, 300)).y() < pixel_of(window, "mirrored", (0, 0)).y()
    assert shows(window, "mirrored", (330, 60), LIGHT.green)


def test_the_users_own_answer_is_marked_until_the_launch_changes(open_window, scene):
    scene.write_text("[pong]\ndirection = [0.6, -0.8]\ntime = 1.25\ngot = [350, -50]\n")
    window = open_window(scene)
    assert "gave (350, -50). The right answer is (350, 50)" in text_of(window, "pong_got")
    assert shows(window, "mirrored", (350, -50), LIGHT.red, within=10)
    press(window, ".")
    assert window.stamped_scene().pong.time == 1.25
    type_into(window, "pong_speed", "100")
    assert not window.widget("pong_got").isVisible()


def test_the_mode_and_the_playhead_are_saved_outside_undo(open_window, window, scene):
    click(window, "pong_mode_rally")
    window.tab().playback.seek(7)
    assert window.document.undo_label is None
    with answering():
        press(window, "Ctrl+S")
    assert (read_scene(scene).pong.mode, read_scene(scene).pong.time) == ("rally", 7)
    again = open_window(scene)
    assert again.widget("pong_mode_rally").isChecked()
    assert text_of(again, "pong_time").startswith("7.00 s")


@pytest.mark.parametrize("sample", ["negative_y", "lag", "faulty_log"])
def test_a_change_of_theme_leaves_nothing_behind(open_window, sample):
    window = open_window(sample)
    grab(window)
    window.choose_theme("dark")
    changed = grab(window)
    assert changed == grab(open_window(sample, theme="dark"))


def test_the_keyboard_reaches_pans_and_zooms_both_views(window):
    unfolded, mirrored = window.widget("pong_unfolded"), window.widget("pong_mirrored")
    unfolded.setFocus()
    QTest.keyClick(unfolded, Qt.Key.Key_Tab)
    assert window.focusWidget() is mirrored
    before = pixel_of(window, "mirrored", (200, 150))
    QTest.keyClick(mirrored, Qt.Key.Key_Right)
    assert pixel_of(window, "mirrored", (200, 150)).x() == pytest.approx(before.x() - 40)
    scale = mirrored.camera.scale[0]
    QTest.keyClick(mirrored, Qt.Key.Key_Plus)
    assert mirrored.camera.scale[0] == pytest.approx(1.3 * scale)


@pytest.mark.parametrize("sample", ["many_bounces.toml", "lag.toml", "faulty_game.csv"])
def test_zoom_and_pan_are_saved_with_the_scene(open_window, tmp_path, sample):
    window = open_window(Path(rayscope_samples.__file__).parent / sample, tab="pong")
    window.wait_until_idle()
    for view in ("unfolded", "mirrored"):
        turn_wheel(window, view, (300, 100), 5)
        for _ in range(9):
            QTest.keyClick(window.widget(f"pong_{view}"), Qt.Key.Key_Down)
    window.document.save(tmp_path / "zoomed.toml", window.stamped_scene())
    again = open_window(tmp_path / "zoomed.toml", tab="pong")
    again.wait_until_idle()
    for name in ("pong_unfolded", "pong_mirrored"):
        saved, shown = (sum(each.widget(name).camera.visible, ()) for each in (window, again))
        assert shown == pytest.approx(saved, rel=1e-4)
    press(again, "F")
    assert again.stamped_scene().pong.mirrored_camera is None


def test_handles_and_letters_say_what_they_are(window):
    assert {"start", "direction", "speed 200", "field 400 × 300"} <= set(labels_of(window, "mirrored"))
    assert "H: the field's height" in text_of(window, "pong_formulas_letters").replace("\xa0", " ")
