"""The text reader that every text format shares."""

from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_bytes

from rayscope.errors import InputError
from rayscope.formats.files import SIZE_LIMIT, read_bytes

# What game files and logs are saved in. Left open, a few accents in a short file pass for an East
# Asian encoding, which swallows the quote or line end after them.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "cp1250", "latin_1"]


@dataclass(frozen=True)
class TextFile:
    path: Path
    data: bytes
    text: str
    """Without the byte order mark, and with the file's own line ends."""
    encoding: str

    def line_at(self, offset: int) -> int:
        """The line, from 1, of the character at `offset`."""
        return self.text.count("\n" if "\n" in self.text else "\r", 0, offset) + 1

    def error(self, cause: str, offset: int) -> InputError:
        return InputError(cause, self.path, self.line_at(offset))


def decode(data: bytes, path: Path, encoding: str | None = None) -> TextFile:
    """`encoding` is the one that the user named, if any."""
    allowed = [encoding] if encoding else _ENCODINGS
    match = from_bytes(data, cp_isolation=allowed, preemptive_behaviour=False, threshold=1.0).best()
    if match is None:
        raise InputError("this is not text in a known encoding; save it as UTF-8", path)
    return TextFile(path, data, str(match), match.encoding)


def read_text(path: Path, limit: int = SIZE_LIMIT, encoding: str | None = None) -> TextFile:
    return decode(read_bytes(path, limit), path, encoding)
