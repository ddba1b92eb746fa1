"""Pages under a picture, which fold down to their titles to give it their room."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSplitter, QTabWidget

from rayscope_ui.widgets.controls import ToolButton

_USUAL_SHARE = 0.3
_UNLIMITED = (1 << 24) - 1


class FoldingPages(QTabWidget):
    """The lower part of a splitter. A click on a title unfolds it."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.is_folded = False
        self._share = _USUAL_SHARE
        self._button = ToolButton(
            f"{name}_fold",
            "Fold or unfold the tables",
            lambda: self.fold(not self.is_folded),
            icon_name="unfolded",
        )
        self.setCornerWidget(self._button)
        self.tabBarClicked.connect(lambda _: self.fold(False))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.tabBar().sizeHint().height())

    def fold(self, folded: bool) -> None:
        splitter = self.parentWidget()
        if folded == self.is_folded or not isinstance(splitter, QSplitter):
            return
        if folded and self.isVisible():
            self._share = self.height() / splitter.height()
        self.is_folded = folded
        self._button.show_icon("up" if folded else "unfolded")
        self.setMaximumHeight(self.minimumSizeHint().height() if folded else _UNLIMITED)
        self.updateGeometry()
        height = self.maximumHeight() if folded else round(self._share * splitter.height())
        splitter.setSizes([splitter.height() - height, height])
