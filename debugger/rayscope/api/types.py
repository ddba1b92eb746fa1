"""What the API takes and gives."""

from os import PathLike
from typing import Any

File = str | PathLike[str]
Report = dict[str, Any]
