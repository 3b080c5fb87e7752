"""The marks that count, for a whole class: what exports and reports are made from."""

from dataclasses import dataclass, replace

from etude.errors import EtudeError
from etude.gradebook.folder import CourseFolder
from etude.roster import NOBODY, Student
from etude.scoring.policy import Policy
from etude.scoring.scores import StudentScore, score_of


@dataclass(frozen=True)
class GradeTable:
    assignment: str
    title: str
    max_points: float
    policy: Policy
    # Every active student, and each inactive one who has a record.
    rows: list[tuple[Student, StudentScore]]

    @property
    def scores(self) -> list[StudentScore]:
        return [own for _, own in self.rows]

    def of(self, student: str) -> StudentScore:
        found = (own for own in self.scores if own.student == student)
        return next(found, StudentScore(student, "missing"))

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(part.variable for own in self.scores for part in own.parts))


def read_grade_table(course: CourseFolder, name: str) -> GradeTable:
    """Read the gradebook. `name` is an assignment, or an exam whose marks were imported."""
    gradebook, policy = course.gradebook(name), course.policy(name)
    out_of = policy.out_of
    course.fill_records(name)
    if given := course.store.assignment(name):
        title = given.title
    else:
        title = (
            name if out_of and not course.has_assignment(name) else course.assignment(name).title
        )
    attempts, results = gradebook.attempts(), gradebook.results()
    rows = []
    for student in course.store.students():
        team = [each for member in policy.team(student.id) for each in attempts.get(member, ())]
        own = score_of(student.id, team, results, policy)
        if student.active or own.status != "missing":
            rows.append((student, own))
    # An inactive student may have been left out of a redraw.
    active = {student.id for student, _ in rows if student.active}
    marked = (result for result in reversed(results.values()) if result.parts)
    newest = max(marked, key=lambda result: result.student in active, default=None)
    max_points = out_of or (newest.max_points if newest else points_as_built(course, name))
    return GradeTable(
        name,
        title,
        max_points,
        policy,
        [(each, _on_scale(own, max_points, policy)) for each, own in rows],
    )


def _on_scale(own: StudentScore, max_points: float, policy: Policy) -> StudentScore:
    """Hold back a mark that was given when the assignment was worth something else."""
    set_by_staff = policy.override(own.student)
    if own.status != "graded":
        return own
    if not set_by_staff and own.result and abs(own.result.max_points - max_points) > 1e-4:
        doubt = (
            f"It was marked out of {own.result.max_points:g}. Run `etude grade` with no path. "
            "If this student was given other problems than the class, override the total."
        )
        own = replace(own, outdated=True)
    elif (own.points or 0) > max_points + 1e-4 or any(
        (part.mark.credit or 0) > 1 + 1e-4 for part in own.parts
    ):
        doubt = "An override gives more points than there are. Set it again."
    else:
        return own
    return replace(own, status="review", doubt=doubt)


def points_as_built(course: CourseFolder, name: str) -> float:
    """Return what the assignment is worth now. Stored marks may be from before a change."""
    stored_variants = None
    inactive = {student.id for student in course.store.students() if not student.active}
    for variant_owner in sorted(
        course.store.variant_owners(name), key=lambda id: (id in inactive, id)
    ):
        stored_variants = course.store.variants(name, [variant_owner])[variant_owner]
        if all(stored.record for stored in stored_variants.values()):
            return round(
                sum(stored.record.total for stored in stored_variants.values() if stored.record), 6
            )
    if stored_variants:  # it fails, and says why
        return course.context(name).for_student(NOBODY, stored_variants).total
    raise EtudeError(f"`{name}` has not been handed out. Run `etude build {name}` first.")
