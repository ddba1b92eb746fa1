"""Finding things in the Hitpoints tab as a user sees them."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from rayscope_ui.hits.handles import handles
from tests.ui.driving import LEFT, NO_KEYS


def pixel_of(window, point):
    return QPoint(*window.widget("viewport").camera.project(point).round().astype(int).tolist())


def zone_named(window, label):
    return next(
        zone for zone in window.document.setup.character.zones if zone.label == label and not zone.bounds
    )


def centre_of(window, label):
    body = window.tab("hits").model.snapshot.body
    return body.solids.centres[body.zones.index(zone_named(window, label))]


def click_at(window, point, modifiers=NO_KEYS):
    QTest.mouseClick(window.widget("viewport"), LEFT, modifiers, pixel_of(window, point))
    window.wait_until_idle()


def handle(window, name):
    offered = handles(window.tab("hits").model, window.widget("viewport").camera)
    return next(each for each in offered if each.name == name)


def rows(window, name="trace_table"):
    return [[cell.strip() for cell in row] for row in window.widget(name).texts()]


def hits(window):
    return [row[1] for row in rows(window) if row[0].isdigit()]


def text(window, name):
    return window.widget(name).text()
