"""The official MCP conformance suite. Set CONFORMANCE to the folder that
`peers/install-conformance.sh` filled.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from peers.harness.daemon import serve
from peers.harness.key_proxy import key_proxy
from peers.harness.waiting import PATIENCE_SECONDS

# These call tools, prompts or resources that only the suite's own sample server has.
# Any scenario that is not named here must pass, so a new one is run unasked.
NEEDS_FIXTURES = re.compile(
    r"tools-call-|elicitation-|input-required-result-(?!unsupported|validate)"
    r"|json-schema-2020-12|http-custom-header-server-validation|prompts-get-"
    r"|resources-(read-|templates-read|subscribe|unsubscribe)"
)
# Single checks of that kind, in a scenario that otherwise needs none.
UNTESTABLE = "Not testable: server does not list the diagnostic tool"


@pytest.mark.parametrize(
    ("revision", "fewest"), [("2025-11-25", 11), ("2026-07-28", 12)]
)
def test_every_scenario_that_needs_no_fixtures_passes(tmp_path, revision, fewest):
    folder, results = Path(os.environ["CONFORMANCE"]), tmp_path / "results"
    suite = [folder / "bin/node", folder / "node_modules/.bin/conformance", "server"]
    suite += ["--suite", "all", "--spec-version", revision, "--output-dir", results]
    with serve(tmp_path / "data", "--sim") as daemon:
        daemon.claim()
        with key_proxy(daemon.port, daemon.add_agent("Suite").key) as url:
            # It exits with 1 for the scenarios that need fixtures.
            command = [*suite, "--url", f"{url}/mcp"]
            subprocess.run(command, check=False, timeout=PATIENCE_SECONDS)

    scenarios = {
        path.parent.name.removeprefix("server-"): json.loads(path.read_text())
        for path in results.glob("*/checks.json")
    }
    judged = [name for name in scenarios if not NEEDS_FIXTURES.match(name)]
    failures = [
        f"{name}: {check['id']}: {check.get('errorMessage')}"
        for name in judged
        for check in scenarios[name]
        if check["status"] == "FAILURE"
        and not check.get("errorMessage", "").startswith(UNTESTABLE)
    ]
    assert failures == []
    assert len(judged) >= fewest, judged
