"""What both kinds of report are made of."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from rayscope.findings import Unchecked
from rayscope.scene.sharing.briefs import Brief, Facts, kind_title, not_checked
from rayscope_ui.capture.report.markup import Content, Markup, tag

Tone = Literal["", "good", "bad"]

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_NUMBER = re.compile(r"(?:[-×<>]?[\d.,]+(?:e[-+]\d+)?%?|NaN|never|–|)")
_SIGNS = {"": "", "good": "✓ ", "bad": "▲ "}


@dataclass(frozen=True)
class Section:
    title: str
    content: Content

    @property
    def anchor(self) -> str:
        return self.title.lower().replace(" ", "-")


def page(title: str, subtitle: str, tiles: Content, sections: Iterable[Section | None]) -> bytes:
    shown = list(filter(None, sections))
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} – Rayscope report"),
        tag("style", Markup(Path(__file__).with_name("page.css").read_text("utf-8"))),
    )
    body = (
        tag("header", tag("p.brand", "Rayscope report"), tag("h1", title), tag("p.muted", subtitle)),
        tag("div.tiles", tiles),
        tag("nav", (tag("a", each.title, href=f"#{each.anchor}") for each in shown)),
        *(tag("section", tag("h2", each.title), each.content, id=each.anchor) for each in shown),
        tag("footer", f"Made with Rayscope {version('rayscope')}."),
    )
    return f"<!DOCTYPE html>\n{tag('html', tag('head', head), tag('body', body), lang='en')}\n".encode()


def tile(value: str, label: str, tone: Tone = "") -> Markup:
    return tag(f"div.tile.{tone}", tag("b", _SIGNS[tone] + value), tag("span", label))


def toned(text: str, tone: Tone) -> Markup:
    return tag(f"span.{tone}", _SIGNS[tone] + text)


def note(text: str) -> Markup:
    return tag("p.muted", text)


def fact_list(facts: Facts) -> Content:
    return tag("dl", ((tag("dt", name), tag("dd", value)) for name, value in facts)) if facts else None


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Content]], marked: Collection[int] = (), title: str = ""
) -> Markup:
    cells = list(rows)
    styles = [
        ".number" * all(type(row[at]) is str and bool(_NUMBER.fullmatch(str(row[at]))) for row in cells)
        for at in range(len(headers))
    ]

    def line(name: str, row: Sequence[Content]) -> Content:
        return [tag(name + style, cell) for style, cell in zip(styles, row, strict=True)]

    body = (tag("tr" + ".marked" * (at in marked), line("td", row)) for at, row in enumerate(cells))
    parts = tag("caption", title) if title else None, tag("thead", tag("tr", line("th", headers)))
    return tag("div.scroll", tag("table", parts, tag("tbody", body)))


def figure_of(picture: Content, caption: Content) -> Markup:
    return tag("figure", picture, tag("figcaption", caption))


def finding_card(number: int, brief: Brief, pictures: Content, layout: str = "") -> Markup:
    text = (
        tag("p", brief.message),
        brief.cause and tag("p.cause", tag("b", f"{brief.cause_title}. "), brief.cause),
        fact_list(brief.facts),
    )
    evidence = [table(each.headers, each.rows, each.marked, each.title) for each in brief.evidence]
    heading = tag("h3", tag("span.badge", str(number)), brief.title, " ", tag("small", brief.place))
    parts = heading, tag("div.text", text), tag("div.pictures", pictures), tag("div.evidence", evidence)
    return tag(f"article.{layout}", parts, id=f"finding-{number}")


def basis_section(
    facts: Facts, checked: Sequence[str], unchecked: Sequence[Unchecked], warnings: Sequence[str]
) -> Section:
    chips = [tag("span.chip", f"✓ {kind_title(kind)}") for kind in checked]
    parts = [fact_list(facts), tag("h3", "Checked"), tag("p", chips) if chips else note("Nothing in full.")]
    if unchecked:
        parts += [tag("h3", "Not checked, or only in part"), table(("what", "why"), not_checked(unchecked))]
    if warnings:
        parts += [tag("h3", "Warnings"), tag("ul", (tag("li", warning) for warning in warnings))]
    return Section("What this rests on", parts)
