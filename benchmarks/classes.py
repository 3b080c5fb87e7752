"""Simulated classes, in which no two submissions are alike."""

import json
import random
import re
from pathlib import Path

from etude.assignment.student_assignment import StudentAssignment
from etude.gradebook.folder import CourseFolder, create_course
from etude.problem import Formula, Function, code_text
from etude.roster import Student

# A right body and a wrong one for each function of the warm-up.
KNN = (
    "distances = ((Xte[:, None] - Xtr[None]) ** 2).sum(axis=2)\n"
    "    nearest = np.argsort(distances, axis=1)[:, :{}]\n"
    "    result = np.array([np.bincount(row).argmax() for row in ytr[nearest]])"
)
RIDGE = "result = np.linalg.solve(X.T @ X + {} * np.eye(X.shape[1]), X.T @ y)"
GRADIENT = "result = X.T @ (1 / (1 + np.exp(-X @ w)) - y)"
WARM_UP = {
    "poisson_mle(x)": ("result = x.mean()", "result = x.sum() / (len(x) - 1)"),
    "gamma_poisson_map(x, alpha, beta)": (
        "result = (x.sum() + alpha - 1) / (len(x) + beta)",
        "result = (x.sum() + alpha) / (len(x) + beta)",
    ),
    "ridge(X, y, lam)": (RIDGE.format("lam"), RIDGE.format(1)),
    "knn_predict(Xtr, ytr, Xte, k)": (KNN.format("k"), KNN.format(1)),
    "logistic_gradient(w, X, y)": (f"{GRADIENT} / len(y)", GRADIENT),
}


def make_course(root: Path, students: int) -> CourseFolder:
    course = create_course(root)
    (root / ".etude/secret").write_text("benchmark")
    ids = [f"s{number:05d}" for number in range(students)]
    course.store.save_students(Student(id, f"Student {id}", f"{id}@example.edu") for id in ids)
    return course


def warm_up_work(number: int) -> dict[str, str]:
    """Each function is wrong for half of the class, and each student has their own names."""
    wrong = number * 11 % 32
    return {
        call.partition("(")[
            0
        ]: f"def {call}:\n    {bodies[wrong >> bit & 1]}\n    return result".replace(
            "result", f"result_{number}"
        )
        for bit, (call, bodies) in enumerate(WARM_UP.items())
    }


def review_work(number: int, assigned: StudentAssignment) -> dict[str, str]:
    """Seven answers in ten are right, two are named mistakes, and one formula in ten has a slip."""
    chance, work = random.Random(number), {}
    for variant, name, part in assigned.parts():
        variable, luck = variant.variable(name), chance.random()
        named = luck < 0.2 and part.mistakes
        answer = part.written(chance.choice(list(part.mistakes.values())) if named else part.key)
        if isinstance(part, Function):
            work[variable] = f"{answer}  # by student {number}"
            continue
        if isinstance(part, Formula):
            # Spaces make each text new, so each is parsed; equal trees then share a verdict.
            answer = re.sub(r"[-+*/(]", lambda sign: sign[0] + " " * chance.randrange(4), answer)
            if luck > 0.9 and "[" not in answer:
                answer = f"{chance.randint(2, 9)} * {answer}"
        work[variable] = f"{variable} = {code_text.literal(answer)}"
    return work


def fill_in(handout: Path, work: dict[str, str]) -> None:
    notebook = json.loads(handout.read_bytes())
    for cell in notebook["cells"]:
        if defined := re.match(r"(?:def )?(\w+)(\(| = None)", "".join(cell["source"])):
            cell["source"] = work.get(defined[1], cell["source"])
    handout.write_text(json.dumps(notebook, indent=1))
