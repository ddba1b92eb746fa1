import shutil

import pytest

from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.opening import open_files, open_scene
from rayscope.scene.writing import moved
from tests.links import linked


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work/scenes").mkdir(parents=True)
    return tmp_path / "work"


def saved_as(name, folder, new_folder):
    return moved(with_rig(Scene(), files=(str(name),)), folder, new_folder).files[0]


def test_a_path_to_a_link_stays_one(soldier, work):
    linked(work / "Mine.uc", soldier.with_name("Soldier.uc"))
    linked(work / "rigs", soldier.parent)
    for name in ("Mine.uc", "rigs/Soldier.uc"):
        assert saved_as(name, work, work) == saved_as(work / name, work, work) == name
        assert saved_as(name, work, work / "scenes") == f"../{name}"


def test_a_path_out_of_a_linked_folder_still_leads_to_the_file(soldier, work, tmp_path):
    shortcut = linked(tmp_path / "shortcut", work / "scenes")
    assert saved_as("Soldier.uc", tmp_path, shortcut) == "../../Soldier.uc"
    assert saved_as("../../Soldier.uc", shortcut, tmp_path) == "Soldier.uc"
    assert saved_as(shortcut / "a.uc", tmp_path, work / "scenes") == "a.uc"


def test_a_linked_scene_finds_the_files_beside_the_real_one(cli, soldier, work):
    link = linked(work / "link.toml", "../soldier.toml")
    assert cli("check", link).exit_code == 0
    assert open_files([link, soldier.with_name("Soldier.uc")]).folder.samefile(soldier.parent)


def test_files_beside_the_link_go_first(soldier, work):
    shutil.copy(soldier.with_name("Soldier.uc"), work)
    opened = open_scene(linked(work / "link.toml", soldier))
    assert opened.setup().files[0].path == work / "Soldier.uc"
    assert opened.folder_once_saved(opened.path) == work
