"""The grader needs no database, web framework or renderer."""

import subprocess
import sys


def test_importing_the_grader_loads_nothing_that_stores_or_renders():
    code = "import sys, etude.grading.grader, etude.scoring.scores; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "etude.grading.grader" in loaded
    storing = {"sqlalchemy", "alembic", "flask", "etude.gradebook"}
    rendering = {"jinja2", "markdown_it", "math_core", "matplotlib", "etude.render"}
    assert not loaded & (storing | rendering)
