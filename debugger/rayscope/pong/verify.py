"""Testing a user's own implementation of the fold, in any language, against ours."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rayscope.errors import InputError
from rayscope.pong.verify_cases import Case, all_cases
from rayscope.pong.verify_causes import TOLERANCE, Cause, explain
from rayscope.pong.verify_process import TIMEOUT, run_command
from rayscope.progress import Progress, unwatched
from rayscope.values import Vec2, counted

_QUOTED_CHARACTERS = 80


@dataclass(frozen=True)
class Failure:
    case: Case
    expected: Vec2
    got: Vec2
    """NaN where the answer was null, as JavaScript writes NaN and Infinity."""
    cause: Cause

    def report(self) -> dict[str, Any]:
        return {
            "case": self.case.report(),
            "expected": _point(self.expected),
            "got": _point(self.got),
            "cause": self.cause.title,
        }


@dataclass(frozen=True)
class Group:
    cause: Cause
    """Has a `name` fit for a file, a `title` and `advice`."""
    failures: tuple[Failure, ...]
    """The simplest first."""


@dataclass(frozen=True)
class Verification:
    cases: tuple[Case, ...]
    groups: tuple[Group, ...]
    """The cause with the simplest failure first. Empty when every answer is right."""

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(failure for group in self.groups for failure in group.failures)

    def report(self) -> dict[str, Any]:
        """The JSON of `verify`."""
        return {
            "cases": len(self.cases),
            "failures": [failure.report() for failure in self.failures],
            "causes": [
                {"cause": group.cause.title, "advice": group.cause.advice, "failures": len(group.failures)}
                for group in self.groups
            ],
        }


def verify(command: Sequence[str], progress: Progress = unwatched, timeout: float = TIMEOUT) -> Verification:
    """Run `command` once, with a JSON line for each case on its input, and judge the lines that it prints.

    Raises InputError when it is missing, takes over `timeout` seconds, fails, or prints something else.
    """
    cases = all_cases()
    questions = "".join(json.dumps(case.report()) + "\n" for case in cases)
    answers = _answers(run_command(command, questions, timeout, progress), command[0], len(cases))
    wrong = {
        case: got
        for case, got in zip(cases, answers, strict=True)
        if not math.dist(case.expected, got) <= TOLERANCE
    }
    by_cause: dict[Cause, list[Failure]] = {}
    for case, cause in explain(wrong, cases).items():
        by_cause.setdefault(cause, []).append(Failure(case, case.expected, wrong[case], cause))
    return Verification(cases, tuple(Group(cause, tuple(found)) for cause, found in by_cause.items()))


def _answers(output: str, program: str, count: int) -> list[Vec2]:
    answers = []
    for number, line in enumerate(output.split("\n"), 1):
        if not line.strip():
            continue
        try:
            answer = json.loads(line, parse_int=float)
            answers.append((_coordinate(answer["x"]), _coordinate(answer["y"])))
        except (ValueError, TypeError, KeyError, RecursionError):
            raise InputError(
                f"line {number} of the output of {program} is {line.strip()[:_QUOTED_CHARACTERS]!r}, not "
                'JSON such as {"x": 1, "y": 2}; print anything else to standard error'
            ) from None
    if len(answers) != count:
        raise InputError(
            f"{program} printed {counted(len(answers), 'answer')} for {count} cases; "
            "it must print one line for each line that it reads"
        )
    return answers


def _coordinate(value: object) -> float:
    if value is None:
        return math.nan
    if not isinstance(value, float):
        raise TypeError("not a number")
    return value


def _point(point: Vec2) -> dict[str, float | None]:
    return {axis: value if math.isfinite(value) else None for axis, value in zip("xy", point, strict=True)}
