import pytest


def linked(link, target):
    """A symbolic link, which Windows lets only some users make."""
    try:
        link.symlink_to(target, target_is_directory=(link.parent / target).is_dir())
    except OSError as error:
        pytest.skip(f"no symbolic link can be made: {error}")
    if not link.is_symlink():
        pytest.skip("this file system has no symbolic links")
    return link
