"""Option types and options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError
from rayscope.values import parse_number, parse_vector


class _Parsed(click.ParamType):  # type: ignore[type-arg]
    """Text that the engine parses. Click then names the option in the message."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except InputError as error:
            self.fail(str(error), param, ctx)


NUMBER = _Parsed("number", parse_number)
VEC2 = _Parsed("x,y", partial(parse_vector, size=2))
VEC3 = _Parsed("x,y,z", partial(parse_vector, size=3))
SIZE = _Parsed("WxH", partial(parse_vector, size=2))
FILE = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of the text files, such as cp1251.  [default: detected]"
)
