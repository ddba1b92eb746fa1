"""Finding things in the Pong tab's two pictures."""

from itertools import combinations

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driving import wheel


def pixel_of(window, view, point):
    return window.widget(f"pong_{view}").camera.pixel(point)


def shows(window, view, point, ink, within=2):
    """Whether the picture has about this colour at this point of the field."""
    image, centre = window.widget(f"pong_{view}").grab().toImage(), pixel_of(window, view, point).toPoint()
    span = range(-within, within + 1)
    near = [pixel for x in span for y in span if image.rect().contains(pixel := centre + QPoint(x, y))]
    return any(
        max(abs(a - b) for a, b in zip(image.pixelColor(pixel).getRgb(), QColor(ink).getRgb(), strict=True))
        < 40
        for pixel in near
    )


def hover(window, view, point):
    viewport, pixel = window.widget(f"pong_{view}").viewport(), pixel_of(window, view, point).toPoint()
    QTest.mouseMove(viewport, pixel + QPoint(1, 0))
    QTest.mouseMove(viewport, pixel)
    QApplication.processEvents()


def turn_wheel(window, view, point, notches):
    viewport, pixel = window.widget(f"pong_{view}").viewport(), pixel_of(window, view, point)
    for _ in range(abs(notches)):
        wheel(viewport, pixel, 1 if notches > 0 else -1)


def labels_of(window, view):
    """The texts in a picture, which must not lie on each other."""
    picture = window.widget(f"pong_{view}")
    picture.grab()
    for (first, box), (second, other) in combinations(picture.labels, 2):
        assert not box.intersects(other), f"{first} is printed on {second}"
    return [text for text, _ in picture.labels]


def text_of(window, name):
    widget = window.widget(name)
    assert widget.isVisible(), f"{name} is not in sight"
    return widget.text()


def chosen_row(window, name):
    table = window.widget(name)
    (row,) = table.selected_rows()
    return [cell.strip() for cell in table.texts()[row]]
