import difflib
import random
import re

from rayscope.formats.diff import unified_diff


def applied(diff, before):
    after, at = [], 0
    for line in diff.splitlines()[2:]:
        if hunk := re.match(r"@@ -(\d+)(,0)?", line):
            start = int(hunk[1]) - (not hunk[2])
            after, at = after + before[at:start], start
            continue
        assert line[0] == "+" or before[at] == line[1:]
        after, at = after + [line[1:]] * (line[0] != "-"), at + (line[0] != "+")
    return after + before[at:]


def test_a_diff_turns_one_text_into_the_other():
    chance = random.Random(0)
    for _ in range(200):
        before = [str(chance.randrange(30)) for _ in range(chance.randrange(40))]
        after = list(before)
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(after) + 1)
            after[at : at + chance.randrange(3)] = [str(chance.randrange(40))] * chance.randrange(3)
        assert applied(unified_diff("a", before, after), before) == after


def test_it_is_written_as_difflib_writes_it():
    before = list("abcdefghijklmnopqrstuvwxyz")
    after = ["new", *before[:10], "K", *before[11:-1]]
    expected = difflib.unified_diff(before, after, "a", "a", lineterm="")
    assert unified_diff("a", before, after).splitlines() == list(expected)
