"""Users' text, made unable to steer a terminal. It loads quickly, since the pytest plugin uses it too."""

import re

from rayscope.errors import InputError, located

# Control codes, line ends, the codes that turn the rest of a line round, and a file name's stray bytes.
# Other invisible letters are spelling, such as a no-break space, a joiner or a right-to-left mark.
_STEERING = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, keep: str = "") -> str:
    """With escape codes and line ends spelled out, as Python writes them, except for those in `keep`."""
    return _STEERING.sub(lambda found: found[0] if found[0] in keep else repr(found[0])[1:-1], text)


def printable_lines(text: str) -> str:
    """For text that is meant to have several lines, such as a diff."""
    return printable(text.replace("\r\n", "\n"), keep="\n\t")


def printable_error(error: InputError) -> str:
    """One line, and then the error's details if it has any."""
    headline = printable(located(error.cause, error.path, error.line))
    return f"{headline}\n{printable_lines(error.details)}" if error.details else headline
