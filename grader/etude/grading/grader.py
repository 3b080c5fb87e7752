"""The one marking path: a paper and a submission in, a result out."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from etude.course.gradebook import Decisions
from etude.course.holders import stamps_in
from etude.course.papers import Paper, Posed, Setting
from etude.course.results import Flag, PartResult, Result
from etude.grading.pytest_runner import PytestRunner
from etude.problem import Function, Manual, Mark, Number, Predictions, mark_variant, undecided
from etude.problem.parts import PytestCase
from etude.problem.parts.function import Runs
from etude.problem.parts.manual import Essay
from etude.render.feedback import tell
from etude.render.texts import texts_of
from etude.sandbox import Outcome, Sandbox, SandboxError
from etude.submissions.answers import Answers, answers_in
from etude.submissions.cells import BadFile
from etude.submissions.intake import Submission
from etude.submissions.work import Work, open_work

# The variable under which a decision on the submission as a whole is stored.
WHOLE_FILE = ""


@dataclass(frozen=True)
class Grader:
    setting: Setting
    sandbox: Sandbox
    tests: PytestRunner

    def grade(self, paper: Paper, submission: Submission, decisions: Decisions) -> Result:
        digest, flag, notes = submission.digest, None, tuple[str, ...]()
        try:
            work = open_work(submission, paper.variables)
            with answers_in(work, paper.given, self.sandbox) as answers:
                given = self._collect(paper, answers)
                notes = answers.notes
            doubts = " ".join([*work.doubts, *_whose(work, paper)])
            if doubts and (WHOLE_FILE, digest) not in decisions:
                flag = Flag(doubts, digest)
        except (BadFile, SandboxError) as cause:
            given = dict.fromkeys(paper.variables, undecided(str(cause)))
        parts = (self._mark(paper, posed, given, digest, decisions) for posed in paper.problems)
        return Result(paper.student.id, tuple(part for each in parts for part in each), flag, notes)

    def _collect(self, paper: Paper, answers: Answers) -> dict[str, Any]:
        """Return each variable's answer, or a mark where there is none to judge."""
        given: dict[str, Any] = {}
        code = []
        for posed, name, part in paper.parts():
            variable = posed.variant.variable(name)
            if isinstance(part, Function):
                code.append((variable, part, posed.cases[name]))
            elif isinstance(part, Manual):
                assigned = answers.value(variable, is_text=True)
                given[variable] = answers.work.essay(variable, assigned) or assigned
            elif not isinstance(part, PytestCase):
                given[variable] = answers.value(
                    variable, not isinstance(part, Number | Predictions)
                )
        # Every public example runs before any scored input is sent. Otherwise one function
        # could keep a scored input for another to print where the student will see it.
        public: dict[str, list[Outcome]] = {}
        for variable, part, cases in code:
            given[variable] = answers.obstacle(variable)
            if given[variable] is None:
                public[variable] = answers.session.call_each(variable, cases.public, part.harness)
        for variable, part, cases in code:
            if variable in public:
                endless = [each for each in public[variable] if _timed_out(each)]
                scored = endless[:1] * len(cases.scored) or answers.session.call_each(
                    variable, cases.scored, part.harness
                )
                given[variable] = Runs(cases, public[variable], scored)
        for posed in paper.problems:
            if posed.variant.problem.code:
                given |= self.tests.run(posed.variant, answers)
        return given

    def _mark(
        self,
        paper: Paper,
        posed: Posed,
        given: Mapping[str, Any],
        digest: str,
        decisions: Decisions,
    ) -> Iterator[PartResult]:
        variant = posed.variant
        answers = {name: given[variant.variable(name)] for name in variant.parts}
        digests = {name: _digest(answer, digest, paper) for name, answer in answers.items()}
        rulings = {
            name: decisions[key]
            for name in variant.parts
            if (key := (variant.variable(name), digests[name])) in decisions
        }
        for name, mark in mark_variant(variant, answers, rulings).items():
            lesson = (
                texts_of(self.setting.library, variant).lesson(name, mark.mistake)
                if mark.mistake
                else ""
            )
            result = PartResult(
                variant.problem.id,
                name,
                variant.variable(name),
                posed.points(name),
                mark,
                digests[name],
            )
            told = tell(variant.parts[name], mark, result.points, lesson, paper.assignment.feedback)
            yield replace(result, feedback=told.text, lesson=lesson)


@contextmanager
def open_grader(setting: Setting, confined: bool = True) -> Iterator[Grader]:
    limits, files = setting.assignment.limits, setting.public_files
    with ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(limits, files, confined))
        tests = PytestRunner(setting.library, limits, files, confined)
        stack.callback(tests.close)
        yield Grader(setting, sandbox, tests)


def _timed_out(outcome: Outcome) -> bool:
    return outcome.failure is not None and outcome.failure.kind == "time"


def _whose(work: Work, paper: Paper) -> Iterator[str]:
    stamps = stamps_in(cell.source for cell in work.script.cells)
    for assignment, holder, draw in sorted(stamps)[:3]:
        if assignment != paper.assignment.id:
            yield f"The file is a handout of `{assignment}`."
        elif holder != paper.holder:
            yield f"The file is the handout of `{holder}`."
        elif draw != str(paper.draw):
            yield "The file is a handout from before a redraw."


def _digest(answer: Any, submission: str, paper: Paper) -> str:
    """Identify an answer, so that a decision survives a new attempt that leaves it as it was."""
    if isinstance(answer, Mark) and answer.typed:
        answer = answer.typed
    plain = isinstance(answer, str | int | float | list | tuple | Essay)
    text = repr(answer) if plain else submission
    return hashlib.sha256(f"{paper.draw} {text}".encode()).hexdigest()[:32]
