"""Groups a JSON list of lines with Drain3's defaults, for the log-folding benchmark."""

import json
import sys
import time

from drain3 import TemplateMiner  # type: ignore[import-untyped]
from drain3.template_miner_config import TemplateMinerConfig  # type: ignore[import-untyped]


def group(lines: list[str]) -> tuple[float, list[int]]:
    """The processor time that grouping took, and each line's group."""
    miner = TemplateMiner(config=TemplateMinerConfig())
    started = time.process_time()
    groups = [miner.add_log_message(line)["cluster_id"] for line in lines]
    return time.process_time() - started, groups


def main() -> None:
    lines: list[str] = json.load(sys.stdin)
    seconds, groups = min(group(lines) for _ in range(3))
    json.dump({"seconds": seconds, "groups": groups}, sys.stdout)


main()
