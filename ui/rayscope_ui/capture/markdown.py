"""Findings as Markdown, to paste into an issue or a chat. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from rayscope.scene.sharing.briefs import Brief, Evidence, Facts
from rayscope_ui.printable import printable

MOST_FINDINGS = 50

_MARKS = re.compile(
    r"[\\`*\[\]<>&|~#$@]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Within a word, an underscore marks nothing.
    r"|:(?=//)|(?<=www)\."  # An address would become a link.
)
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=[-\s]|$)")


def _plain(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", printable(text).strip()))


def _facts(facts: Facts) -> str:
    return "\n".join(f"- **{_plain(name)}:** {_plain(value)}" for name, value in facts)


def _table(evidence: Evidence) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    def cell(text: str, marked: bool) -> str:
        text = text if re.fullmatch(r"[-\d., ]*", text) else _plain(text)
        return f"**{text}**" if marked and text else text

    rows = (line(cell(text, at in evidence.marked) for text in row) for at, row in enumerate(evidence.rows))
    head = line(map(_plain, evidence.headers)), line(["---"] * len(evidence.headers))
    return "\n".join([f"{_plain(evidence.title)}:\n", *head, *rows])


def _finding(brief: Brief) -> list[str]:
    return [
        f"### {': '.join(map(_plain, filter(None, (brief.title, brief.place))))}",
        _plain(brief.message),
        brief.cause and f"**{brief.cause_title}:** {_plain(brief.cause)}",
        _facts(brief.facts),
        *map(_table, brief.evidence),
    ]


def markdown(briefs: Sequence[Brief], basis: Facts, among: int = 0) -> str:
    """`among` is how many findings there are, if these are only the first."""
    parts = [part for brief in briefs for part in _finding(brief)] or ["No findings in what was checked."]
    parts += [f"… and {among - len(briefs):,} more."] * (among > len(briefs))
    return "\n\n".join(filter(None, (*parts, "What Rayscope's verdict rests on:", _facts(basis)))) + "\n"
