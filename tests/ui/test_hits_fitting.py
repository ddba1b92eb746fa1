"""The Fit button, its options, and Make this shot hit."""

from PySide6.QtTest import QTest

from tests.ui.driving import LEFT, choose, click, click_row, press, trigger, type_into
from tests.ui.hits_driving import hits, text, zone_named


def zones(window):
    return window.document.setup.character.zones


def test_a_fit_follows_its_options_and_is_one_undo_step(open_window):
    window = open_window("ranger.glb")
    assert not window.widget("fit_max_zones").isVisible()
    click(window, "zone_fit_options")
    assert not window.widget("fit_compiler").isVisible()
    type_into(window, "fit_max_zones", "0")
    assert "1 to 100" in text(window, "status")
    type_into(window, "fit_max_zones", "2")
    for shape in ("cylinder", "capsule", "sphere", "box"):
        click(window, f"fit_{shape}")
    assert "at least one shape" in text(window, "status")
    click(window, "zone_fit")
    assert [(zone.type, zone.shape) for zone in zones(window)] == [("head", "box"), ("torso", "box")]
    assert "frames that the fit did not see" in text(window, "fit_outcome")

    head, trunk = zones(window)
    choose(window, "zone", f"{head.index}  Head")
    choose(window, "fit_generosity", "very generous")
    click(window, "zone_refit")
    assert (sum(zones(window)[0].size) > sum(head.size), zones(window)[1]) == (True, trunk)
    press(window, "Ctrl+Z")
    assert (zones(window), window.widget("fit_outcome").isVisible()) == ((head, trunk), False)
    press(window, "Ctrl+Z")
    assert not zones(window)


def test_a_fit_ends_with_no_edit_when_it_is_cancelled_or_the_rig_changes(open_window):
    window = open_window("ranger.glb")
    QTest.mouseClick(window.widget("zone_fit"), LEFT)
    assert window.widget("fit_progress").isVisible()
    click(window, "fit_cancel")
    assert (zones(window), window.widget("fit_progress").isVisible()) == ((), False)
    QTest.mouseClick(window.widget("zone_fit"), LEFT)
    QTest.mouseClick(window.widget("zone_add"), LEFT)
    window.wait_until_idle()
    assert (len(zones(window)), "Fitting was stopped" in text(window, "status")) == (1, True)


def test_making_a_shot_hit_shows_what_changed_and_is_one_undo_step(open_window):
    window = open_window()
    click_row(window, "shots", 2)
    choose(window, "zone", "1  head")
    before = zone_named(window, "head")
    click(window, "shot_make_hit")
    assert hits(window) == ["head"]
    assert f"radius: 6.5 → {zone_named(window, 'head').radius:g}" in text(window, "make_hit_outcome")
    assert not window.widget("shot_make_hit").isVisible()
    trigger(window, "shot_make_hit")
    assert text(window, "make_hit_outcome") == "The shot counts for head already"
    press(window, "Ctrl+Z")
    assert (zone_named(window, "head"), hits(window)) == (before, [])
    assert not window.widget("make_hit_outcome").isVisible()
