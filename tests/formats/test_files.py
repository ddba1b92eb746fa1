import errno
import os

import pytest

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from tests.links import linked

posix = pytest.mark.skipif(os.name != "posix", reason="owners and modes are those of POSIX")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a file away")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a").write_text("the old text")
    return tmp_path / "a"


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def fail_writes(monkeypatch, *failing):
    """The disk is full for these writes, counted from 1. Each leaves a part of its bytes."""
    writes = []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) in failing:
            os.ftruncate(descriptor, 2)
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("new", ["new", "a text that is longer than the old one"])
def test_hard_links_stay_one_file(file, tmp_path, new):
    (tmp_path / "b").hardlink_to(file)
    replace_file(file, new.encode())
    assert texts(tmp_path) == {"a": new, "b": new}
    assert file.samefile(tmp_path / "b")


def test_a_symbolic_link_stays(file, tmp_path):
    replace_file(linked(tmp_path / "b", "a"), b"new")
    assert (tmp_path / "b").is_symlink()
    assert texts(tmp_path) == {"a": "new", "b": "new"}


@posix
def test_the_mode_stays_and_the_time_moves_on(file):
    file.chmod(0o640)
    os.utime(file, (1, 1))
    replace_file(file, b"new")
    assert (file.stat().st_mode & 0o777, file.stat().st_mtime > 1) == (0o640, True)


@as_root
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_stays(file, monkeypatch, may_give_away):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    os.chown(file, 1234, 5678)
    if not may_give_away:
        monkeypatch.setattr(os, "chown", refuse)
    replace_file(file, b"new")
    assert (file.stat().st_uid, file.stat().st_gid, texts(file.parent)) == (1234, 5678, {"a": "new"})


def test_a_full_disk_keeps_the_old_file(file, tmp_path, monkeypatch):
    fail_writes(monkeypatch, 1)
    with pytest.raises(InputError, match="No space left"):
        replace_file(file, b"new")
    assert texts(tmp_path) == {"a": "the old text"}


@pytest.mark.parametrize("failing", [1, 2])
def test_a_full_disk_keeps_a_hard_linked_file(file, tmp_path, monkeypatch, failing):
    (tmp_path / "b").hardlink_to(file)
    fail_writes(monkeypatch, failing)
    with pytest.raises(InputError, match="No space left"):
        replace_file(file, b"new")
    assert texts(tmp_path) == {"a": "the old text", "b": "the old text"}


def test_when_the_old_text_cannot_be_put_back_the_new_one_is_kept(file, tmp_path, monkeypatch):
    (tmp_path / "b").hardlink_to(file)
    fail_writes(monkeypatch, 2, 3)
    with pytest.raises(InputError, match="half written") as raised:
        replace_file(file, b"new")
    (kept,) = tmp_path.glob("*.saved")
    assert (kept.read_text(), kept.name in str(raised.value)) == ("new", True)


def test_a_read_only_file_is_kept(file, tmp_path):
    file.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        replace_file(file, b"new")
    assert texts(tmp_path) == {"a": "the old text"}
