"""The audit's findings. Choosing one sets the frame and the camera, and fires the shot that proves it."""

from functools import partial

from rayscope.geometry.transforms import floats
from rayscope.hits.audit import Finding, audit
from rayscope.scene.editing import LATEST_SHOT
from rayscope.scene.rig_tables import Shot
from rayscope.values import counted
from rayscope_ui.hits.bench import Bench
from rayscope_ui.hits.pages.page import NO_ZONES, Page
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.jobs import SETTLE_MS, Job
from rayscope_ui.widgets.controls import Label, Line, button, column, fill, row
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.table import Column, ResultTable, Row


class AuditPage(Page):
    """It audits again whenever the rig or the clip has changed, so a mended fault leaves the list."""

    title = "Audit"

    def __init__(self, bench: Bench, viewport: Viewport) -> None:
        super().__init__(bench)
        self._viewport, self._job = viewport, Job(self)
        self._findings: tuple[Finding, ...] = ()
        self._asked: object = None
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
        setup = self.bench.setup
        asked, self._asked = self._asked, (setup.settings, setup.files, setup.options(), self.bench.clip)
        if asked != self._asked:
            self._run()

    def _run(self) -> None:
        setup = self.bench.setup
        self._status.hide()
        self._table.empty_text = ""
        self._job.start(
            partial(audit, setup.character, self.bench.clip, setup.options()), self._show, after_ms=SETTLE_MS
        )

    def _stopped(self, why: str) -> None:
        self._show(())
        self._table.empty_text = ""
        self._summary.show_text(why, "muted")
        self._again.show()

    def _show(self, findings: tuple[Finding, ...]) -> None:
        self._findings, clip = findings, self.bench.clip
        bare = self.bench.snapshot.is_bare and not findings
        self._table.empty_text = NO_ZONES if bare else "✓ The audit found nothing."
        self._table.show_rows([Row((each.kind, str(each.frame), f"   {each.message}")) for each in findings])
        self._table.select_rows(())
        swept = f"{counted(clip.frames, 'frame')} of {clip.name}" if clip else "the reference pose"
        advice = " Click one to see it." if findings else ""
        summary = f"{counted(len(findings), 'finding')} in {swept}.{advice}"
        self._summary.show_text("Nothing to audit." if bare else summary, "muted")
        self._again.hide()
        self._message.hide()
        self._status.show()

    def _show_finding(self, places: list[int]) -> None:
        if not places or self._job.busy:
            return
        finding, bench = self._findings[places[0]], self.bench
        self._message.show_text(finding.message)
        self._message.show()
        bench.go_to((bench.clip, bench.clip.time_of(finding.frame) if bench.clip else 0.0))
        if finding.origin and finding.direction:
            online = True if finding.kind == "online_head" else None
            bench.fire(
                Shot(name=LATEST_SHOT, origin=finding.origin, direction=finding.direction, online=online)
            )
            along = self._viewport.camera.looking_along(floats(finding.direction))
            self._viewport.look_from(along.yaw, along.pitch)
        bench.select_zones(finding.zones)
