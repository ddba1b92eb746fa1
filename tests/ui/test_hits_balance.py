"""The Balance page, on flat plates whose shares are worked out by hand."""

import csv

import pytest
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from rayscope.scene.reading import read_scene
from rayscope_ui.theme import theme
from tests.formats.rig_texts import write
from tests.ui.driving import LEFT, answering, choose, click, press, reach, trigger, type_into
from tests.ui.hits_driving import pixel_of, rows, text

BONE = '$definebone root "" 0 0 0 0 0 0\n'
FRONT, BACK = "$hbox 2 root 0 0 0 1 10 20\n", "$hbox 2 root -3 0 0 -2 10 5\n"
HEAD = "$hbox 1 root 0 3 20 1 7 25\n"
SCENE = '[rig]\nfiles = ["plates.qc"]\nfront = "x"\n[trace]\nrule = "sum"\n'


@pytest.fixture
def window(open_window, tmp_path):
    """A rifle of 40 against a plate, behind whose lowest quarter lies a second one."""
    write(tmp_path, "plates.qc", BONE + FRONT + BACK + HEAD)
    rifle = '[[balance.weapons]]\nname = "rifle"\ndamage = 40\n[view]\npage = "balance"\n'
    return open_window(write(tmp_path, "man.toml", SCENE + rifle))


def click_cell(window, row, column):
    table = reach(window, "balance_table")
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, column)).center())
    window.wait_until_idle()


def page_title(window):
    pages = window.widget("hits_pages")
    return next(title for at in range(pages.count()) if (title := pages.tabText(at)).startswith("Balance"))


def test_a_cell_shows_the_patch_that_kills_sooner(window):
    assert rows(window, "balance_table") == [["man", "rifle", "40", "1", "2 (25%), 3 (75%)", ""]]
    click_cell(window, 0, 4)
    assert text(window, "verdict") == "rifle on man's torso: 2 shots on 25%, 3 shots on 75%"
    image = window.widget("viewport").grab().toImage()
    upper, also_upper, head = (
        image.pixelColor(pixel_of(window, point)) for point in ((1, 3, 15), (1, 7, 8), (1, 4, 23))
    )
    assert upper == also_upper != image.pixelColor(pixel_of(window, (1, 7, 2)))
    assert head == QColor(theme().raised)


def test_a_target_is_marked_while_it_is_missed_and_is_saved(window, tmp_path):
    click_cell(window, 0, 4)
    click(window, "target_add")
    assert rows(window, "targets") == [["✗ torso: 3, on 95% of it"]]
    assert rows(window, "balance_table")[0][4] == "✗ 2 (25%), 3 (75%)"
    assert page_title(window) == "Balance: 1 missed"
    selected = window.widget("targets").grab().toImage()
    inks = (selected.pixelColor(x, y) for x in range(100) for y in range(22))
    assert any(ink.red() > ink.blue() + 100 for ink in inks)
    type_into(window, "target_share", "70")
    assert (rows(window, "balance_table")[0][4][0], page_title(window)) == ("✓", "Balance")
    type_into(window, "target_weapons", "rifle")
    type_into(window, "weapon_name", "carbine")
    press(window, "Ctrl+S")
    (target,) = read_scene(tmp_path / "man.toml").balance.targets
    assert (target.type, target.shots, target.share, target.weapons) == ("torso", 3, 0.7, "carbine")

    reach(window, "zones_table")
    choose(window, "zone", "0")
    type_into(window, "zone_multiplier", "2")
    assert page_title(window) == "Balance: 1 missed"


def test_a_bullets_class_and_a_second_character_join_the_table_and_its_csv(window, tmp_path):
    slug = write(tmp_path, "Slug.uc", "class Slug extends Object;\ndefaultproperties\n{\nDamage=50\n}")
    with answering(slug):
        click(window, "weapon_open")
    write(tmp_path, "thin.qc", BONE + FRONT + '$include "head.qci"\n')
    with answering(write(tmp_path, "thin.toml", SCENE.replace("plates", "thin"))):
        click(window, "character_add")
    assert "head.qci" in text(window, "hits_warnings")
    type_into(window, "weapon_name", "=slug")
    assert [row[:5] for row in rows(window, "balance_table")[2:]] == [
        ["thin", "rifle", "40", "", "3"],
        ["thin", "=slug", "50", "", "2"],
    ]
    click_cell(window, 2, 4)
    assert window.widget("beside").isVisible()
    assert text(window, "weapon_name") == "rifle"
    with answering(tmp_path / "table.csv"):
        click(window, "balance_export")
    last = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))[-1]
    assert (last["character"], last["weapon"], last["shots"]) == ("thin", "'=slug", "2")

    slug.unlink()
    trigger(window, "reload")
    assert "Slug.uc" in window.widget("balance_table").empty_text
    assert page_title(window) == "Balance: not checked"


def test_a_weapon_is_added_guarded_and_deleted(window):
    click(window, "weapon_add")
    before = window.document.scene
    for field, typed, said in (
        ("weapon_name", "Rifle", "name of its own"),
        ("weapon_damage", "-1", "0 or more"),
        ("weapon_damage", "", "number"),
        ("balance_direction", "0 0 0", "zero"),
    ):
        type_into(window, field, typed)
        assert (said in text(window, "status"), window.document.scene) == (True, before)
    type_into(window, "weapon_damage", "100")
    assert rows(window, "balance_table")[1] == ["man", "weapon 1", "100", "1", "1", ""]
    click(window, "weapon_delete")
    assert (len(rows(window, "balance_table")), window.document.is_modified) == (1, False)
