"""What the command line does with its arguments, before and around a command."""

import click
import pytest

from etude.cli import options
from support import etude


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("policy", "Missing argument 'ASSIGNMENT'"),
        ("drop", "Missing argument 'ID...'"),
        ("polcy hw", "Did you mean 'policy'?"),
        ("lti stats", "Did you mean 'status'?"),
        ("policy hw --dew tomorrow", "Did you mean '--due'?"),
        ("policy hw --late-penalty 101", "not in the range 0<=x<=100"),
        ("policy hw --late-penalty nan", "nan is not a number"),
        ("extend hw ann --days nan", "nan is not a number"),
        ("policy hw --attempts 2.5", "'2.5' is not a valid integer."),
        ("policy hw --counts worst", "not one of 'latest', 'best', 'first'"),
    ],
)
def test_wrong_usage_is_explained(tmp_path, command, message):
    run = etude(tmp_path, *command.split(), ok=False)
    assert run.code == 2 and message in run.err


def test_ctrl_c_ends_a_command_quietly_with_130(tmp_path, monkeypatch):
    def interrupt(folder):
        raise KeyboardInterrupt

    monkeypatch.setattr("etude.Course.create", interrupt)
    run = etude(tmp_path, "init", "course", ok=False)
    assert (run.code, run.out, run.err) == (130, "", "")


@pytest.mark.parametrize(("arguments", "expected"), [([], True), (["--unconfined"], False)])
def test_code_is_confined_unless_the_option_is_given(arguments, expected):
    command = click.command()(options.unconfined(lambda confined: confined))
    assert command(arguments, standalone_mode=False) is expected
