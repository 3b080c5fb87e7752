"""Marking the one submission in Gradescope's layout. What is printed is for staff alone."""

import json
import os
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

from etude.assignment.student_assignment import Setting
from etude.course.uploads import partnership
from etude.errors import EtudeError
from etude.files import write_whole
from etude.grading.grader import open_grader
from etude.lms.filenames import identify
from etude.lms.gradescope.memory import fitted
from etude.lms.gradescope.report import Json, as_json, graded, not_graded
from etude.roster import Student
from etude.sandbox import SandboxError
from etude.scoring.policy import Policy
from etude.scoring.scores import with_rulings
from etude.scoring.variant_owners import NoVariant, holder_for
from etude.submissions.intake import load, open_entries
from etude.workers.bundle import BundledClass, open_bundled_class, open_setting

# It can be nobody's id. Where the class shares its variants, a stranger's work can be marked.
STRANGER = Student("?", "", "")


@dataclass(frozen=True)
class Submitters:
    student: Student
    policy: Policy  # in which they are partners
    doubts: list[str]


def run(root: Path, container_mb: int) -> Json:
    bundle = root / "source" / "bundle"
    setting, group = open_setting(bundle), open_bundled_class(bundle)
    who = _submitters(root / "submission_metadata.json", group)
    with open_entries(root / "submission") as entries:
        submission = load(entries)
    try:
        holder = holder_for(
            who.student.id, submission.texts, setting.assignment, group.holders, who.policy
        )
    except NoVariant as doubt:
        print(*who.doubts, doubt, "Update the roster, build, and export the autograder again.")
        return not_graded(" ".join([*who.doubts, str(doubt)]))
    paper = setting.paper(who.student, group.hand(holder), holder)
    with open_grader(_within(setting, container_mb)) as grader:
        grader.sandbox.start()  # refuse as a whole, rather than part by part
        result = with_rulings(grader.grade(paper, submission, {}), who.student.id, who.policy)
    doubts = [*who.doubts, *([result.flag.cause] if result.flag else [])]
    print(f"Marked against the variant of {holder}.", *doubts)
    for part in result.parts:
        points = "-" if part.points is None else f"{part.points:g}"
        print(f"{part.variable}: {part.mark.verdict}, {points}. {part.explanation}")
    return graded(setting.library, paper, result, doubts)


def _submitters(path: Path, group: BundledClass) -> Submitters:
    try:
        users = json.loads(path.read_bytes())["users"]
        people = [(str(each.get("sid") or ""), str(each.get("email") or "")) for each in users]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise EtudeError(f"{path} does not say who submitted ({error!r}).") from error
    known, doubts = set[str](), [] if people else ["The submission names no student."]
    for sid, email in sorted(people):
        ids = identify(group.directory, sid.strip(), email.strip())
        if len(ids) > 1:
            raise NoVariant(f"The id and the address of {email or sid} fit several students.")
        known.update(ids)
        if not ids:
            doubts.append(f"{email or sid or 'A submitter'} is not on the autograder's roster.")
    team, policy = sorted(known), group.policy
    if len(team) > 1 and set(team) != set(policy.team(team[0])):
        policy = policy.including(partnership(policy, team))
    return Submitters(group.directory.students[team[0]] if team else STRANGER, policy, doubts)


def _within(setting: Setting, container_mb: int) -> Setting:
    lowered = fitted(setting, container_mb)
    if (limits := lowered.assignment.limits) != setting.assignment.limits:
        print(f"To fit {container_mb} MB, students' code is limited to {limits.memory_mb} MB.")
    return lowered


def check(root: Path) -> None:
    """Fail the image's build, and not each submission, if a problem cannot be loaded."""
    setting = open_setting(root / "source" / "bundle")
    for name in setting.library.problem_files.keys() & set(setting.assignment.problems):
        setting.library.problem(name)
    print(f"The autograder of `{setting.assignment.id}` is ready.")


def main(root: Path) -> None:
    try:
        report = run(root, int(os.environ["ETUDE_MEMORY_MB"]))
    except NoVariant as doubt:
        print(doubt)
        report = not_graded(str(doubt))
    except Exception as error:
        # Its words could hold a key, so students get none of them.
        expected = isinstance(error, EtudeError | SandboxError)
        print(error if expected else traceback.format_exc())
        report = not_graded("The autograder failed. Its output, which staff can read, says why.")
    write_whole(root / "results" / "results.json", as_json(report))


if __name__ == "__main__":
    {"check": check, "grade": main}[sys.argv[1]](Path(sys.argv[2]))
