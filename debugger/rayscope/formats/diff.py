"""A unified diff that stays quick on large files."""

import difflib
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

_CONTEXT = 3


def unified_diff(
    name: str, before: list[str], after: list[str], section: Callable[[int], str] | None = None
) -> str:
    """`section` titles each hunk, from the number of its first line that changes."""
    lines = []
    for hunk in _Matcher(before, after).get_grouped_opcodes(_CONTEXT):
        (_, start, context_end, new_start, _), (_, _, end, _, new_end) = hunk[0], hunk[-1]
        title = section(context_end + 1) if section else ""
        lines.append(f"@@ -{_range(start, end)} +{_range(new_start, new_end)} @@ {title}".rstrip())
        for tag, first, last, new_first, new_last in hunk:
            lines += [(" " if tag == "equal" else "-") + line for line in before[first:last]]
            lines += [f"+{line}" for line in after[new_first:new_last] if tag != "equal"]
    return "".join(f"{line}\n" for line in [f"--- {name}", f"+++ {name}", *lines]) if lines else ""


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(difflib.SequenceMatcher[str]):
    """Pairs the lines that occur once in each text, and compares only what lies between those.

    On its own, difflib takes minutes over a few megabytes of lines that repeat, as a prefab's do.
    """

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[difflib.Match]:
        before, after = self._before, self._after
        once = _lone_lines(before) & _lone_lines(after)
        old, new = ([at for at, line in enumerate(lines) if line in once] for lines in (before, after))
        runs = _blocks([before[at] for at in old], [after[at] for at in new])
        anchors = [(old[run.a + step], new[run.b + step]) for run in runs for step in range(run.size)]
        blocks: list[difflib.Match] = []
        for (a, b), (a_end, b_end) in pairwise([(0, 0), *anchors, (len(before), len(after))]):
            for block in _blocks(before[a:a_end], after[b:b_end]):
                a_start, b_start, size = a + block.a, b + block.b, block.size
                if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (
                    a_start,
                    b_start,
                ):
                    a_start, b_start, size = blocks[-1].a, blocks[-1].b, size + blocks.pop().size
                blocks.append(difflib.Match(a_start, b_start, size))
        return [*blocks, difflib.Match(len(before), len(after), 0)]


def _lone_lines(lines: list[str]) -> set[str]:
    return {line for line, count in Counter(lines).items() if count == 1}


def _blocks(before: list[str], after: list[str]) -> list[difflib.Match]:
    if before == after:
        return [difflib.Match(0, 0, len(before))] if before else []
    return difflib.SequenceMatcher(None, before, after).get_matching_blocks()[:-1]
