import pytest

from tests.hits.box_man import write_man
from tests.hits.test_audit_mesh import THICK_CALF, WAIST
from tests.ui.driving import click, click_row, press, reach
from tests.ui.hits_driving import rows, text


@pytest.fixture
def window(open_window, tmp_path):
    window = open_window(write_man(tmp_path, THICK_CALF, WAIST, {"idle": (0, 0), "stretch": (0, 8)}))
    reach(window, "audit_table")
    window.wait_until_idle()
    return window


def test_a_finding_is_accepted_reopened_and_undone(window):
    assert not window.widget("audit_accept").isEnabled()
    click_row(window, "audit_table", 0)
    click(window, "audit_accept")
    assert text(window, "audit_summary").startswith("0 findings, and 1 accepted")
    assert rows(window, "audit_table")[0][2].startswith("Accepted.")
    click_row(window, "audit_table", 0)
    assert text(window, "audit_accept") == "Reopen"
    click(window, "audit_accept")
    assert text(window, "audit_summary").startswith("1 finding in")
    press(window, "Ctrl+Z")
    assert text(window, "audit_summary").startswith("0 findings, and 1 accepted")


def test_a_finding_of_all_clips_leads_to_its_clip_and_stays_listed(window):
    click(window, "audit_all_clips")
    assert text(window, "audit_summary").startswith("2 findings in 4 frames of 2 clips")
    assert rows(window, "audit_table")[0][:2] == ["gap", "stretch, 1"]
    click_row(window, "audit_table", 0)
    assert window.widget("clip").currentText() == "stretch"
    assert "but no zone" in text(window, "verdict")
    assert window.widget("audit_table").selected_rows() == [0]


def test_an_acceptance_that_matches_nothing_can_be_forgotten(open_window, tmp_path):
    write_man(tmp_path, mesh=False)
    (tmp_path / "s.toml").write_text('[rig]\nfiles = ["man.qc"]\n[[rig.accepted]]\nkind = "gap"\n')
    window = open_window(tmp_path / "s.toml")
    reach(window, "audit_table")
    window.wait_until_idle()
    assert "Not checked: uncovered and in_the_air, as there is no mesh" in text(window, "audit_basis")
    click_row(window, "audit_table", 0)
    assert text(window, "audit_accept") == "Forget"
    click(window, "audit_accept")
    assert rows(window, "audit_table") == []
