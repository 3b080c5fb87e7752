"""Each child has a folder of its own, which is limited and does not last."""

import os

import pytest

from etude.sandbox import Limits, Sandbox

BUSY = "sum(range(10**8))"  # until the grader has looked


def test_it_is_the_working_folder_the_home_and_the_temporary_folder(load):
    session = load(
        "import os, tempfile",
        "places = {os.getcwd(), os.path.expanduser('~'), tempfile.gettempdir()}",
        "names = sorted(os.listdir())",
        files={"lib/mine.txt": b"", "../outside": b"", "lib/mine.txt/clash": b""},
    )
    assert len(session.value("places").value) == 1
    assert session.value("names").value == ["lib", "table.csv"]


def test_nothing_is_left_for_the_next_student(load):
    first = load(
        "import os; folder = os.getcwd(); open('table.csv', 'w').write('changed')",
        "for _ in range(1200): os.mkdir('a'); os.chdir('a')",
    )
    folder = first.value("folder").value
    first.close()
    assert os.listdir(folder) == []
    assert load("text = open('table.csv').read()").value("text").value.startswith("a,b")


@pytest.mark.parametrize(
    "source",
    [
        "for n in range(6000): open(str(n), 'w').close()",
        "for n in range(3): open(str(n), 'w').truncate(10**8)",
        "import tempfile; kept = [tempfile.TemporaryFile() for _ in range(3)]\n"
        "for file in kept: file.truncate(10**8)",
    ],
)
def test_it_is_limited_in_size_and_in_files(load, source):
    session = load(f"{source}\n{BUSY}", "import os; names = os.listdir()")
    assert session.failures[0].kind == "scratch"
    assert session.value("names").value == ["table.csv"]


def test_no_one_file_can_pass_the_limit(load):
    assert load("open('big', 'w').truncate(10**9)").differences == {0: "scratch"}


def test_the_given_files_do_not_count(load):
    session = load("sum(range(10**7))", files={f"{n}.txt": b"" for n in range(5001)})
    assert session.failures == {}


@pytest.mark.parametrize("confined", [True, False])
def test_a_path_from_another_machine_finds_the_nearest_file_of_that_name(load, confined):
    paths = ["/content/drive/MyDrive/b/X.txt", r"D:\\work\\a\\x.txt", "data/table.csv", "x.txt"]
    with Sandbox(Limits(), {"table.csv": b"public"}, confined) as sandbox:
        session = load(
            "found = []",
            *(f"found.append(open('{path}').read())" for path in paths),
            within=sandbox,
            files={"a/x.txt": b"a", "b/x.txt": b"b"},
        )
        assert session.value("found").value == ["b", "a", "public"]
        assert session.differences == {4: "file"}  # it could be either
