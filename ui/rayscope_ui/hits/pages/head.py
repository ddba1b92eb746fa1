"""The head check, step by step."""

from rayscope.games.unreal2.head_check import head_sphere
from rayscope.games.unreal2.pawn import pawn_of
from rayscope_ui.hits.pages.page import NO_SHOT, Page
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import fill
from rayscope_ui.widgets.table import Column, ResultTable, Row


class HeadPage(Page):
    title = "Head check"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._table = ResultTable("head_table", (Column("Step", 120), Column("With this shot's numbers")))
        fill(self, self._table)

    def refresh(self) -> None:
        snapshot, character = self.model.snapshot, self.model.setup.character
        check = snapshot.trace and snapshot.trace.headshot
        unset = "This rig has no head check. Choose a head bone under Head check, or drop a .uc file here."
        self._table.empty_text = NO_SHOT if character.actor.checks_head else unset
        if not check:
            sphere = head_sphere(pawn_of(character), snapshot.body, snapshot.options)
            known = (
                []
                if isinstance(sphere, str)
                else [*map(Row, sphere.steps), Row(("", NO_SHOT), theme().muted)]
            )
            self._table.show_rows(known)
            return
        verdict = Row(check.steps[-1], theme().green if check.hit else theme().red, bold=True)
        self._table.show_rows([*map(Row, check.steps[:-1]), verdict])
