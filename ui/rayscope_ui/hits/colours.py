"""The colour of each type of zone. Its name is always written nearby too."""

from PySide6.QtGui import QColor

from rayscope.hits.zone import Zone, ZoneFormat, ZoneType

_BY_TYPE: dict[ZoneType, str] = {
    "none": "#8f99ab",
    "head": "#f2a033",
    "torso": "#4a8df0",
    "arm": "#25b3ae",
    "hand": "#78bd46",
    "leg": "#9579e6",
    "foot": "#d878b8",
    "driver": "#f2a033",
    "engine": "#4a8df0",
    "ammo": "#d878b8",
}


def zone_colour(zone_type: ZoneType) -> QColor:
    return QColor(_BY_TYPE[zone_type])


def zone_kind(zone: Zone) -> str:
    """Its hit group where it has one, which says more than its type."""
    return zone.type if zone.group is None else group_name(zone.format, zone.group)


def group_name(form: ZoneFormat, group: int) -> str:
    return f"{group} {form.groups.get(group, '')}".strip()


def blend(first: QColor | str, second: QColor | str, share: float, alpha: float = 1.0) -> QColor:
    """`share` of the way from the first colour to the second."""
    one, other = QColor(first), QColor(second)
    return QColor.fromRgbF(
        one.redF() + (other.redF() - one.redF()) * share,
        one.greenF() + (other.greenF() - one.greenF()) * share,
        one.blueF() + (other.blueF() - one.blueF()) * share,
        alpha,
    )
