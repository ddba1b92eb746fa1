"""The text reader that every text format shares."""

import codecs
from dataclasses import dataclass
from pathlib import Path

import chardet

from rayscope.errors import InputError
from rayscope.formats.files import SIZE_LIMIT, read_bytes

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Any other code page has to be named. Among lines of numbers, a few accents fit a Central European
# one as well as a Western one, and an East Asian one would swallow the quote after them.
_CODE_PAGES = ("cp1252", "cp1251", "latin-1")


@dataclass(frozen=True)
class TextFile:
    path: Path
    data: bytes
    text: str
    """Without the byte order mark, and with the file's own line ends."""
    encoding: str
    named_encoding: str | None = None
    """The encoding that the user named. Plain ASCII fits any, so it decides what an edit writes."""

    def line_at(self, offset: int) -> int:
        """The line, from 1, of the character at `offset`."""
        return self.text.count("\n" if "\n" in self.text else "\r", 0, offset) + 1

    def error(self, cause: str, offset: int) -> InputError:
        return InputError(cause, self.path, self.line_at(offset))


def decode(data: bytes, path: Path, encoding: str | None = None) -> TextFile:
    """`encoding` is the one that the user named, if any. A file in Unicode is read as that regardless."""
    candidates = (*_UNICODE, *([encoding] if encoding else _CODE_PAGES))
    try:
        found = chardet.detect(
            data,
            max_bytes=len(data) + 1,
            include_encodings=candidates,
            no_match_encoding=None,
            compat_names=False,
        )["encoding"]
        # chardet names none for ASCII or a code page with many control characters, such as colour codes.
        name = found if found in _UNICODE else encoding or found or "latin-1"
        # This decoder leaves out the half letter with which a log that is being written may end.
        text = codecs.getincrementaldecoder(name)().decode(data)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"this is not {name} text; name its encoding, or save it as UTF-8", path, line
        ) from None
    except (ValueError, LookupError):
        raise InputError(f'"{encoding}" is not a known encoding, such as utf-8, cp1252 or cp932') from None
    return TextFile(path, data, text, name, encoding)


def read_text(path: Path, limit: int = SIZE_LIMIT, encoding: str | None = None) -> TextFile:
    return decode(read_bytes(path, limit), path, encoding)
