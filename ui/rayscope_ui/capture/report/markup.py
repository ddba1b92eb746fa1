"""HTML and SVG, built so that every string is escaped unless it is `Markup`."""

from collections.abc import Iterable
from html import escape

from rayscope_ui.printable import printable

_VOID = ("img", "meta")


class Markup(str):
    """Text that is HTML already."""


Content = str | Iterable["Content"] | None


def joined(content: Content) -> Markup:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else Markup(escape(printable(content)))
    return Markup("".join(map(joined, content or ())))


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """`name` may end in classes, as `td.number`. An attribute's underscores become hyphens."""
    name, *classes = name.split(".")
    given = {"class": " ".join(classes).strip() or None} | attributes
    written = ""
    for key, value in given.items():
        if value is not None:
            text = joined(value) if isinstance(value, str) else f"{value:.5g}"
            written += f' {key.replace("_", "-")}="{text}"'
    return Markup(f"<{name}{written}>" + ("" if name in _VOID else f"{joined(content)}</{name}>"))
