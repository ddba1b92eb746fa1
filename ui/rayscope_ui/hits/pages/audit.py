"""The audit's findings. Choosing one sets the frame and the camera, and fires the shot that proves it."""

from functools import partial

from rayscope.geometry.transforms import floats, vec3
from rayscope.hits.audit import Audit, ZoneFinding, audit
from rayscope.scene.editing import LATEST_SHOT
from rayscope.scene.rig_tables import Shot
from rayscope.values import counted
from rayscope_ui.hits.pages.page import NO_ZONES, Page
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.jobs import Job
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, Line, button, column, fill, row
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.table import Column, ResultTable, Row


class AuditPage(Page):
    """It audits again whenever the rig or the clip has changed, so a mended fault leaves the list."""

    title = "Audit"

    def __init__(self, model: ViewModel, viewport: Viewport) -> None:
        super().__init__(model)
        self._viewport, self._job = viewport, Job(self)
        self._findings: list[ZoneFinding] = []
        self._table = ResultTable(
            "audit_table", (Column("Kind", 116), Column("Frame", 52, True), Column("   Finding"))
        )
        self._table.chosen.connect(self._show_finding)
        self._summary = Line(name="audit_summary")
        self._message = Label(name="audit_message", wrap=True)
        self._message.setContentsMargins(8, 3, 8, 3)
        self._message.hide()
        self._again = button(
            "audit_run", "Run the audit", "Sweep the clip from several directions", self._run
        )
        self._again.hide()
        self._status = row((self._summary, 1), self._again, margins=(8, 3))
        progress = JobBar("audit", "Auditing…", self._job)
        progress.cancelled.connect(lambda: self._stopped("Cancelled."))
        self._job.failed.connect(self._stopped)
        fill(self, column(progress, self._status, (self._table, 1), self._message))

    def refresh(self) -> None:
        setup, clip = self.model.setup, self.model.clip
        work = partial(audit, setup.character, clip, setup.options())
        if self._job.ask((setup.settings, setup.files, setup.options(), clip), work, self._show):
            self._status.hide()
            self._table.empty_text = ""

    def _run(self) -> None:
        self._job.drop()
        self.refresh()

    def _stopped(self, why: str) -> None:
        self._show(Audit([], 0, [], [], []))
        self._table.empty_text = ""
        self._summary.show_text(why, "muted")
        self._again.show()

    def _show(self, result: Audit) -> None:
        bare = self.model.setup.character.is_bare and not result.checked
        findings = self._findings = [] if bare else result.findings
        clip = self.model.clip
        self._table.empty_text = (
            NO_ZONES if bare else f"✓ The audit found nothing. It looked for {', '.join(result.checked)}."
        )
        rows = [Row((each.kind, str(each.frame), f"   {each.message} {each.cause}")) for each in findings]
        rows += [
            Row((each.kind, "", f"   Not checked: {each.why}"), theme().muted) for each in result.unchecked
        ]
        self._table.show_rows(rows)
        self._table.select_rows(())
        swept = f"{counted(clip.frames, 'frame')} of {clip.name}" if clip else "the reference pose"
        advice = " Click one to see it." if findings else ""
        summary = f"{counted(len(findings), 'finding')} in {swept}.{advice}"
        self._summary.show_text("Nothing to audit." if bare else summary, "muted")
        self._again.hide()
        self._message.hide()
        self._status.show()

    def _show_finding(self, places: list[int]) -> None:
        if not places or self._job.busy or places[0] >= len(self._findings):
            return
        finding, model = self._findings[places[0]], self.model
        self._message.show_text(f"{finding.message} {finding.cause}")
        self._message.show()
        model.go_to((model.clip, model.clip.time_of(finding.frame) if model.clip else 0.0))
        if finding.origin and finding.direction:
            origin, direction = vec3(finding.origin), vec3(finding.direction)
            model.fire(
                Shot(name=LATEST_SHOT, origin=origin, direction=direction, online=finding.online or None)
            )
            along = self._viewport.camera.looking_along(floats(finding.direction))
            self._viewport.look_from(along.yaw, along.pitch)
        model.select_zones(finding.zones)
