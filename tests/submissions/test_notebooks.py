"""Notebooks get the marks that they deserve, which a real IPython kernel confirms."""

import json
import os

import pytest
from jupyter_client.manager import start_new_kernel

from notebook_habits import (
    AGAINST_THE_RULES,
    COURSE,
    DATA,
    GOOD,
    MEAN,
    RIGHT,
    RIGHT_ELSEWHERE,
    UNDECIDED,
    WRONG,
    files_of,
    function,
)
from support import etude, grade, make_course, notebook, verdicts, write

FULL = RIGHT | RIGHT_ELSEWHERE
FINAL = WRONG | AGAINST_THE_RULES
ALL = FULL | {id: case[0] for id, case in (FINAL | UNDECIDED).items()}
IN_THE_KERNEL = {
    "q_mean": f"1 if abs(q_mean - {MEAN}) < 5e-4 else 0",
    "average": "1 if abs(average(np.array([1.0, 2.5, 7.0])) - 3.5) < 1e-9 else 0",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("habits") / "course", [*ALL, "ann"], COURSE)
    etude(course, "build", "hw")
    for id, cells in ALL.items():
        write(course / "in" / id, files_of(cells))
    return course


@pytest.fixture(scope="module")
def graded(course):
    return grade(course, "hw", "in")


def not_right(student):
    return {name: part for name, part in student["parts"].items() if part["verdict"] != "correct"}


@pytest.mark.parametrize("id", FULL)
def test_right_work_gets_full_marks(graded, id):
    assert (graded[id]["status"], not_right(graded[id])) == ("graded", {})


@pytest.mark.parametrize("id", FINAL)
def test_the_students_own_faults_are_final(graded, id):
    lost = {name: part["points"] for name, part in not_right(graded[id]).items()}
    assert (graded[id]["status"], lost) == ("graded", dict.fromkeys(FINAL[id][1].split(), 0))


@pytest.mark.parametrize("id", UNDECIDED)
def test_only_what_depends_on_a_difference_goes_to_a_person(graded, id):
    _, names, words = UNDECIDED[id]
    waiting = not_right(graded[id])
    assert set(waiting) == set(names.split())
    assert all(part["points"] is None and words in part["feedback"] for part in waiting.values())


def test_a_forbidden_package_leaves_no_half_computed_value(graded):
    assert verdicts(graded["forbidden-in-loop"])["q_mean"] == "error"


def test_an_error_that_the_saved_notebook_did_not_have_goes_to_a_person(course):
    def ran(source, text):
        outputs = [{"output_type": "stream", "name": "stdout", "text": text}]
        return {"cell_type": "code", "source": source, "execution_count": 1, "outputs": outputs}

    cells = [ran("q_mean = gone", "done"), function("return gone")]
    write(course, {"saved/ann.ipynb": notebook(*cells)})
    assert verdicts(grade(course, "hw", "saved")["ann"]) == {"q_mean": "review", "average": "error"}
    check = ran("_etude_check(_ETUDE_MANIFEST, globals())", "average: passes the public example")
    write(course, {"saved/ann.ipynb": notebook(*cells, check)})
    assert verdicts(grade(course, "hw", "saved")["ann"])["average"] == "review"


def test_the_main_block_of_a_module_does_not_break_its_functions(course):
    main = "if __name__ == '__main__':\n    average = average([1])\n    sum = 0\n    q_mean = 6.125"
    write(course, {"module/ann.py": f"{GOOD}\n{main}"})
    assert grade(course, "hw", "module")["ann"]["points"] == 2


def test_the_handout_names_the_graders_versions_and_warns_of_others(course, capsys):
    cells = json.loads((course / "handouts/hw/version-1/hw.ipynb").read_text())["cells"]
    assert "The grader has Python 3." in "".join(cells[0]["source"])
    check = "".join(cells[-1]["source"])
    exec(check, {})
    assert "Warning" not in capsys.readouterr().out
    exec(check.replace('"numpy":"2.', '"numpy":"9.'), {})
    assert "the grader has 9." in capsys.readouterr().out


def right_in_a_kernel(folder):
    """Run every cell, and return the answers that are then right."""
    environment = os.environ | {"HOME": str(folder), "IPYTHONDIR": str(folder / ".ipython")}
    manager, client = start_new_kernel(cwd=folder, env=environment)
    try:
        for cell in json.loads((folder / "hw.ipynb").read_text())["cells"]:
            client.execute_interactive(cell["source"], output_hook=len, stop_on_error=False)
        reply = client.execute("", user_expressions=IN_THE_KERNEL, reply=True)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    results = reply["content"]["user_expressions"]
    return {name for name, each in results.items() if each.get("data") == {"text/plain": "1"}}


@pytest.mark.slow
@pytest.mark.parametrize("id", [*RIGHT, *WRONG])
def test_the_verdicts_are_those_of_a_real_kernel(graded, tmp_path, id):
    write(tmp_path, files_of(ALL[id]) | {"data.csv": DATA})
    assert right_in_a_kernel(tmp_path) == set(IN_THE_KERNEL) - set(not_right(graded[id]))
