"""Messages without the folders of the user's machine, which tell their name and their projects."""

import re
from collections.abc import Iterable
from pathlib import Path

_START = r"(?<![\w.:/\\-])"
_ANY_FOLDER = re.compile(
    _START + r"""(?:(?:[A-Za-z]:[/\\]|\\\\)(?:[^/\\"<>:,;\n]+[/\\]+)+|(?:~|\.\.)?/(?:[^\s/"<>]+/)+)"""
)


def without_folders(text: str, files: Iterable[Path]) -> str:
    """Those of these files, whatever signs they hold, and any other that starts at a root."""
    forms = (form for file in files for form in (file, file.absolute(), file.resolve()))
    folders = {str(folder) for form in forms for folder in form.parents if folder.name}
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(_START + re.escape(folder) + r"[/\\]", "", text)
    return _ANY_FOLDER.sub("", text)
