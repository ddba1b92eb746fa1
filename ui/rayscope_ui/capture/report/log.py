"""The report of a log, or of a server's and a client's. It needs no Qt."""

from collections import Counter

from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.scene.expectation import differences
from rayscope.scene.log import LogSettings
from rayscope.scene.sharing.briefs import arena_facts, kind_title, log_brief, log_warnings
from rayscope.scene.sharing.privacy import without_folders
from rayscope.values import counted, figure
from rayscope_ui.capture.report import page as parts
from rayscope_ui.capture.report.log_pictures import LogPictures
from rayscope_ui.capture.report.markup import Content, tag
from rayscope_ui.capture.report.page import Section, fact_list, note, table, tile

MOST_PICTURED = 40
MOST_LISTED = 500


def pictured(analysis: Analysis) -> list[int]:
    """The numbers of the findings that get a picture. Each kind gets its turn, however many another has."""
    seen: Counter[str] = Counter()
    turns = []
    for number, finding in enumerate(analysis.findings, 1):
        seen[finding.kind] += 1
        turns.append((seen[finding.kind], number))
    return sorted(number for _, number in sorted(turns)[:MOST_PICTURED])


def log_page(analysis: Analysis, settings: LogSettings, *, y_up: bool = False) -> bytes:
    findings, first = analysis.findings, analysis.logs[0]
    pictures = LogPictures(analysis, y_up=y_up)
    shown = {number: findings[number - 1] for number in pictured(analysis)}
    kinds = Counter(finding.kind for finding in findings)
    sound = bool(analysis.checked) and all(log.fits for log in analysis.logs) and analysis.passed
    doubted = {each.kind for each in analysis.unchecked}
    tiles = [
        tile(
            counted(len(findings), "finding"),
            ", ".join(f"{count:,} {kind_title(kind).lower()}" for kind, count in kinds.most_common(3))
            + ", …" * (len(kinds) > 3)
            or ("in what was checked" if sound else "but see what was not checked"),
            "good" if sound else "bad",
        ),
        tile(
            f"{figure(float(first.game.track.time.max()) - first.recording.elapsed, 3)} s",
            counted(len(first.recording.lines), "trajectory message" if first.game.messages else "sample"),
        ),
        tile((first.fits and first.wall_rule[0]) or "unknown", "wall rule"),
        tile(f"{len(analysis.checked)} of {len(analysis.checked) + len(doubted)}", "checks ran in full"),
    ]
    facts: list[Content] = []
    for role, log in zip(("Server", "Client"), analysis.logs, strict=False):
        facts += [tag("h3", f"{role}: {log.recording.path.name}")] * (len(analysis.logs) > 1)
        facts.append(fact_list(arena_facts(log)))
    arena = tag("div.arena", pictures.overview(shown), tag("div", facts))
    basis = [("Ball", "its logged positions. What the log leaves out is not seen")]
    basis += [
        (
            "Arena",
            "as above. What is not declared is learnt from the log, so a steady fault passes for a rule",
        )
    ]
    if analysis.clock_offset is not None:
        basis.append(
            ("Clock offset", f"{figure(analysis.clock_offset, 4)} s, the client's minus the server's")
        )
    sections = (
        Section("The arena as understood", arena),
        Section("Findings", _findings(analysis, pictures, shown)),
        _pinned(analysis, settings),
        parts.basis_section(basis, analysis.checked, analysis.unchecked, log_warnings(analysis)),
    )
    names = " and ".join(log.recording.path.name for log in analysis.logs)
    return parts.page(names, "Where the ball leaves the ideal path, and why.", tiles, sections)


def _findings(analysis: Analysis, pictures: LogPictures, shown: dict[int, LogFinding]) -> Content:
    findings = analysis.findings
    content: list[Content] = [pictures.timeline(shown) if findings else note("None in what was checked.")]
    content += [
        parts.finding_card(number, log_brief(analysis, finding), pictures.finding(finding))
        for number, finding in shown.items()
    ]
    rest = [(number, each) for number, each in enumerate(findings, 1) if number not in shown]
    for title, listed in (
        ("Further findings", rest),
        ("Looked at, and accepted", [(0, each) for each in analysis.accepted]),
    ):
        rows = [
            (str(number or ""), kind_title(each.kind), str(each.line), f"{each.time:.2f}", each.message)
            for number, each in listed[:MOST_LISTED]
        ]
        if rows:
            title += f": the first {len(rows):,} of {len(listed):,}" * (len(listed) > len(rows))
            content.append(table(("#", "finding", "line", "s", "evidence"), rows, title=title))
    return content


def _pinned(analysis: Analysis, settings: LogSettings) -> Section | None:
    if not settings.expect:
        return None
    paths = [log.recording.path for log in analysis.logs]
    rows = [
        (each.where, without_folders(each.expected, paths), without_folders(each.actual, paths))
        for each in differences(settings.expect, analysis.report(), settings.tolerance)
    ]
    if not rows:
        return Section(
            "Pinned result", tag("p", parts.toned("The log gives what the scene expects.", "good"))
        )
    verdict = tag("p", parts.toned("The log does not give what the scene expects.", "bad"))
    return Section("Pinned result", (verdict, table(("field", "expected", "actual"), rows)))
