"""The benchmark's peer: tally a folder of JUnit reports by test, with junitparser."""

import json
import sys
from collections import defaultdict
from pathlib import Path

from junitparser import Error, Failure, JUnitXml, Skipped


def tally(folder: Path) -> dict[tuple[str, str], list[int]]:
    """Return passed, failed and skipped trials by class and name."""
    tallies: dict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0, 0])
    for report in sorted(folder.rglob("*.xml")):
        for suite in JUnitXml.fromfile(str(report)):
            for case in suite:
                results = case.result
                outcome: int = 0
                if results and any(isinstance(r, (Failure, Error)) for r in results):
                    outcome = 1
                elif results and any(isinstance(r, Skipped) for r in results):
                    outcome = 2
                tallies[case.classname, case.name][outcome] += 1
    return tallies


def main() -> None:
    tallies = tally(Path(sys.argv[1])).values()
    totals: dict[str, int] = {name: sum(t[i] for t in tallies) for i, name in enumerate(("passed", "failed", "skipped"))}
    json.dump({"totals": totals}, sys.stdout)


if __name__ == "__main__":
    main()
