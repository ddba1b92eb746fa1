"""Console output: `ball { t: 17, x: 305, y: 205 }`, `x=305 y=205` or `Ball at (305, 205)`."""

import re

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import CLOCK, NOT_FINITE, Columns, clock_seconds, text_value
from rayscope.formats.logs.line_forms import Numbered, line_columns
from rayscope.formats.logs.names import coordinate, is_time, owner_of, words
from rayscope.formats.logs.records import Record
from rayscope.progress import Progress

LONGEST_MESSAGE = 4000
"""Characters of one message that are read."""

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_POINTED = rf"(?:[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|{NOT_FINITE})"
_WORDED_ID = re.compile(r"""(\b(?:ball[_.]?)?id["']?\s*[=:]\s*["']?)([\w-]+)""", re.I)
_TOKEN = re.compile(
    rf"""(?P<word>[^\W\d][\w.]*)["']?
         (?: \s*[=:]\s*["']?(?P<number>[-+]?\d+,\d+(?![\d.,]\d)(?!\d)|{_POINTED})
           | (?P<spaced>\ {_POINTED})(?!\w) )?
       | [(\[<]\s*(?P<vector>{_POINTED}(?:\s*,\s*{_POINTED}){{1,2}})\s*[)\]>]
       | (?P<brace>[{{}}])""",
    re.X,
)
_BARE_PAIR = re.compile(
    rf"""(\bball(?:[\ _.]?pos(?:ition)?|\ at)?)(?:\s*[=:]\s*|\s+)
         ({_POINTED})(?:,\s+|\s+|,)({_POINTED})(?![\w.:]|[\s,]+[-+]?\d)""",
    re.X | re.I,
)
"""`ball: 305 205`, as `print` and `console.log` join their arguments."""
_RECT = re.compile(r"<?\bf?rect\((-?[\d.]+), (-?[\d.]+), [\d.]+, [\d.]+\)>?", re.I)
"""pygame's `<rect(305, 205, 20, 20)>`: the corner, then the size."""
_STAMP = re.compile(
    rf"\W{{0,3}}(?:[A-Za-z]+\W{{1,3}})?(?:(?P<clock>{CLOCK.pattern})|(?P<number>\d+\.\d+|\d{{10,}}))"
)


def read_console(lines: Lines, progress: Progress) -> Columns:
    return line_columns("console output", lines, _record, progress, _messages)


def _messages(lines: Numbered) -> Numbered:
    """Each line, joined with the indented ones after it where a console broke up an object."""
    first, message = 0, ""
    for line, text in lines:
        if message.count("{") > message.count("}") and text[:1] in " \t}" and len(message) < LONGEST_MESSAGE:
            message += " " + text[:LONGEST_MESSAGE]
            continue
        yield first, message
        first, message = line, text[:LONGEST_MESSAGE]
    yield first, message


def _record(text: str) -> Record:
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    text = _BARE_PAIR.sub(r"\1 (\2, \3)", _RECT.sub(r"(\1, \2)", text))
    text = _WORDED_ID.sub(lambda found: f"{found[1]}{text_value(found[2], is_id=True):.0f}", text)
    record: Record = {}
    enclosing: list[str] = []
    # `subject` is the last ball or paddle spoken of, and `label` the word just before a bracket.
    subject = label = ""
    for word, number, spaced, vector, brace in _TOKEN.findall(text):
        if spaced and (coordinate(word) or is_time(word)):
            number = spaced
        if number:
            name = _path(*enclosing, "" if owner_of(words(word)) or is_time(word) else subject, word)
            record.setdefault(name, text_value(number))
            label = ""
        elif word:
            if owner_of(words(word)):
                subject, label = word, ""
            elif not word.startswith("Vec"):
                label = word
        elif vector:
            name = _path(*enclosing, subject, label if label != "at" else "") or "position"
            for axis, part in zip("xyz", vector.split(","), strict=False):
                record.setdefault(f"{name}.{axis}", text_value(part.strip()))
        else:
            enclosing = [*enclosing, _path(subject, label)] if brace == "{" else enclosing[:-1]
            subject = label = ""
    if stamp := _STAMP.match(text):
        record["line.time"] = clock_seconds(stamp["clock"]) if stamp["clock"] else float(stamp["number"])
    return record


def _path(*parts: str) -> str:
    return ".".join(filter(None, parts))
