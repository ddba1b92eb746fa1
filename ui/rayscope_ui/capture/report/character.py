"""The report of a character."""

from collections.abc import Iterator
from dataclasses import replace

from rayscope.hits.match import MISSES, THIN_AIR, Areas
from rayscope.hits.reports import coverage_report
from rayscope.hits.targets import targets
from rayscope.hits.verdict import verdict
from rayscope.progress import Progress, part_of, unwatched
from rayscope.scene.balancing import character_name
from rayscope.scene.checking import shot_differences, shot_title
from rayscope.scene.sharing.survey import ZONE_HEADERS, Survey, audit_brief, judging, pose_name, zone_cells
from rayscope.values import counted, figure
from rayscope_ui.capture.report import character_pictures as pictures
from rayscope_ui.capture.report import page as parts
from rayscope_ui.capture.report.markup import Content, Markup, tag
from rayscope_ui.capture.report.page import Section, figure_of, note, table, tile, toned
from rayscope_ui.hits.colours import zone_colour

MOST_PICTURED = 24
MOST_SHOTS = 200
_SHARES = ("overlap", MISSES, THIN_AIR)


def character_page(survey: Survey, progress: Progress = unwatched) -> bytes:
    setup, audit = survey.setup, survey.audit
    character = setup.character
    pose = pose_name((setup.clip, setup.time))
    views = [figure_of(picture, name) for name, picture in pictures.views(setup)]
    basis = [*judging(setup), ("Audit", audit.swept), *(("Rests on", each) for each in survey.rests_on)]
    sections = (
        Section("The character", (note(f"In {pose}."), tag("div.row", views))),
        Section("Findings", list(_findings(survey, part_of(progress, 0.1, 0.9)))),
        _zones(survey),
        _coverage(survey),
        _match(survey),
        _balance(survey),
        _shots(survey),
        _logged(survey),
        parts.basis_section(basis, audit.checked, survey.unchecked, survey.warnings),
    )
    rig = character.rig
    counts = (len(character.zones), "zone"), (len(rig.skeleton.bones), "bone"), (len(rig.clips), "clip")
    subtitle = ", ".join(counted(*each) for each in counts)
    subtitle += ", on a stand-in skeleton, which is a guess" * bool(rig.stand_in)
    return parts.page(character_name(survey.opened), f"{subtitle}.", list(_tiles(survey)), sections)


def _tiles(survey: Survey) -> Iterator[Markup]:
    setup, audit, match = survey.setup, survey.audit, survey.match
    yield tile(
        counted(len(audit.findings), "finding"), f"in {audit.swept}", "bad" if audit.findings else "good"
    )
    if match:
        yield tile(f"{match.overlap:.0%}", "overlap of zones and mesh")
    if survey.front.silhouette:
        health = figure(survey.front.rule.health)
        yield tile(
            figure(survey.front.mean_damage, 3), f"mean damage from the front, against {health} health"
        )
    if pins := [shot_differences(setup, shot) for shot in setup.scene.shots if shot.expect]:
        yield tile(f"{pins.count([])} of {len(pins)}", "pinned shots hold", "bad" if any(pins) else "good")
    if survey.balance and setup.scene.balance and setup.scene.balance.targets:
        missed = len(survey.balance.missed)
        yield tile(
            f"{missed} missed" if missed else "all met", "balance targets", "bad" if missed else "good"
        )
    if (logged := survey.logged) and logged.judged:
        share = f"{logged.current.agreeing:,} of {logged.judged:,}"
        yield tile(share, "of the game's shots agree", "bad" if logged.disagreeing else "good")


def _findings(survey: Survey, progress: Progress) -> Iterator[Content]:
    setup, audit = survey.setup, survey.audit
    yield note(audit.summary if audit.findings or audit.accepted else f"Nothing found in {audit.swept}.")
    for number, finding in enumerate(audit.findings, 1):
        progress(min(number / min(len(audit.findings), MOST_PICTURED), 1))
        picture = pictures.finding(setup, finding) if number <= MOST_PICTURED else None
        yield parts.finding_card(number, audit_brief(setup, finding), picture, "beside" * bool(picture))
    rows = [(each.kind.replace("_", " "), each.message) for each in audit.accepted]
    yield table(("finding", "evidence"), rows, title="Looked at, and accepted") if rows else None


