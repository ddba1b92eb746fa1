"""The method's formulas, with one instant's numbers in them."""

from PySide6.QtWidgets import QWidget

from rayscope.pong.trajectory import Flight, Instant
from rayscope.values import counted, figure, figures
from rayscope_ui.theme import SMALL_FONT_SIZE, font
from rayscope_ui.widgets.controls import Label, column, fill
from rayscope_ui.widgets.table import Column, ResultTable, Row


class Formulas(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._table = ResultTable(
            name, [Column("Step", 76), Column("Formula", 290), Column("At this instant")]
        )
        self._table.horizontalHeader().hide()
        self._letters = Label(name=f"{name}_letters", wrap=True)
        self._letters.setFont(font(SMALL_FONT_SIZE))
        self._letters.setContentsMargins(4, 2, 4, 2)
        fill(self, column(self._letters, (self._table, 1)))

    def show_instant(self, flight: Flight, now: Instant) -> None:
        self._table.show_rows(
            [Row(cells) for cells in (*_fold_steps(flight, now), *_collision_steps(flight, now))]
        )
        letters = [
            "t: now",
            "t₀, position₀: the launch",
            "y: the unfolded height",
            "H: the field's height",
            *["R: the ball's radius"] * bool(flight.field.radius),
            "m: the height within a tile",
            "P: a point of the paddle's axis",
            "n: that axis's normal, (1, 0)",
        ]
        self._letters.show_text(
            "    ".join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in letters), "muted"
        )


def _term(number: float) -> str:
    return f"({figure(number)})" if number < 0 else figure(number)


def _fold_steps(flight: Flight, now: Instant) -> list[tuple[str, str, str]]:
    field, (_, y), shown = flight.field, now.unfolded, now.mirrored[1]
    radius, span, odd = field.radius, figure(field.span), now.tile % 2
    rest = figure(field.height - radius - shown if odd else shown - radius)
    height, tile = ("(y − R)", "(H − 2R)") if radius else ("y", "H")
    above = f"({figure(y)} − {figure(radius)})" if radius else figure(y)
    # The more tiles, the more digits it takes for the sum to come out.
    digits = 3 + len(str(abs(now.tile)))
    if radius:
        rule = "H − R − m if tile is odd, else R + m"
        sums = (
            f"{figure(field.height)} − {figure(radius)} − {rest} = "
            if odd
            else f"{figure(radius)} + {rest} = "
        )
    else:
        rule, sums = "H − m if tile is odd, else m", f"{span} − {rest} = " if odd else ""
    return [
        (
            "position",
            "position₀ + direction · (t − t₀) · speed",
            f"({figures(flight.position)}) + ({figures(flight.direction, digits)}) · "
            f"{figure(now.time, digits)} · {figure(flight.speed)} = ({figures(now.unfolded)})",
        ),
        ("tile", f"floor({height} / {tile})", f"floor({above} / {span}) = {now.tile}"),
        ("m", f"{height} mod {tile}, never negative", f"{above} mod {span} = {rest}"),
        ("shown y", rule, f"tile {now.tile} is {'odd' if odd else 'even'}: {sums}{figure(shown)}"),
    ]


def _collision_steps(flight: Flight, now: Instant) -> list[tuple[str, str, str]]:
    field, dx = flight.field, flight.direction[0]
    if dx:
        axis = field.width - field.radius if dx > 0 else field.radius
        left = (
            f"({figure(axis)} − {figure(now.unfolded[0])}) / {_term(dx)} / {figure(flight.speed)} = "
            f"{figure(flight.time_to_axis - now.time, 4)} s"
        )
    else:
        left = "direction · n = 0, so the flight is infinite"
    if flight.outcome != "paddle":
        left += f"; the timeout comes in {figure(flight.time - now.time, 4)} s"
    so_far = len(field.walls_between(flight.position[1], now.unfolded[1]))
    bounces = (
        f"{counted(flight.bounces, 'wall')} between y = {figure(flight.position[1])} and "
        f"{figure(flight.unfolded[1])}; {so_far:,} so far"
    )
    return [
        ("time left", "((P − position) · n) / (direction · n) / speed", left),
        ("bounces", "the walls that the line crosses", bounces),
    ]
