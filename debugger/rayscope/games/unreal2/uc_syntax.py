"""Where one UnrealScript file sets the properties that Rayscope knows."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from rayscope.errors import InputError
from rayscope.formats.text import TextFile
from rayscope.formats.words import quoted
from rayscope.games.unreal2 import uc_fields
from rayscope.hits.zone import MOST_ZONES

Key = tuple[str | int, ...]
"""The way to a value, in lower case: `("hitpoints", 1, "pointoffset", "x")`."""

ARRAYS = {array.key for array in uc_fields.ARRAYS}
_SINGLES = (*uc_fields.ACTOR_PROPERTIES.values(), uc_fields.DRAW_SCALE_3D, uc_fields.IMPACT_STRENGTH)
_OURS = ARRAYS | {known.key for known in (*_SINGLES, *uc_fields.DAMAGE_PROPERTIES.values())}
_DEEPEST = 16
_MOST_VALUES = 200_000

_STRING = r'"(?:[^"\\\r\n]|\\[^\r\n]?)*+"?'
_NAME_LITERAL = r"'[^'\r\n]*+'?"
_COMMENT_OR_STRING = re.compile(
    rf"(//[^\r\n]*|#exec\b[^\r\n]*|/\*(?s:.*?)(?:\*/|(\Z)))|{_STRING}|'[\w. -]*+'", re.I
)
_LANDMARK = re.compile(
    rf"{_STRING}|\bclass\s++(?P<name>\w++)\s++(?:extends|expands)\s++(?P<parent>[\w.]+)"
    r"|(?P<root>^[ \t]*+class\s++\w)|(?P<defaults>\bdefaultproperties\b\s*+(?P<brace>\{)?)",
    re.I | re.M,
)
_STATEMENT = re.compile(
    r"(?P<begin>begin[ \t]++object\b)|(?P<close>\})"
    r"|(?P<name>\w++)[ \t]*+(?:[(\[](?P<index>[^()\[\]\r\n]*+)[)\]][ \t]*+)?(?P<members>(?:\.\w++)*+)[ \t]*+"
    r"(?P<equals>=[ \t]*+)?|[^\s;,|]",
    re.I,
)
_OBJECT_EDGE = re.compile(rf"{_STRING}|\b(?:(?P<begin>begin)|(?P<end>end))[ \t]++object\b", re.I)
_FOREIGN_PART = re.compile(rf"{_STRING}|[(,][ \t]*+\r?\n|[(){{}}\r\n;]|[ \t]++|\Z")
_FIELD = re.compile(r"(\w++)[ \t]*+(?:[(\[]\d++[)\]][ \t]*+)?=[ \t]*+")
_GAP = re.compile(r"[\s,]*+")
_FIELD_ATOM = re.compile(rf"{_STRING}|\w*+{_NAME_LITERAL}|(?:[ \t]*+(?!\w++[ \t]*+=)[^\s,(){{}}]++)*+")
_ATOM = re.compile(
    rf"{_STRING}|\w*+{_NAME_LITERAL}|(?:[^\s,;|}}]|,(?=\d)|[ \t]++(?=\w++(?![ \t]*+[=(\[.])))*+"
)


class Span(NamedTuple):
    start: int
    end: int


@dataclass
class ClassText:
    source: TextFile
    code: str
    """The text with its comments blanked out, so that offsets hold for both."""
    name: str = ""
    parent: str = ""
    parent_at: int = 0
    block: Span | None = None
    """Inside the braces of `defaultproperties`, or all of a file of pasted lines."""
    values: dict[Key, Span] = field(default_factory=dict)
    """Where each is last set."""
    structs: dict[Key, Span] = field(default_factory=dict)
    """With their brackets."""
    statements: dict[Key, Span] = field(default_factory=dict)
    """Each property or array entry, from its name to the end of its value."""
    whole_arrays: set[str] = field(default_factory=set)
    """Those that it gives whole, in place of its parent's."""
    unread: dict[str, int] = field(default_factory=dict)
    """Where each of `UNREAD` first stands."""

    def written(self, key: Key) -> str:
        return self.code[slice(*self.values[key])]


def _blank_comments(source: TextFile) -> str:
    def blank(match: re.Match[str]) -> str:
        if match[2] is not None:
            raise source.error('this "/*" comment is never closed', match.start())
        return "\n".join(" " * len(line) for line in match[0].split("\n")) if match[1] else match[0]

    # Lines that are copied from a web page have no-break spaces.
    return _COMMENT_OR_STRING.sub(blank, source.text.replace("\N{NO-BREAK SPACE}", " "))


def parse_class(source: TextFile) -> ClassText:
    found = ClassText(source, _blank_comments(source))
    is_class = False
    for landmark in _LANDMARK.finditer(found.code):
        if landmark["defaults"]:
            if not landmark["brace"]:
                raise source.error('expected "{" after defaultproperties', landmark.start())
            end = _Block(found).read(landmark.end())
            if end is None:
                raise source.error('defaultproperties has no "}": the file is cut short', landmark.start())
            found.block = Span(landmark.end(), end)
            return found
        if landmark["name"] and not found.name:
            found.name, found.parent = landmark["name"], landmark["parent"]
            found.parent_at = landmark.start("parent")
        is_class = is_class or bool(landmark["name"] or landmark["root"])
    if not is_class:
        end = _Block(found).read(0)
        found.block = Span(0, len(found.code) if end is None else end)
        if not (found.statements or found.unread):
            raise InputError("it holds no class, and no line such as Hitpoints(1)=(…)", source.path)
    return found


