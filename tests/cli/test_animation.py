import numpy as np
import pytest
from PIL import Image, ImageSequence

from rayscope_samples import sample_path

pytestmark = pytest.mark.usefixtures("qapp")


def frames_of(path):
    with Image.open(path) as gif:
        return [
            (np.array(each.convert("RGB"), int), each.info["duration"])
            for each in ImageSequence.Iterator(gif)
        ]


def test_each_frame_is_the_picture_of_its_instant_and_the_bytes_repeat(cli, tmp_path):
    flight = ("render", sample_path("soldier"), "--tab", "pong", "--view", "pictures")
    film = (*flight, "--time", "1", "--seconds", "1", "--fps", "5")
    report = cli(*film, "-o", tmp_path / "a.gif", "--json").report
    assert (report["frames"], report["start"], report["end"]) == (5, 1, 2)
    frames = frames_of(tmp_path / "a.gif")
    assert [duration for _, duration in frames[:-1]] == [200] * 4
    cli(*flight, "--time", "1.5", "-o", tmp_path / "still.png")
    still = np.array(Image.open(tmp_path / "still.png").convert("RGB"), int)
    errors = [np.abs(pixels - still).max() for pixels, _ in frames]
    assert errors[2] < 24 < 100 < min(errors[:2] + errors[3:])
    assert (frames[2][0] == still).mean() > 0.97
    cli(*film, "-o", tmp_path / "b.gif")
    assert (tmp_path / "a.gif").read_bytes() == (tmp_path / "b.gif").read_bytes()


def test_the_animation_of_a_finding_rests_on_it(cli, tmp_path):
    log = sample_path("faulty_log")
    time = cli("analyze", log, "--json").report["findings"][1]["time"]
    options = ("--finding", "2", "--fps", "2", "--view", "mirrored", "--json")
    report = cli("render", log, "-o", tmp_path / "a.gif", *options).report
    assert (report["start"], report["end"]) == pytest.approx((time - 1.5, time + 1.5))
    assert max(duration for _, duration in frames_of(tmp_path / "a.gif")) == 2000


def test_the_camera_goes_round_a_character_that_stands_still(cli, tmp_path):
    cli(
        "render",
        sample_path("Soldier.uc"),
        "--clip",
        "",
        "--view",
        "viewport",
        "--fps",
        "1",
        "-o",
        tmp_path / "a.gif",
    )
    frames = [pixels for pixels, _ in frames_of(tmp_path / "a.gif")]
    assert len(frames) == 4 and all((each != frames[0]).mean() > 0.01 for each in frames[1:])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("-o", "a.gif", "--fps", "60"), "1 to 50 frames a second"),
        (("-o", "a.gif", "--speed", "0"), "speed must be above 0"),
        (("-o", "a.gif", "--seconds", "40"), "may have 434 frames, and this would have 1,000"),
        (("-o", "a.gif", "--time", "50"), "before the timeline's end"),
        (("-o", "a.gif", "--turn", "90"), "only round a character"),
        (("-o", "a.gif", "--finding", "1"), "only a log or a character has findings"),
        (("-o", "a.png", "--fps", "5"), "--fps is for an animation"),
    ],
)
def test_limits_and_bad_options_are_named(cli, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    result = cli("render", sample_path("rally"), *options)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output
    assert not list(tmp_path.iterdir())
