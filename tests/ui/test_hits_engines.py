import pytest

from tests.formats.rig_texts import write
from tests.games.mdl_files import source
from tests.games.unity_files import UNPACKED, add
from tests.ui.driving import answering, click, click_row, press, type_into
from tests.ui.hits_driving import text


@pytest.mark.parametrize(
    ("make", "old", "heading"),
    [
        (lambda folder: add(folder, "A.prefab", UNPACKED), "0.1", "These lines will change"),
        (lambda folder: write(folder, "a.mdl", source(rest=(0, 0, 0, 2))), "2", "These values will change"),
    ],
)
def test_a_save_and_its_undo(open_window, tmp_path, make, old, heading):
    path = make(tmp_path)
    window, before = open_window(path), path.read_bytes()
    click_row(window, "zones_table", 1)
    type_into(window, "zone_radius", "0.5")
    with answering("Save") as said:
        click(window, "save_back")
    assert heading in said[0]
    assert (path.read_bytes() != before, window.document.is_modified) == (True, False)
    press(window, "Ctrl+Z")
    assert text(window, "zone_radius") == old
    with answering("Save"):
        click(window, "save_back")
    assert path.read_bytes() == before
