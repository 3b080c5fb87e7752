"""The one marking path: a paper and a submission in, a result out."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from etude.assignment.student_assignment import Paper, Posed, Setting
from etude.assignment.versions import stamps_in
from etude.grading.answers import collect_answers
from etude.grading.corrections import open_corrected
from etude.grading.missing_parts import mark_as_handed_out
from etude.grading.pytest_runner import PytestRunner
from etude.grading.results import Decisions, Flag, PartResult, Result
from etude.problem import Decision, Function, Mark
from etude.problem.parts import PytestCase
from etude.problem.parts.manual import Essay
from etude.render.attachments import reference
from etude.render.feedback import tell
from etude.render.feedback_texts import texts_of
from etude.sandbox import Sandbox, SandboxError
from etude.submissions.answers import answers_in
from etude.submissions.cells import BadFile
from etude.submissions.intake import Submission
from etude.submissions.owners import Cause
from etude.submissions.parsed import Work

# The variable under which a decision on the submission as a whole is stored.
WHOLE_FILE = ""


@dataclass(frozen=True)
class Grader:
    setting: Setting
    sandbox: Sandbox
    tests: PytestRunner

    def grade(
        self,
        paper: Paper,
        submission: Submission,
        decisions: Decisions,
        earlier: Result | None = None,
    ) -> Result:
        """`earlier` is this file's stored result, for the parts that can no longer be posed."""
        digest, flag, notes = submission.digest, None, tuple[str, ...]()
        whole = decisions.get((WHOLE_FILE, digest), Decision())
        code = ((variable, _digest(None, digest, paper)) for variable in _code_variables(paper))
        corrected = {key: decisions[key] for key in code if decisions.get(key, Decision()).meant}
        try:
            sources = [each.meant or "" for each in corrected.values()]
            work = open_corrected(submission, paper.variables, whole.meant, sources)
            with answers_in(work, paper.given, self.sandbox) as answers:
                given = collect_answers(paper, answers, self.tests)
                notes = answers.notes
            doubts = " ".join([*work.doubts, *_whose(work, paper)])
            if doubts and (WHOLE_FILE, digest) not in decisions:
                flag = Flag(doubts, digest)
        except (BadFile, SandboxError) as cause:
            given = dict.fromkeys(paper.variables, Cause("etude", str(cause)).mark)
        decisions = decisions | {key: replace(each, meant=None) for key, each in corrected.items()}
        if whole.meant:
            keys = ((variable, _digest(each, digest, paper)) for variable, each in given.items())
            decisions = dict.fromkeys(keys, Decision(comment=whole.comment)) | decisions
        stored = {part.variable: part for part in earlier.parts} if earlier else {}
        parts = (self._mark(paper, p, given, digest, decisions, stored) for p in paper.problems)
        return Result(paper.student.id, tuple(part for each in parts for part in each), flag, notes)

    def _mark(
        self,
        paper: Paper,
        posed: Posed,
        given: Mapping[str, Any],
        digest: str,
        decisions: Decisions,
        stored: Mapping[str, PartResult],
    ) -> Iterator[PartResult]:
        variant = posed.variant
        answers = {name: given[variant.variable(name)] for name in variant.parts}
        digests = {name: _digest(answer, digest, paper) for name, answer in answers.items()}
        old = {name: stored[v] for name in variant.parts if (v := variant.variable(name)) in stored}
        digests |= {name: old[name].answer for name in old.keys() & posed.missing}
        rulings = {
            name: decisions[key]
            for name in variant.parts
            if (key := (variant.variable(name), digests[name])) in decisions
        }
        for name, mark in mark_as_handed_out(posed, answers, rulings, old).items():
            mark, lesson = replace(mark, attachments=tuple(map(reference, mark.attachments))), ""
            if name in old and name in posed.missing and mark.mistake:
                lesson = old[name].lesson
            elif mark.mistake:
                lesson = texts_of(self.setting.library, variant).lesson(name, mark.mistake)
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


def _code_variables(paper: Paper) -> Iterator[str]:
    for posed, name, part in paper.parts():
        if isinstance(part, Function | PytestCase):
            yield posed.variant.variable(name)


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
