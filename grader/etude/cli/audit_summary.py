"""An audit's findings in the terminal."""

from collections import Counter
from collections.abc import Sequence

from etude.audit import Report
from etude.cli.terminal import say, table

SHOWN_OF_A_CHECK = 3


def print_audit(reports: Sequence[Report]) -> None:
    rows = [
        (
            report.problem,
            "wrong" if report.faults else "ok",
            f"{report.variants}/{report.seeds}",
            f"{report.mutants - len(report.survivors)}/{report.mutants}" if report.mutants else "",
        )
        for report in reports
    ]
    table(["problem", "state", "distinct variants", "mutants caught"], rows)
    for report in reports:
        for survivor in report.survivors:
            say(f"{report.problem}: a mutant survives in {survivor}")
        for note in report.notes:
            say(f"{report.problem}: note: {note}")
    for report in reports:
        seen: Counter[str] = Counter()
        for fault in report.faults:
            seen[fault.check] += 1
            if seen[fault.check] <= SHOWN_OF_A_CHECK:
                say(f"FAULT {report.problem}, seed {fault.seed} ({fault.check}): {fault.cause}")
        for check, count in seen.items():
            if count > SHOWN_OF_A_CHECK:
                say(f"FAULT {report.problem}: {count - SHOWN_OF_A_CHECK} more ({check}) in --json.")
    say(f"{sum(len(report.faults) for report in reports)} faults in {len(reports)} problems.")
