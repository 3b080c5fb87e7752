"""`pytest --grade ASSIGNMENT=PATH`. Pytest loads this on every run, so it imports little."""

import pytest

from etude.tuning import use_one_blas_thread


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("etude")
    group.addoption(
        "--grade",
        metavar="ASSIGNMENT=PATH",
        help="grade a folder or zip of submissions, with an item for each student and part",
    )
    group.addoption(
        "--unconfined",
        action="store_true",
        help="with --grade: run students' code with all of your own rights",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    # Pytest imports the conftest.py of any folder named test*, and that could be a student's.
    if early_config.known_args_namespace.grade:
        early_config.known_args_namespace.noconftest = True
        use_one_blas_thread()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n): what a test is worth, as a part of a problem")
    if config.option.grade:
        from etude.pytest_plugin.items import GradingRun

        config.pluginmanager.register(GradingRun(config), "etude-grading")
