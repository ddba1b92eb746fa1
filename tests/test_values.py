import pytest

from rayscope.errors import InputError
from rayscope.values import figure, parse_number, parse_vector


@pytest.mark.parametrize(
    "text",
    [
        *("1.5,-2,3", "1.5, -2, 3", "1.5 -2 3", "(1.5, -2.0, 3.0)", "[1.5,-2,3]", "1,5; -2; 3", "1,5 -2 3"),
        *("(X=1.5,Y=-2,Z=3)", "X=1.500 Y=-2.000 Z=3.000", "z=3, x=1.5, y=-2", "vect(1.5,-2,3)", "1.5\t−2\t3"),
        *('{"x": 1.5, "y": -2, "z": 3}', "Vector3(1.5f, -2f, 3f)", "(X=1,5,Y=-2,Z=3)"),
    ],
)
def test_a_vector_as_games_print_it(text):
    assert parse_vector(text, 3) == (1.5, -2, 3)


def test_parts_left_out_of_a_named_vector_are_zero():
    assert parse_vector("(Z=68.0)", 3) == (0, 0, 68)


@pytest.mark.parametrize(
    "text", ["", "1,2", "1,2,3,4", "1,a,3", "1,nan,3", "X=1,X=2", "(X=1,W=2)", "1,5,2,5,3,5"]
)
def test_what_is_not_a_vector_is_refused(text):
    with pytest.raises(InputError):
        parse_vector(text, 3)


def test_a_comma_that_may_group_thousands_is_not_guessed():
    assert parse_number("0,125") == 0.125
    with pytest.raises(InputError, match=r"write 1250 or 1\.250"):
        parse_number("1,250")


@pytest.mark.parametrize(
    ("number", "text"),
    [(1234567.8, "1234568"), (0.29, "0.29"), (-1e-14, "0"), (100.0, "100"), (2 / 3, "0.66667")],
)
def test_figures_keep_every_whole_digit(number, text):
    assert figure(number) == text
