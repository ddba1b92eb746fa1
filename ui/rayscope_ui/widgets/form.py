"""The side panel: sections that fold away, and forms of labelled fields."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from rayscope_ui.document import Document
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label, ToolButton, column, plain_tip, restyle, row
from rayscope_ui.widgets.fields import Field, Switch, TextField

SomeField = TypeVar("SomeField", bound=Field)

PANEL_WIDTH = 300
_LABEL_WIDTH = 88


class Form(QWidget):
    """A field's widget name is the form's name and the field's key: `zone_radius`."""

    edited = Signal(str, object)

    def __init__(self, name: str, document: Document) -> None:
        super().__init__()
        self._name, self._document = name, document
        self.fields: dict[str, Field] = {}
        self._rows: dict[str, int] = {}
        self._layout = QFormLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setVerticalSpacing(3)
        self._layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(
        self, key: str, label: str, field: SomeField, tip: str, beside: QWidget | None = None
    ) -> SomeField:
        """A `Switch` carries its own text, so give it no label."""
        self.fields[key] = field
        field.setObjectName(f"{self._name}_{key}")
        field.setToolTip(plain_tip(tip))
        field.setAccessibleName(field.text() if isinstance(field, Switch) else label)
        field.edited.connect(lambda value: self.edited.emit(key, value))
        if isinstance(field, TextField):
            field.rejected.connect(self._document.refused)
        self._rows[key] = self._layout.rowCount()
        if label:
            caption = Label(label, "muted")
            caption.setFixedWidth(_LABEL_WIDTH)
            caption.setToolTip(field.toolTip())
            self._layout.addRow(caption, row((field, 2), (beside, 3), spacing=6) if beside else field)
        else:
            self._layout.addRow(field)
        return field

    def show_values(self, values: Mapping[str, Any]) -> None:
        """Keys without a field are passed over, so a whole table can be given."""
        for key in values.keys() & self.fields.keys():
            self.fields[key].show_value(values[key])

    def show_row(self, key: str, visible: bool) -> None:
        if self._layout.isRowVisible(self._rows[key]) != visible:
            self._layout.setRowVisible(self._rows[key], visible)


class Section(QWidget):
    """A heading that folds its content. The heading's widget name is `section_` and the name."""

    def __init__(self, name: str, title: str, *content: QWidget, expanded: bool = True) -> None:
        super().__init__()
        self.heading = ToolButton(f"section_{name}", "Show or hide", icon_name="unfolded", text=title)
        self.heading.setCheckable(True)
        self.heading.setFont(font(bold=True))
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        restyle(self.heading, "heading", True)
        self._content = column(*content, margins=(6, 2), spacing=4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._beside = row()
        layout.addWidget(row((self.heading, 1), self._beside))
        layout.addWidget(self._content)
        self.heading.toggled.connect(self.expand)
        self.expand(expanded)

    def add_to_heading(self, widget: QWidget) -> None:
        """It folds away with the content."""
        cast(QLayout, self._beside.layout()).addWidget(widget)

    def expand(self, expanded: bool = True) -> None:
        self.heading.setChecked(expanded)
        self.heading.show_icon("unfolded" if expanded else "folded")
        self._content.setVisible(expanded)
        self._beside.setVisible(expanded)


class SidePanel(QScrollArea):
    def __init__(self, *sections: QWidget) -> None:
        super().__init__()
        self.setObjectName("side_panel")
        self.setFixedWidth(PANEL_WIDTH)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(column(*sections, None, margins=(6, 3), spacing=0))
