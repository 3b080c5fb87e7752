"""The one marking path: a paper and a submission in, a result out."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from etude.assignment.student_assignment import AssignmentContext, StudentAssignment
from etude.assignment.versions import handout_ids_in
from etude.grading.answers import collect_answers
from etude.grading.corrections import open_corrected
from etude.grading.missing_parts import mark_as_handed_out
from etude.grading.pytest_runner import PytestRunner
from etude.grading.results import WHOLE_FILE, Flag, ManualGrades, PartResult, Result
from etude.problem import ManualGrade, Mark, Variant
from etude.problem.parts.manual import Essay
from etude.render.attachments import reference
from etude.render.feedback import feedback_for
from etude.render.feedback_texts import texts_of
from etude.sandbox import Sandbox, SandboxError
from etude.submissions.answers import answers_in
from etude.submissions.cells import BadFile
from etude.submissions.intake import Submission
from etude.submissions.owners import Cause
from etude.submissions.parsed import ParsedSubmission


@dataclass(frozen=True)
class Grader:
    context: AssignmentContext
    sandbox: Sandbox
    tests: PytestRunner

    def grade(
        self,
        assigned: StudentAssignment,
        submission: Submission,
        decisions: ManualGrades,
        earlier: Result | None = None,
    ) -> Result:
        """`earlier` is this file's stored result, for the parts that can no longer be posed."""
        digest, flag, notes = submission.digest, None, tuple[str, ...]()
        whole = decisions.get((WHOLE_FILE, digest), ManualGrade())
        code = (
            (variable, _digest(None, digest, assigned)) for variable in _code_variables(assigned)
        )
        corrected = {key: decisions[key] for key in code if decisions.get(key, ManualGrade()).meant}
        try:
            sources = [each.meant or "" for each in corrected.values()]
            work = open_corrected(submission, assigned.variables, whole.meant, sources)
            with answers_in(work, assigned.given, self.sandbox) as answers:
                given = collect_answers(assigned, answers, self.tests)
                notes = answers.notes
            doubts = " ".join([*work.doubts, *_whose(work, assigned)])
            if doubts and (WHOLE_FILE, digest) not in decisions:
                flag = Flag(doubts, digest)
        except (BadFile, SandboxError) as cause:
            given = dict.fromkeys(assigned.variables, Cause("etude", str(cause)).mark)
        decisions = decisions | {key: replace(each, meant=None) for key, each in corrected.items()}
        if whole.meant:
            keys = ((variable, _digest(each, digest, assigned)) for variable, each in given.items())
            decisions = dict.fromkeys(keys, ManualGrade(comment=whole.comment)) | decisions
        stored = {part.variable: part for part in earlier.parts} if earlier else {}
        parts = (
            self._mark(assigned, p, given, digest, decisions, stored) for p in assigned.variants
        )
        return Result(
            assigned.student.id, tuple(part for each in parts for part in each), flag, notes
        )

    def _mark(
        self,
        assigned: StudentAssignment,
        variant: Variant,
        given: Mapping[str, Any],
        digest: str,
        decisions: ManualGrades,
        stored: Mapping[str, PartResult],
    ) -> Iterator[PartResult]:
        answers = {name: given[variant.variable(name)] for name in variant.parts}
        digests = {name: _digest(answer, digest, assigned) for name, answer in answers.items()}
        old = {name: stored[v] for name in variant.parts if (v := variant.variable(name)) in stored}
        digests |= {name: old[name].answer for name in old.keys() & variant.missing}
        rulings = {
            name: decisions[key]
            for name in variant.parts
            if (key := (variant.variable(name), digests[name])) in decisions
        }
        for name, mark in mark_as_handed_out(variant, answers, rulings, old).items():
            mark, lesson = replace(mark, attachments=tuple(map(reference, mark.attachments))), ""
            if name in old and name in variant.missing and mark.mistake:
                lesson = old[name].lesson
            elif mark.mistake:
                lesson = texts_of(self.context.bank, variant).mistake(name, mark.mistake)
            result = PartResult(
                variant.problem.id,
                name,
                variant.variable(name),
                variant.points(name),
                mark,
                digests[name],
            )
            told = feedback_for(
                variant.parts[name], mark, result.points, lesson, assigned.assignment.feedback
            )
            yield replace(result, feedback=told.text, lesson=lesson)


@contextmanager
def open_grader(context: AssignmentContext, confined: bool = True) -> Iterator[Grader]:
    limits, files = context.assignment.limits, context.public_files
    with ExitStack() as stack:
        sandbox = stack.enter_context(Sandbox(limits, files, confined))
        tests = PytestRunner(context.bank, limits, files, confined)
        stack.callback(tests.close)
        yield Grader(context, sandbox, tests)


def _code_variables(assigned: StudentAssignment) -> Iterator[str]:
    for variant, name, part in assigned.parts():
        if part.code:
            yield variant.variable(name)


def _whose(work: ParsedSubmission, assigned: StudentAssignment) -> Iterator[str]:
    handout_ids = handout_ids_in(cell.source for cell in work.source.cells)
    for assignment, variant_owner, draw in sorted(handout_ids)[:3]:
        if assignment != assigned.assignment.id:
            yield f"The file is a handout of `{assignment}`."
        elif variant_owner != assigned.variant_owner:
            yield f"The file is the handout of `{variant_owner}`."
        elif draw != str(assigned.draw):
            yield "The file is a handout from before a redraw."


def _digest(answer: Any, submission: str, assigned: StudentAssignment) -> str:
    """Identify an answer, so that a decision survives a new attempt that leaves it as it was."""
    if isinstance(answer, Mark) and answer.typed:
        answer = answer.typed
    plain = isinstance(answer, str | int | float | list | tuple | Essay)
    text = repr(answer) if plain else submission
    return hashlib.sha256(f"{assigned.draw} {text}".encode()).hexdigest()[:32]
