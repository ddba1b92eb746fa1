"""The right results for the logs beside the checkout: real games, and games with known faults."""

import json
import runpy


def test_every_answer_is_right(shared, cli, monkeypatch):
    difference = runpy.run_path(str(shared / "answers" / "run.py"))["difference"]
    monkeypatch.chdir(shared)
    cases = json.loads((shared / "answers" / "logs.json").read_text())
    assert cases
    for case in cases:
        command, *arguments = case["args"]
        result = cli(command, "--json", *arguments)
        assert result.exit_code in case.get("exit", [0]), arguments
        assert all(word in result.stderr for word in case.get("says", [])), arguments
        assert difference(case.get("expect"), result.report, case.get("tolerance", 1e-3)) is None, arguments
