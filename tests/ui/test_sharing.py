import shutil
import subprocess

import pytest
from PIL import Image
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from websockets.sync.client import connect

from rayscope_samples import sample_path
from tests.hits.box_man import write_man
from tests.hits.test_audit_mesh import THICK_CALF, WAIST
from tests.ui.driving import LEFT, answering, click, click_row, press, reach, trigger
from tests.ui.hits_driving import text
from tests.ui.test_live import LINES, LOG, listening, shows_line


@pytest.fixture
def log(tmp_path):
    return tmp_path / shutil.copy(sample_path("faulty_game.csv"), tmp_path)


def test_a_logs_finding_is_copied_saved_and_reported_as_the_command_does(open_window, log, cli, tmp_path):
    window = open_window(log)
    click_row(window, "log_findings", 1)
    click(window, "log_copy_finding")
    assert QApplication.clipboard().text() == cli("report", log, "--finding", "2").stdout

    (tmp_path / "case_slice.csv").write_text("mine")
    with answering(tmp_path / "case.toml", "Cancel"):
        click(window, "log_save_case")
    assert (tmp_path / "case_slice.csv").read_text() == "mine" and not (tmp_path / "case.toml").exists()
    with answering(tmp_path / "case.toml", "Replace"):
        click(window, "log_save_case")
    assert "give the same phantom_bounce finding" in text(window, "status")

    with answering(tmp_path / "window.html"):
        trigger(window, "report")
    cli("report", log, "-o", tmp_path / "command.html")
    assert (tmp_path / "window.html").read_bytes() == (tmp_path / "command.html").read_bytes()

    window.files.open([tmp_path / "case.toml"])
    window.wait_until_idle()
    assert text(window, "log_evidence").startswith("Phantom bounce")


def test_an_audits_finding_is_copied_and_the_character_reported(open_window, tmp_path):
    window = open_window(write_man(tmp_path, THICK_CALF, WAIST, {"idle": (0, 0)}))
    press(window, "Ctrl+K")
    assert text(window, "status").startswith("First click a finding")
    reach(window, "audit_table")
    window.wait_until_idle()
    click_row(window, "audit_table", 0)
    click(window, "audit_copy_finding")
    assert QApplication.clipboard().text().startswith("### Asymmetry: in every pose")
    with answering(tmp_path / "page.html"):
        trigger(window, "report")
    assert "half width 5 against 3" in (tmp_path / "page.html").read_text("utf-8")


def test_a_flight_is_recorded_while_the_window_stays_as_it_is(open_window, tmp_path):
    (scene := tmp_path / "quick.toml").write_text("version = 1\n[pong]\nspeed = 3000\ntime = 0.1\n")
    window = open_window(scene)
    with answering("Record…", tmp_path / "flight.gif"):
        trigger(window, "record")
    with Image.open(tmp_path / "flight.gif") as gif:
        # The flight takes 200 · √10 / 3000 = 0.21 s.
        assert (gif.n_frames, gif.width) == (5, window.tab().views()["pictures"].width())
    assert (text(window, "status"), window.tab().playback.time) == ("Wrote flight.gif", 0.1)


def test_cancelling_ends_the_recording_and_writes_nothing(open_window, tmp_path, qtbot, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    window = open_window("rally")
    height = window.tab().height()
    with answering("Record…", tmp_path / "rally.gif"):
        window.findChild(QAction, "action_record").trigger()
    qtbot.waitUntil(lambda: bool(started))
    assert window.widget("record_progress").isVisible()
    assert window.tab().height() == height
    QTest.mouseClick(window.widget("record_cancel"), LEFT)
    qtbot.waitUntil(lambda: started[0].returncode is not None)
    assert started[0].returncode != 0 and not list(tmp_path.iterdir())
    assert not window.widget("record_progress").isVisible()


def test_a_running_games_finding_is_saved_as_a_case(open_window, qtbot, cli, tmp_path):
    window = open_window("soldier")
    with connect(listening(window), proxy=None) as game:
        click(window, "live_pause")
        game.send("".join(LINES[:800]))
        qtbot.waitUntil(shows_line(window, 800), timeout=30_000)
        game.send("".join(LINES[800:1300]))
        qtbot.waitUntil(shows_line(window, LOG.struck[0]), timeout=30_000)
        with answering(tmp_path / "case.toml"):
            trigger(window, "save_case")
        with answering(tmp_path / "page.html"):
            trigger(window, "report")
        trigger(window, "record")
        assert "save the recording" in text(window, "status")
    assert [each["kind"] for each in cli("analyze", tmp_path / "case.toml", "--json").report["findings"]] == [
        "teleport"
    ]
    assert f"line {LOG.struck[0]}" in (tmp_path / "page.html").read_text("utf-8")
