"""Draw, measure, print and merge many different exams, from a cold start.

    python benchmarks/printing.py [--exams N] [--jobs N] [--solved] [PROBLEM ...]

CPU time is user plus system, of this process and its workers.
"""

import argparse
import io
import os
import time
from functools import partial

from pypdf import PdfReader

from etude.assignment.bank import ProblemBank
from etude.assignment.definition import Assignment, Slot
from etude.assignment.drawing import VariantDrawer, draw_shared_data
from etude.assignment.student_assignment import AssignmentContext, StudentAssignment
from etude.render.pdf import merged, print_class
from etude.roster import Student
from etude.sandbox import Limits

# Six pages, with formulas, numbers, choices, code, tables and a figure that differs on each exam.
PROBLEMS = ["poisson-mle", "bayes-rule", "roc-auc"]
SECRET = b"benchmark"


def assigned(drawer: VariantDrawer, number: int) -> StudentAssignment:
    student = Student(f"s{number:04}", f"Student {number}", "")
    return drawer.context.for_student(student, drawer.draw(student.id, {}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=PROBLEMS)
    parser.add_argument("--exams", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--solved", action="store_true")
    options = parser.parse_args()

    start, before = time.perf_counter(), sum(os.times()[:4])
    bank = ProblemBank()
    slots = tuple(Slot((name,), 1, None) for name in options.problems)
    assignment = Assignment("exam", "Exam", slots, Limits())
    context = AssignmentContext(bank, assignment, draw_shared_data(bank, assignment, SECRET, {}))
    make = partial(assigned, VariantDrawer(context, SECRET))
    tasks = range(options.exams)
    pdfs = list(print_class(bank, make, tasks, solved=options.solved, jobs=options.jobs))
    printed = time.perf_counter()
    whole = merged(pdfs)
    end, cpu = time.perf_counter(), sum(os.times()[:4]) - before

    pages = sorted({len(PdfReader(io.BytesIO(pdf)).pages) for pdf in pdfs})
    print(f"{len(set(pdfs))} different PDFs of {' or '.join(map(str, pages))} pages")
    print(f"{end - start:.1f} s elapsed, of which {end - printed:.1f} s to merge; {cpu:.1f} s CPU")
    print(f"{len(whole) / 1e6:.1f} MB merged")


if __name__ == "__main__":
    main()
