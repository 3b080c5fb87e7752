"""Noticing that a problem has been edited since it gave the marks that count."""

from etude.assignment.bank import ProblemBank
from etude.assignment.digests import edited_problems
from etude.errors import counted, with_and
from etude.gradebook.table import GradeTable

MOST_NAMED = 5


def edit_warnings(bank: ProblemBank, table: GradeTable) -> list[str]:
    """Return a warning if any active student's marks were given by other code than today's."""
    marked = [
        score.result.code
        for student, score in table.rows
        if student.active and score.result and score.status != "excused"
    ]
    given_by = {each for code in marked for each in code.items()}
    edited = {each for each in given_by if edited_problems(bank, dict([each]))}
    if not edited:
        return []
    students = sum(not edited.isdisjoint(code.items()) for code in marked)
    names = [f"`{name}`" for name in sorted({name for name, _ in edited})]
    names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED)
    return [
        f"The code of {with_and(names)} has changed since it marked the work of "
        f"{counted(students, 'student')}. `etude grade {table.assignment}` marks it again."
    ]
