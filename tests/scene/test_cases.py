"""A case is judged by what the game did: its rows are the game's own, and give the finding again."""

import csv
import json

import pytest

from rayscope.errors import InputError
from rayscope.progress import Cancelled
from rayscope.scene.checking import check_scene
from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import analyze_logs, logs_of
from rayscope.scene.opening import open_scene
from rayscope.scene.sharing.case import make_case
from rayscope.scene.sharing.privacy import without_folders
from tests.pong.arenas import box, table
from tests.pong.game import FAULTS, Game, Log, any_game, play
from tests.pong.test_trajectory_messages import messages


@pytest.fixture
def elsewhere(tmp_path):
    """Saves each finding of these logs, and analyses the saved files alone. Yields kinds and source lines."""

    def run(*logs, **declared):
        paths = [tmp_path / f"log{at}.txt" if isinstance(log, str) else log for at, log in enumerate(logs)]
        for path, log in zip(paths, logs, strict=True):
            if isinstance(log, str):
                path.write_text(log)
        settings = LogSettings(**declared)
        whole, results = analyze_logs(paths, settings), []
        for finding in whole.findings:
            scene = tmp_path / "case.toml"
            for path, data in make_case(whole, finding, settings).files(scene).items():
                path.write_bytes(data)
            files, saved = logs_of([scene])
            rows = list(csv.DictReader(files[-1].read_text().splitlines()))
            again = analyze_logs(files, saved).findings
            own = [
                (each.kind, int(rows[each.line - 2]["source_line"]))
                for each in again
                if each.log == len(files) - 1
            ]
            assert (finding.kind, finding.line) in own
            assert check_scene(open_scene(scene)).checks[0].passed
            results.append((finding.kind, finding.line, rows))
        return results

    return run


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found_again_in_a_slice_of_the_games_own_rows(elsewhere, fault):
    log = play(Game(rows=2600, faults=((fault, 900),)))
    rows = next(rows for kind, _, rows in elsewhere(log.csv()) if kind == FAULTS[fault])
    assert len(rows) < (2200 if fault in ("vertical", "freeze_for_good") else 500)
    for row in rows:
        time, x, y, _ = log.rows[int(row["source_line"]) - 2]
        assert (float(row["ball_x"]), float(row["ball_y"])) == (x, y)
        assert float(row["t"]) == pytest.approx(time, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_any_games_findings_travel(elsewhere, seed):
    faults = (("rattle", 300), ("teleport", 700), ("through_wall", 1100))
    assert elsewhere(play(any_game(seed, rows=1500, faults=faults)).csv())


def test_the_case_declares_the_wall_that_its_rows_never_show(elsewhere, tmp_path):
    ((kind, _, rows),) = elsewhere(play(Game(faults=(("through_wall", 900),))).csv())
    assert (kind, len(rows) < 200) == ("tunnelling", True)
    assert open_scene(tmp_path / "case.toml").scene.log.limits == pytest.approx((0, 300), abs=0.01)
    assert "Learnt from the whole log: walls, limits" in (tmp_path / "case.toml").read_text()


def test_a_desync_keeps_both_logs_and_their_clocks(elsewhere, tmp_path):
    client = play(Game(faults=(("phantom_y", 900),)))
    late = Log(client.game, [(time + 3600.25, *rest) for time, *rest in client.rows[50:]])
    kind, line, rows = elsewhere(play(Game()).csv(), late.csv())[0]
    assert (kind, line) == ("desync", client.struck[0] - 50)
    assert len(rows) < 1000
    assert analyze_logs(*logs_of([tmp_path / "case.toml"])).clock_offset == pytest.approx(3600.25, abs=0.01)


def test_a_trajectory_message_keeps_its_neighbours(elsewhere):
    sent = list(messages(count=40))
    sent[20]["position"]["y"] = (sent[20]["position"]["y"] + 90) % 300
    kind, line, rows = elsewhere("".join(json.dumps(each) + "\n" for each in sent), field=(400, 300))[0]
    assert (kind, line) == ("discontinuity", 21)
    assert len(rows) < 12


def test_rows_without_a_position_are_kept(elsewhere):
    lines = play(Game()).csv().splitlines()
    lines[700:703] = [line.partition(",")[0] + ",NaN,NaN" for line in lines[700:703]]
    ((kind, line, rows),) = elsewhere("\n".join(lines) + "\n")
    assert (kind, line) == ("not_finite", 701)
    assert [row["source_line"] for row in rows if row["ball_x"] == "NaN"] == ["701", "702", "703"]


def test_a_second_ball_and_a_third_axis_are_kept(elsewhere):
    sound, faulty = play(Game(seed=1)).rows, play(Game(seed=2, faults=(("teleport", 900),))).rows
    both = [(one[0], *one[1:3], *other[1:3]) for one, other in zip(sound, faulty, strict=True)]
    ((kind, _, rows),) = elsewhere(table(both, "t,ball1_x,ball1_y,ball2_x,ball2_y"))
    assert (kind, {row["ball_id"] for row in rows}) == ("teleport", {"1", "2"})
    deep = [list(row) for row in box(axes=3)]
    deep[800][3] += 40
    assert "ball_z" in elsewhere(table(deep, "t,x,y,z"))[0][2][0]


def test_a_finding_that_the_rows_do_not_give_is_refused_and_the_work_can_be_cancelled(tmp_path):
    (log := tmp_path / "game.csv").write_text(play(Game(rows=400, faults=(("teleport", 200),))).csv())
    whole = analyze_logs([log])
    with pytest.raises(InputError, match="no case is saved"):
        make_case(
            whole, type(whole.findings[0])(**whole.report()["findings"][0] | {"kind": "stuck"}), LogSettings()
        )

    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        make_case(whole, whole.findings[0], LogSettings(), cancel)


def test_every_finding_of_real_games_travels(elsewhere, shared):
    assert sum(len(elsewhere(log)) for log in sorted((shared / "reported").glob("*.csv"))) > 5


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("{folder}/a.uc, line 3: no bone", "a.uc, line 3: no bone"),
        ("it includes /home/ann/secret/b.qc", "it includes b.qc"),
        (r'no texture "C:\Users\Ann Lee\game\c.png"', 'no texture "c.png"'),
        (
            "res://enemies/d.tscn names Body/Skeleton/Head, 1/2",
            "res://enemies/d.tscn names Body/Skeleton/Head, 1/2",
        ),
    ],
)
def test_folders_are_left_out(tmp_path, text, shown):
    folder = tmp_path / "Ann's (new) game"
    assert without_folders(text.format(folder=folder), [folder / "a.uc"]) == shown
