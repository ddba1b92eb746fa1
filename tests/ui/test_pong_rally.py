from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from rayscope.scene.pong_tables import play_rally
from rayscope_samples import sample_path
from rayscope_ui.theme import LIGHT
from tests.ui.driving import LEFT, answering, choose, click, click_row, press, reach, type_into
from tests.ui.pong_driving import chosen_row, hover, labels_of, shows, text_of


def test_the_table_and_the_count_are_the_commands(open_window, cli):
    window, report = open_window("rally"), cli("rally", sample_path("rally"), "--json").report
    listed = [row[1:3] for row in window.widget("rally_events").texts()]
    assert listed == [[event["kind"], event["cause"]] for event in report["events"]]
    assert text_of(window, "rally_count") == f"{report['messages']} messages instead of 2,400"


def test_a_row_goes_to_its_time_and_the_unfolded_view_follows_the_flight(open_window):
    window = open_window("rally")
    click_row(window, "rally_events", 0)
    assert shows(window, "unfolded", (200, 800), LIGHT.green)
    click_row(window, "rally_events", 1)
    assert text_of(window, "pong_time").startswith("3.00 s")
    assert chosen_row(window, "rally_events")[1:3] == ["timer", "infinite"]
    assert shows(window, "mirrored", (200, 180), LIGHT.text)
    assert not shows(window, "unfolded", (200, 500), LIGHT.green)
    press(window, ",")
    assert chosen_row(window, "rally_events")[1:3] == ["message", "serve"]
    assert reach(window, "rally_formulas").texts()[4][2].startswith("direction · n = 0")


def test_the_clients_ball_is_drawn_apart_until_the_clocks_are_synchronised(open_window):
    window = open_window("lag")
    type_into(window, "rally_jitter_ms", "0")
    window.tab().playback.seek(0.2)
    ahead = 200 + 0.64 * 260 * 0.32, 150 + 0.768 * 260 * 0.32
    assert shows(window, "mirrored", ahead, LIGHT.violet, within=9)
    before = text_of(window, "rally_summary")
    click(window, "rally_clock_sync")
    assert not shows(window, "mirrored", ahead, LIGHT.violet, within=9)
    assert text_of(window, "rally_summary") != before
    plot = window.widget("rally_error")
    QTest.mouseClick(plot.viewport(), LEFT, pos=QPoint(plot.width() - 16, 40))
    assert 19 < window.tab().playback.time < 20


def test_settings_are_edits_that_undo(open_window):
    window = open_window("negative_y")
    first = window.document.scene
    click(window, "pong_mode_rally")
    click(window, "rally_pin")
    choose(window, "rally_right", "Cheat")
    assert "overruled" in {row[1] for row in window.widget("rally_events").texts()}
    assert "broken" in text_of(window, "rally_pin_state")
    type_into(window, "rally_seconds", "1e6")
    assert "rally.seconds" in text_of(window, "status").lower()
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert window.document.scene == first


def test_a_rally_past_the_limit_says_so_in_place(open_window):
    window = open_window("rally")
    type_into(window, "pong_timeout", "0.00001")
    assert "limit of 20,000 flights" in text_of(window, "rally_summary")
    press(window, "Ctrl+Z")
    assert window.widget("rally_events").texts()


def test_what_is_played_with_the_mouse_replays(open_window, qtbot):
    window = open_window("lag")
    playback = window.tab().playback
    click(window, "rally_mouse")
    hover(window, "mirrored", (100, 200))
    click(window, "pong_y_up")
    playback.set_speed(4)
    qtbot.waitUntil(lambda: playback.time > 3)
    assert shows(window, "mirrored", (-3, 225), LIGHT.accent, within=1)
    seen = window.widget("rally_events").texts()
    press(window, "Space")
    scene = window.document.scene
    assert (scene.rally.left, scene.rally.inputs[-1][1]) == ("mouse", 200)
    assert window.widget("rally_events").texts()[: len(seen)] == seen
    assert play_rally(scene.pong, scene.rally).paddles[0].at(3) == 200
    assert playback.looping
    press(window, "Ctrl+Z")
    assert window.document.scene.rally.inputs == ()


def test_opening_another_scene_ends_the_play_and_takes_none_of_it(open_window):
    window = open_window("lag")
    click(window, "rally_mouse")
    with answering("Discard"):
        window.files.open_sample("lag")
    assert not window.document.is_modified
    assert text_of(window, "rally_mouse") == "Play with the mouse"


def test_a_hit_that_the_server_calls_a_miss_shows_both_paddles(open_window):
    window = open_window("late_ball")
    assert "as the player sees it" in labels_of(window, "mirrored")
    assert "that the server called a miss" in text_of(window, "rally_summary")
    assert ["overruled", "lag"] in [row[1:3] for row in window.widget("rally_events").texts()]
    click(window, "rally_late_view")
    assert "called a miss" not in text_of(window, "rally_summary")
    assert not window.widget("rally_resend_ms").isVisible()
    type_into(window, "rally_loss_percent", "30")
    assert "lost" in {row[1] for row in window.widget("rally_events").texts()}
    assert window.widget("rally_resend_ms").isVisible()


def test_a_long_rally_is_played_aside_and_opens_at_its_saved_time(open_window, tmp_path):
    (scene := tmp_path / "long.toml").write_text("version = 1\n[pong]\ntime = 500\n[rally]\nseconds = 600\n")
    window = open_window("lag")
    window.files.open([scene])
    assert text_of(window, "rally_count") == "Playing the rally…"
    window.wait_until_idle()
    assert text_of(window, "rally_count").endswith("instead of 36,000")
    assert text_of(window, "pong_time") == "500.00 s of 600.00"
