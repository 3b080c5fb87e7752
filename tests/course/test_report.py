"""The class report's table by model."""

import re

from support import etude, grade, make_course, write

PROBLEM = """
from etude.problem import Models, Number, problem

@problem(models=Models(k=[2, 3, 4, 5, 6, 7]))
def NAME(k):
    return {"value": Number(100 + k, guessable=False)}
"""


def test_every_option_is_listed_with_the_lowest_mean_first_and_the_undrawn_last(tmp_path):
    files = {"assignments/hw.toml": 'problems = ["zeta", "alpha"]'}
    for name in ("zeta", "alpha"):
        files[f"assignments/mine/{name}.py"] = PROBLEM.replace("NAME", name)
        files[f"templates/mine/{name}.md"] = "{% block value %}100 + {{ k }}?{% endblock %}"
    root = make_course(tmp_path / "course", ["ann", "bob", "cat"], files)
    etude(root, "build", "hw", "--solved", "--format", "py", "--out", "in")
    write(root, {"in/cat/hw.py": "zeta_value = 1\nalpha_value = 1"})
    grade(root, "hw", "in")
    etude(root, "export", "hw", "--to", "report")
    table = (root / "grades/hw/report.html").read_text().split("<h2>Models")[1].split("</table>")[0]
    assert re.findall(r"<code>(\w+)</code>", table) == ["zeta", "alpha"]
    for group in table.split("<code>")[1:]:
        rows = re.findall(r"<td>(\d)</td>\s*<td>(\d)</td><td>(\d+|–)%?</td>", group)
        assert sorted(name for name, _, _ in rows) == list("234567")
        means = [int(mean) for _, count, mean in rows if count != "0"]
        assert means == sorted(means) and means[0] < 100
        assert {row[1:] for row in rows[len(means) :]} == {("0", "–")}


def test_what_awaits_a_person_is_in_the_order_of_the_handout(tmp_path):
    files = {"assignments/hw.toml": 'problems = ["zeta", "alpha"]'}
    for name in ("zeta", "alpha"):
        files[f"assignments/mine/{name}.py"] = PROBLEM.replace("NAME", name)
        files[f"templates/mine/{name}.md"] = "{% block value %}100 + {{ k }}?{% endblock %}"
    root = make_course(tmp_path / "course", ["ann"], files)
    etude(root, "build", "hw", "--format", "py")
    write(root, {"in/ann/hw.py": "zeta_value = '9,9'\nalpha_value = '1,1'"})
    grade(root, "hw", "in")
    etude(root, "export", "hw", "--to", "report")
    waiting = (root / "grades/hw/report.html").read_text().split("<h2>Awaiting")[1]
    assert re.findall("<code>(.*?)</code>", waiting) == ["zeta_value", "9,9", "alpha_value", "1,1"]
