"""A QC script as its compiler sees it: commands, with includes, macros and variables expanded."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lookup import Finder
from rayscope.formats.text import TextFile, read_text
from rayscope.formats.words import quoted

SIZE_LIMIT = 16 * MEGABYTE
MOST_WORDS = 500_000
"""After expansion."""
DEEPEST = 32
_LONGEST_WORD = 4096
_LETTERS_PER_WORD = 64
"""A long word counts as several, which bounds the memory that a script can claim."""

_PART = re.compile(
    r"(?P<line>[\r\n]\s*+)|(?P<note>(?://|[;#])[^\r\n]*+)|(?P<block>/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z)))"
    r'|"(?P<quoted>[^"\r\n]*+)"?|(?P<join>\\\\(?=\s|//|\Z))'
    r'|(?P<word>[{}]|(?:[^\s{}";/\\\0\x1a]|/(?![/*])|\\(?!\\(?:\s|\Z)))++)'
)
_VARIABLE = re.compile(r"\$([^\s$]++)\$")


class Word(NamedTuple):
    text: str
    source: TextFile
    start: int
    end: int
    """The quotes lie within `start` and `end`."""
    is_quoted: bool
    starts_line: bool
    joined: bool
    r"""A `\\` comes before it, by which a macro goes on."""
    origin: str = ""
    """The macro or variable that it comes from."""

    @property
    def keyword(self) -> str:
        return "" if self.is_quoted else self.text.lower()

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.start)


@dataclass(frozen=True)
class Command:
    head: Word
    words: list[Word]
    depths: list[int]
    """How many braces are around each word. The braces themselves are left out."""


def _split(source: TextFile) -> list[Word]:
    words: list[Word] = []
    starts_line, joined = True, False
    for part in _PART.finditer(source.text):
        kind = part.lastgroup
        if kind in ("word", "quoted"):
            if len(words) == MOST_WORDS:
                raise source.error(f"there are more than {MOST_WORDS:,} words, the limit", part.start())
            if len(part[kind]) > _LONGEST_WORD:
                raise source.error(f"a word has more than {_LONGEST_WORD:,} letters, the limit", part.start())
            words.append(Word(part[kind], source, *part.span(), kind == "quoted", starts_line, joined))
            starts_line = joined = False
        elif kind == "join" or (kind == "note" and joined and part[0].rstrip().endswith("\\\\")):
            starts_line, joined = False, True
        elif part["unclosed"] is not None:
            raise source.error('this "/*" comment is never closed', part.start())
        elif kind == "line" or (kind == "block" and "\n" in part[0]):
            # A `\\` reaches the next line, but not across an empty one.
            joined = joined and not starts_line and part[0].count("\n") <= 1
            starts_line = True
    return words


@dataclass
class _Stream:
    """A file or a macro's body, and how far it has been read."""

    words: list[Word]
    path: Path | None = None
    at: int = 0

    def take(self, after: Word, what: str) -> Word:
        if self.at == len(self.words):
            raise after.error(f"{after.text} lacks {what}")
        self.at += 1
        return self.words[self.at - 1]


class Script:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.finder, self.encoding = Finder(), encoding
        self.top = read_text(path, SIZE_LIMIT, encoding)
        self.files = [self.top]
        self.missing_includes: dict[str, Word] = {}
        self._words = {path.resolve(): _split(self.top)}
        self._included: dict[str, Path | None] = {}
        self._streams = [_Stream(self._words[path.resolve()], path.resolve())]
        self._variables: dict[str, str] = {}
        self._macros: dict[str, tuple[list[str], list[Word]]] = {}
        self._spent = 0

    def commands(self) -> Iterator[Command]:
        command: Command | None = None
        braces: list[Word] = []
        for word in self._expanded():
            keyword = word.keyword
            if keyword == "{":
                braces.append(word)
            elif keyword == "}":
                del braces[-1:]
            elif keyword.startswith("$") and not keyword.endswith("$") and not braces:
                if command:
                    yield command
                command = Command(word, [], [])
            elif command:
                command.words.append(word)
                command.depths.append(len(braces))
        if braces:
            raise braces[0].error('this "{" is never closed')
        if command:
            yield command

    def _expanded(self) -> Iterator[Word]:
        while self._streams:
            stream = self._streams[-1]
            if stream.at == len(stream.words):
                self._streams.pop()
                continue
            word = self._filled(stream.words[stream.at], self._variables)
            stream.at += 1
            keyword = word.keyword
            if keyword == "$include":
                self._include(self._argument(word, "a file name"))
            elif keyword in ("$definevariable", "$redefinevariable"):
                name = stream.take(word, "a name").text.lower()
                self._variables[name] = self._argument(word, "a value").text
            elif keyword == "$definemacro":
                self._define_macro(stream, word)
            elif keyword in self._macros:
                self._call(word)
            else:
                yield word

    def _argument(self, after: Word, what: str) -> Word:
        return self._filled(self._streams[-1].take(after, what), self._variables)

    def _filled(self, word: Word, values: Mapping[str, str]) -> Word:
        """With each known `$name$` replaced. All words pass here, so this is where they are counted."""
        if values and "$" in word.text:
            text = _VARIABLE.sub(lambda match: values.get(match[1].lower(), match[0]), word.text)
            if text != word.text:
                if len(text) > _LONGEST_WORD:
                    raise word.error(f"this grows to more than {_LONGEST_WORD:,} letters, the limit")
                word = word._replace(text=text, origin=word.origin or f"the variable {word.text}")
        self._spent += 1 + len(word.text) // _LETTERS_PER_WORD
        if self._spent > MOST_WORDS:
            raise word.error(f"includes and macros expand to more than {MOST_WORDS:,} words, the limit")
        return word

    def _push(self, stream: _Stream, word: Word) -> None:
        if len(self._streams) > DEEPEST:
            raise word.error(f"includes and macros nest more than {DEEPEST} deep, which is the limit")
        self._streams.append(stream)

    def _include(self, name: Word) -> None:
        if name.text not in self._included:
            found = self.finder.file(self.top.path.parent, name.text)
            self._included[name.text] = found and found.resolve()
            if found and found.resolve() not in self._words:
                self.files.append(read_text(found, SIZE_LIMIT, self.encoding))
                self._words[found.resolve()] = _split(self.files[-1])
        path = self._included[name.text]
        if path is None:
            self.missing_includes.setdefault(name.text, name)
        elif any(stream.path == path for stream in self._streams):
            raise name.error(f"the files include each other in a loop, through {quoted(name.text)}")
        else:
            self._push(_Stream(self._words[path], path), name)

    def _define_macro(self, stream: _Stream, head: Word) -> None:
        name = stream.take(head, "a name").text
        parameters: list[str] = []
        body: list[Word] = []
        origin = f"the macro ${name}"
        while stream.at < len(stream.words):
            word = stream.words[stream.at]
            if word.starts_line and not word.joined:
                break
            stream.at += 1
            if body or word.joined:
                body.append(self._filled(word, {})._replace(origin=origin))
            else:
                parameters.append(self._filled(word, {}).text.lower())
        self._macros[f"${name.lower()}"] = (parameters, body)

    def _call(self, head: Word) -> None:
        parameters, body = self._macros[head.keyword]
        values = {name: self._argument(head, f"its argument {quoted(name)}").text for name in parameters}
        self._push(_Stream([self._filled(word, values) for word in body]), head)