def _zones(survey: Survey) -> Section | None:
    paid = {each.index: each for each in coverage_report(survey.front).zones}
    setup, rows = survey.setup, []
    for zone in setup.character.zones or survey.front.rule.zones:
        number, name, *cells = zone_cells(zone)
        if not setup.character.zones:
            # The game's own cylinders and head have no values of their own, only a place in each pose.
            height, radius, _ = targets(setup.body, setup.options()).solids.sizes[zone.index].tolist()
            cells = [*zone_cells(replace(zone, radius=radius, height=height))[2:5], "–", cells[-1]]
        swatch = tag("span.swatch", style=f"background:{zone_colour(zone.type).name()}")
        own = paid.get(zone.index)
        figures = (
            (figure(own.damage), str(own.shots_to_kill or "never"), f"{own.share:.1%}") if own else "–––"
        )
        rows.append((number, (swatch, name), *cells, *figures))
    about = (
        "A size is a radius r, a half height h, or a box's half edges. Offsets are in the bone's space. "
        "Damage is of a shot that crosses this zone alone. "
        "The share is of the silhouette from the front, where this zone is met first."
    )
    headers = (*ZONE_HEADERS, "damage", "shots to kill", "share")
    return Section("Zones", (note(about), table(headers, rows))) if rows else None


def _coverage(survey: Survey) -> Section | None:
    front = survey.front
    if not front.silhouette:
        return None
    about = (
        f"From the front, the silhouette is {figure(front.silhouette, 4)} units², and "
        f"{front.overlap_area / front.silhouette:.1%} of it pays in several zones."
    )
    maps = [figure_of(picture, name) for name, picture in pictures.coverage_maps(survey.setup)]
    return Section("Coverage", (note(about), tag("div.row", maps)))


def _shares(areas: Areas) -> list[str]:
    return [f"{share:.1%}" for share in areas.shares]


def _match(survey: Survey) -> Section | None:
    if not (match := survey.match):
        return None
    clips = match.clips or []
    poses = counted(len(clips), "clip") if clips else pose_name((survey.setup.clip, survey.setup.time))
    about = f"Shares of mesh and zones together, in {poses}, from {len(match.directions)} level directions."
    maps = [figure_of(picture, name) for name, picture in pictures.match_maps(survey.setup)]
    whole = [(name, *_shares(areas)) for name, areas in (("body", match), ("head", match.head)) if areas]
    by_clip = [
        (
            clip.name,
            f"{clip.measured} of {clip.frames}",
            *_shares(clip),
            _shares(clip.head)[0] if clip.head else "–",
            ", ".join(f"{each.frame} ({each.overlap:.0%})" for each in clip.worst),
        )
        for clip in clips
    ]
    headers = ("clip", "frames", *_SHARES, "head overlap", "worst frames")
    tables = table(("", *_SHARES), whole), table(headers, by_clip) if by_clip else None
    return Section("Match with the mesh", (tag("div.row", maps), note(about), tables))


def _balance(survey: Survey) -> Section | None:
    if not (balance := survey.balance):
        return None
    content: list[Content] = [note(f"Shots to kill, over each part's silhouette in {balance.rests_on[0]}.")]
    for name in dict.fromkeys(row.character for row in balance.rows):
        rows = [row for row in balance.rows if row.character == name]
        types = list(dict.fromkeys(row.type for row in rows))
        cells = {
            (row.weapon, row.type): toned(
                row.summary,
                "" if not row.targets else "good" if all(each.met for each in row.targets) else "bad",
            )
            for row in rows
        }
        arms = dict.fromkeys((row.weapon, figure(row.damage)) for row in rows)
        lines = ((weapon, damage, *(cells.get((weapon, each)) for each in types)) for weapon, damage in arms)
        content.append(table(("weapon", "damage", *types), lines, title=name))
    content += [tag("p", toned(f"Missed: {sentence}.", "bad")) for sentence in balance.missed]
    return Section("Balance", content)


def _shots(survey: Survey) -> Section | None:
    setup, rows = survey.setup, []
    for place, shot in enumerate(setup.scene.shots):
        found = shot_differences(setup, shot)
        pin = (
            "not pinned"
            if found is None
            else toned("; ".join(map(str, found)) or "holds", "bad" if found else "good")
        )
        rows.append((shot_title(shot, place), pose_name(setup.moment(shot)), verdict(setup.trace(shot)), pin))
    return Section("Shots and pins", table(("shot", "pose", "result", "pin"), rows)) if rows else None


def _logged(survey: Survey) -> Section | None:
    if not (logged := survey.logged):
        return None
    rows = [(str(row.shot.line), row.shot.said, row.found) for row in logged.rows if row.agrees is False]
    title = "Those that disagree" + f": the first {MOST_SHOTS} of {len(rows):,}" * (len(rows) > MOST_SHOTS)
    listed = table(("line", "the game", "our trace"), rows[:MOST_SHOTS], title=title) if rows else None
    return Section("The game's shots", (tag("p", logged.verdict), listed))
