import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.lines import Lines
from rayscope.formats.table import read_table


@pytest.fixture
def table(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, **options)

    return read


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("name,Hit X\narm,1.5\nleg,1200\n", [2, 3]),
        ("NAME;HIT_X\r\narm;1,5\r\nleg;1.200\r\n", [2, 3]),
        ("name\thitx\r\r\narm\t1,5\r\r\nleg\t1 200\r\r\n", [2, 3]),
        ("name|hit x\rarm|1.5\rleg|1,200", [2, 3]),
        ("sep=;\nname;hit x\narm;1.5\nleg;1200\n", [3, 4]),
        ('"name","hit x"\n"arm","1,5"\n"leg","1.200,0"\n', [2, 3]),
        ("Shots, day 2\nby Ann, with Bo\n\nname;hit x\n;\narm;1,5\n\n# note\nleg;1200;\n", [6, 9]),
        ("Shots,,\nname, hit x,\narm, 1.5,\nname, hit x,\nleg, 1.2e3,\n", [3, 5]),
        ("name   hit_x\narm    1.5\nleg 1200\n", [2, 3]),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, text, lines):
    read = table(text)
    name, x = read.column("name"), read.column("x", "hit x")
    rows = list(read.rows())
    assert [(row.cells[name], read.number(row, x)) for row in rows] == [("arm", 1.5), ("leg", 1200)]
    assert [row.line for row in rows] == lines
    assert [part.tolist() for part in read.numbers([x])] == [lines, [[1.5], [1200]]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(table, encoding):
    assert table("durée,x\n1,2\n", encoding).header == ("durée", "x")


def test_whole_numbers_that_run_into_the_thousands_show_that_a_point_groups_them(table):
    read = table("x;y\n" + "".join(f"{x:,};7\n".replace(",", ".") for x in range(985, 1005)))
    assert read.numbers([0])[1].ravel().tolist() == list(range(985, 1005))


def test_a_spreadsheets_error_is_no_comment(table):
    assert [row.line for row in table("t,x\n1,2\n# note,0\n#DIV/0!,3\n#N/A,4\n5,6\n").rows()] == [2, 4, 5, 6]


def test_a_quoted_cell_may_hold_separators_and_line_ends(table):
    rows = list(table('note,x\n"a, b\nc",1\nd,2\n').rows())
    assert rows == [(2, ["a, b\nc", "1"]), (4, ["d", "2"])]


def test_the_caller_tells_the_header_from_a_title_as_wide(table):
    assert table("Shots,Tuesday\nx,y\n1,2\n", is_header=lambda names: "x" in names).header_line == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\n1,200\t3\n", r'line 2: a "1,200" is ambiguous: write 1200 or 1.200'),
        ("a,b\n1,2\n1,5,2,5\n", r"line 3: 4 cells under a header of 2; a decimal comma"),
        ("a,b\n1,2\nmany,2\n", r'line 3: a is "many", not a number'),
        ("a,b\n,2\n", r"line 2: a is empty"),
        ("a,A\n1,2\n", r'line 1: 2 columns are named "a"'),
        ("words\n", "no table"),
    ],
)
def test_what_cannot_be_read_surely_names_its_line_and_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        read = table(text)
        [read.number(row, read.column("a")) for row in read.rows()]


def test_rows_that_are_ragged_in_both_ways_are_not_shifted(table):
    with pytest.raises(InputError, match="line 4: 4 cells"):
        table("a,b,c\n1,2,3\n4,5\n6,7,8,9\n").numbers([0, 2])


@pytest.mark.parametrize("row", ["{0},{1}\n", "{0},{1}\n\n", '"{0}",+{1}\r\n'])
def test_a_long_table_keeps_every_number_and_line(table, row):
    values = np.random.default_rng(0).uniform(0, 400, 20_000)
    lines, numbers = table(
        "i,x\n" + "".join(row.format(*pair) for pair in enumerate(values.tolist()))
    ).numbers([1])
    assert numbers[:, 0].tolist() == values.tolist()
    assert lines.tolist() == (2 + row.count("\n") * np.arange(len(values))).tolist()


@pytest.mark.parametrize("line", [1, 2, 12_000, 12_926, 49_999, 50_000])
def test_the_lines_around_any_line(line):
    lines = Lines("".join(f"line {number}\r\n" for number in range(1, 50_001)))
    near = range(max(line - 2, 1), min(line + 2, 50_000) + 1)
    assert lines.around(line, 2) == [(number, f"line {number}") for number in near]
