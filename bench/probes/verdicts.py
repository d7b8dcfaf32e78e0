"""Times each command once through agentperm's library, as its own `why` calls it, with the policy loaded beforehand."""

import json
import sys
import time
from pathlib import Path

from agentperm import ShellRequest, merged_policy, parse_pipeline

policy = merged_policy(cwd=Path.cwd())


def sample(case: dict) -> dict:
    command, cwd = case["input"]["command"], Path(case["cwd"])
    start = time.perf_counter_ns()
    try:
        decision = policy.decide(ShellRequest(parse_pipeline(command), cwd=cwd)).decision.value
    except Exception:
        decision = "error"
    return {"micros": (time.perf_counter_ns() - start) / 1000, "decision": decision}


workload = json.loads(Path(sys.argv[1]).read_bytes())
for case in workload["warmUp"]:
    sample(case)
json.dump([sample(case) for case in workload["cases"]], sys.stdout)
