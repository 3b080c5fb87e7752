"""What holds for every built-in problem and assignment."""

import pytest

from bank_support import LIBRARY, variant, variants
from etude.assignment.drawing import preview
from etude.problem import Function
from etude.render.outline import catalogue_page
from etude.render.texts import Texts
from support import ROOT

HOMEWORKS = [f"homework-{number}" for number in range(1, 6)]


@pytest.mark.parametrize("name", LIBRARY.problem_files)
def test_a_problem_has_hints_solutions_mistakes_and_a_test_of_its_key(name):
    for each in variants(name, 3):
        assert len({mistake for part in each.parts.values() for mistake in part.mistakes}) >= 2
    texts = Texts(LIBRARY, variant(name))
    for part in variant(name).parts:
        assert {f"{part}_hint", f"{part}_solution"} <= texts.blocks
    assert any(f'"{name}"' in path.read_text() for path in (ROOT / "tests/bank").glob("test_*.py"))


def test_any_problems_fit_into_one_handout():
    names = [each for name in LIBRARY.problem_files for each in variant(name).names]
    assert len(names) == len(set(names))


def test_the_bank_has_enough_code():
    code = {
        name: [part.key for part in variant(name).parts.values() if isinstance(part, Function)]
        for name in LIBRARY.problem_files
    }
    assert sum(map(bool, code.values())) >= 15
    assert (
        sum(
            any(hasattr(key, "fit") and hasattr(key, "predict") for key in keys)
            for keys in code.values()
        )
        >= 3
    )


def test_the_homeworks_share_out_the_bank():
    used = [name for homework in HOMEWORKS for name in LIBRARY.assignment(homework).problems]
    assert sorted([*used, "five-functions"]) == sorted(LIBRARY.problem_files)
    assert {preview(LIBRARY, name, 0).total for name in [*HOMEWORKS, "practice-midterm"]} == {100}


def test_the_catalogue_is_current():
    assert (ROOT / "docs/catalogue.md").read_text() == catalogue_page(LIBRARY), (
        "Run `make catalogue`."
    )
