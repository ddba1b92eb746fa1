from rayscope.scene.expectation import differences


def test_of_long_lists_only_the_items_that_differ_are_shown():
    pinned = [{"kind": "stuck", "line": line} for line in range(20)]
    now = [each | {"time": 1.5} for each in pinned if each["line"] != 12]
    [found] = differences({"findings": pinned}, {"findings": now})
    assert found.expected == '[{"kind": "stuck", "line": 12}] and 19 that agree'
    assert found.actual == "[] and 19 that agree"
