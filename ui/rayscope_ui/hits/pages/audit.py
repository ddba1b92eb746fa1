"""The audit's findings. Choosing one sets the frame and the camera, and fires the shot that proves it."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QResizeEvent

from rayscope.geometry.transforms import floats, vec3
from rayscope.hits.audit import Audit, ZoneFinding, audit, audit_all_clips
from rayscope.hits.audit.finding import NOTHING_CHECKED
from rayscope.scene.accepting import accepting, judged, stale, stale_warning, with_accepted, without_accepted
from rayscope.scene.editing import LATEST_SHOT
from rayscope.scene.rig_tables import POSE_KEYS, AcceptedFinding, Shot
from rayscope_ui.hits.pages.page import NO_ZONES, Page
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.jobs import Job
from rayscope_ui.shell.share_menu import share_button
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, Line, button, column, fill, plain_tip, row
from rayscope_ui.widgets.fields import Switch
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.table import Column, ResultTable, Row

_COLUMNS = (Column("Kind", 116), Column("Frame", 110, tip="Where it is worst"), Column("Finding"))
_ROW_PADDING = 5
_ACCEPT = "Accept", "Live with this finding. The scene remembers it, and `rayscope audit` passes"
_REOPEN = "Reopen", "Count this as a finding again"
_FORGET = "Forget", "Take this acceptance out of the scene"


class _WrappingTable(ResultTable):
    """Each row is as tall as its text needs."""

    def sizeHintForRow(self, row: int) -> int:
        return super().sizeHintForRow(row) + _ROW_PADDING

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resizeRowsToContents()


class AuditPage(Page):
    """It audits again whenever the rig or the clip has changed, so a mended fault leaves the list."""

    title = "Audit"

    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__(model)
        self._viewport, self._job = viewport, Job(self)
        self._result: Audit | None = None
        self._items: list[ZoneFinding | AcceptedFinding] = []
        """What each row stands for."""
        self._shown_for: object = None
        self._table = _WrappingTable("audit_table", _COLUMNS)
        self._table.setWordWrap(True)
        self._table.setVerticalScrollMode(ResultTable.ScrollMode.ScrollPerPixel)
        self._table.chosen.connect(self._show_chosen)
        self._summary = Line(name="audit_summary")
        self._basis = Label(name="audit_basis", wrap=True)
        self._basis.setContentsMargins(8, 3, 8, 3)
        self._again = button(
            "audit_run", "Run the audit", "Sweep the clip from several directions", self._run
        )
        self._accept = button("audit_accept", *_ACCEPT, self._decide)
        self._copy = share_button("audit", "copy_finding")
        self._all_clips = Switch("All clips")
        self._all_clips.setObjectName("audit_all_clips")
        self._all_clips.setToolTip(plain_tip("Sweep every clip, and list each fault once"))
        self._all_clips.edited.connect(lambda _: self.refresh())
        progress = JobBar("audit", "Auditing…", self._job)
        progress.cancelled.connect(lambda: self._stopped("Cancelled."))
        self._job.failed.connect(self._stopped)
        status = (progress, 1), (self._summary, 1), self._again, self._all_clips, self._copy, self._accept
        fill(self, column(row(*status, margins=(8, 2), spacing=12), (self._table, 1), self._basis))

    def refresh(self) -> None:
        setup, options = self.model.setup, self.model.setup.options()
        self._all_clips.setVisible(len(setup.character.rig.clips) > 1)
        every = self._all_clips.isChecked() and len(setup.character.rig.clips) > 1
        clip = None if every else self.model.clip
        work = (
            partial(audit_all_clips, setup.character, options)
            if every
            else partial(audit, setup.character, clip, options)
        )
        # Accepting a finding, or saving the scene with its paths and pose, changes nothing that is found.
        settings = replace(setup.settings, files=(), accepted=(), **dict.fromkeys(POSE_KEYS))
        if self._job.ask((settings, setup.files, options, clip, every), work, self._show):
            self._result, self._table.empty_text = None, ""
            for widget in (self._summary, self._again):
                widget.hide()
        elif self._result and self._shown_for != (setup.settings.accepted, theme()):
            self._show(self._result)
        self._show_choice()

    def _run(self) -> None:
        self._job.drop()
        self.refresh()

    def _stopped(self, why: str) -> None:
        self._items = []
        self._table.show_rows([])
        self._basis.hide()
        self._summary.show_text(why, "muted")
        self._summary.show()
        self._again.show()

    def _show(self, result: Audit) -> None:
        setup = self.model.setup
        self._result, self._shown_for = result, (setup.settings.accepted, theme())
        bare = setup.character.is_bare and not result.checked
        shown, unmatched = (
            judged(replace(result, findings=[]) if bare else result, setup),
            stale(result, setup),
        )
        self._items = [*shown.findings, *shown.accepted, *unmatched]
        self._table.empty_text = NO_ZONES if bare else "✓ The audit found nothing."
        rows = [_row(each, result) for each in shown.findings] + [
            _row(each, result, accepted=True) for each in shown.accepted
        ]
        rows += [Row((each.kind, "", f"Warning: {stale_warning(each)}.")) for each in unmatched]
        rows += [Row(("", "", f"Warning: {each}.")) for each in result.warnings]
        self._table.show_rows(rows)
        self._table.select_rows(())
        self._table.resizeRowsToContents()
        advice = " Click one to see it." if shown.findings else ""
        self._summary.show_text("Nothing to audit." if bare else shown.summary + advice, "muted")
        checked = [f"Checked: {', '.join(result.checked)}."] if result.checked else []
        self._basis.show_text(" ".join(checked + result.hindrances), "muted")
        self._basis.setVisible(not bare)
        self._summary.show()
        self._show_choice()

    @property
    def _chosen(self) -> ZoneFinding | AcceptedFinding | None:
        places = self._table.selected_rows() if self._result else []
        return next((self._items[place] for place in places if place < len(self._items)), None)

    @property
    def chosen_finding(self) -> tuple[Audit, ZoneFinding] | None:
        chosen = self._chosen
        return (self._result, chosen) if self._result and isinstance(chosen, ZoneFinding) else None

    def _show_choice(self) -> None:
        """The button offers what can be done with the chosen row."""
        chosen, (text, tip) = self._chosen, _ACCEPT
        if isinstance(chosen, AcceptedFinding):
            text, tip = _FORGET
        elif chosen and accepting(self.model.setup, chosen):
            text, tip = _REOPEN
        self._copy.setEnabled(isinstance(chosen, ZoneFinding))
        self._accept.setText(text)
        self._accept.setToolTip(plain_tip(tip))
        self._accept.setEnabled(chosen is not None and (text, chosen.kind) != (_ACCEPT[0], NOTHING_CHECKED))

    def _decide(self) -> None:
        chosen, setup, edit = self._chosen, self.model.setup, self.model.document.edit
        if isinstance(chosen, AcceptedFinding):
            edit(without_accepted(setup, [chosen]), "Forget an accepted finding")
        elif chosen and (entries := accepting(setup, chosen)):
            edit(without_accepted(setup, entries), "Reopen a finding")
        elif chosen:
            edit(with_accepted(setup, [chosen]), "Accept a finding")

    def _show_chosen(self) -> None:
        finding, model = self._chosen, self.model
        self._show_choice()
        if not isinstance(finding, ZoneFinding):
            return
        clip = model.clip
        if self._all_clips.isChecked() and self._all_clips.isVisible() and finding.clip:
            clip = model.setup.character.rig.clip(finding.clip)
        model.go_to((clip, clip.time_of(finding.frame) if clip else 0.0))
        if finding.origin and finding.direction:
            origin, direction = vec3(finding.origin), vec3(finding.direction)
            model.fire(
                Shot(name=LATEST_SHOT, origin=origin, direction=direction, online=finding.online or None)
            )
            along = self._viewport.camera.looking_along(floats(finding.direction))
            self._viewport.look_from(along.yaw, along.pitch)
        model.select_zones(finding.zones)


def _row(finding: ZoneFinding, result: Audit, *, accepted: bool = False) -> Row:
    where = f"{finding.clip}, " * bool(result.clips[1:] and finding.clips) + str(finding.frame)
    if accepted:
        return Row((finding.kind, where, f"Accepted. {finding.message}"), theme().muted)
    return Row((finding.kind, where, f"{finding.message} {finding.cause}"))