class _Block:
    def __init__(self, found: ClassText) -> None:
        self._found, self._code, self._error = found, found.code, found.source.error

    def read(self, at: int) -> int | None:
        """Record the statements from `at` on. Returns where the closing brace is."""
        while statement := _STATEMENT.search(self._code, at):
            at = statement.end()
            name = (statement["name"] or "").lower()
            if statement["close"]:
                return statement.start()
            if statement["begin"]:
                at = self._skip_object(statement.start())
            elif name in _OURS and statement["equals"]:
                at = self._assignment(name, statement)
            elif name in ARRAYS and (statement["index"] is not None or statement["members"]):
                raise self._error(f"expected {statement['name']}(N)=(…)", at)
            else:
                if name in uc_fields.UNREAD:
                    self._found.unread.setdefault(name, at)
                at = self._skip_value(at if name else statement.start() + (statement[0] == "{"))
        return None

    def _skip_object(self, start: int) -> int:
        depth = 0
        for edge in _OBJECT_EDGE.finditer(self._code, start):
            depth += bool(edge["begin"]) - bool(edge["end"])
            if not depth:
                return edge.end()
        raise self._error('this "Begin Object" has no "End Object"', start)

    def _skip_value(self, at: int) -> int:
        """Past a value that is not ours. Its brackets need not match, as the line's end closes them."""
        brackets = braces = 0
        for part in _FOREIGN_PART.finditer(self._code, at):
            sign = part[0][:1]
            brackets += (sign == "(") - (sign == ")")
            braces += (sign == "{") - (sign == "}")
            ends_line = sign in "\r\n" or (brackets <= 0 and sign in " \t;,")
            if braces < 0 or (ends_line and not braces):
                return part.start()
        return len(self._code)

    def _assignment(self, name: str, statement: re.Match[str]) -> int:
        key: Key = (name,)
        at = statement.end()
        members = statement["members"].lower().split(".")[1:]
        if name in ARRAYS:
            if statement["index"] is None and re.compile(r"\(\s*+[()]").match(self._code, at):
                return self._whole_array(name, at)
            key = (name, self._index(statement["index"] or "0", at))
        end = self._value((*key, *members), at, _ATOM)
        self._found.statements[key] = Span(statement.start(), end)
        return end

    def _index(self, written: str, at: int) -> int:
        if not re.fullmatch(r"[0-9]{1,9}", written.strip()) or int(written) >= MOST_ZONES:
            raise self._error(f"an index must be 0 to {MOST_ZONES - 1}, not {quoted(written)}", at)
        return int(written)

    def _after_gap(self, at: int) -> int:
        gap = _GAP.match(self._code, at)
        assert gap
        return gap.end()

    def _whole_array(self, name: str, start: int) -> int:
        at, index = start + 1, 0
        self._found.whole_arrays.add(name)
        for spans in (self._found.values, self._found.structs):
            for key in [key for key in spans if key[0] == name]:
                del spans[key]
        while self._code.startswith("(", at := self._after_gap(at)):
            at = self._value((name, self._index(str(index), at)), at, _ATOM)
            index += 1
        if not self._code.startswith(")", at):
            raise self._error('this "(" is never closed', start)
        self._found.statements[name,] = Span(start, at + 1)
        return at + 1

    def _value(self, key: Key, start: int, atom: re.Pattern[str]) -> int:
        if len(key) > _DEEPEST:
            raise self._error(f"values nest more than {_DEEPEST} deep, which is the limit", start)
        if len(self._found.values) + len(self._found.structs) > _MOST_VALUES:
            raise self._error(f"there are more than {_MOST_VALUES:,} values, the limit", start)
        if self._code.startswith("(", start):
            return self._struct(key, start)
        match = atom.match(self._code, start)
        assert match
        if match[0].count('"') == 1:
            raise self._error("this quote is never closed", start)
        if match[0] or key not in self._found.values:
            self._found.values[key] = Span(*match.span())
        return match.end()

    def _struct(self, key: Key, start: int) -> int:
        at = start + 1
        while not self._code.startswith(")", at := self._after_gap(at)):
            member = _FIELD.match(self._code, at)
            if member is None or member[1].lower() in _OURS:
                raise self._struct_error(start, at)
            at = self._value((*key, member[1].lower()), member.end(), _FIELD_ATOM)
        self._found.structs[key] = Span(start, at + 1)
        return at + 1

    def _struct_error(self, start: int, at: int) -> InputError:
        if re.fullmatch(r"\d,\d", self._code[at - 2 : at + 1]):
            return self._error("a comma divides fields here: write decimals with a point", at)
        if at == len(self._code) or re.search(r"[\r\n]", self._code[start:at]):
            return self._error('this "(" is never closed', start)
        return self._error(
            f"expected Name=value, but found {quoted(self._code[at : at + 20].split()[0])}", at
        )
