"""Backing up a course whose problems lie partly outside its three folders."""

import shutil
import zipfile

from etude.course.backups import FORMAT
from support import etude, grade, make_course, write, zipped


def test_linked_folders_and_files_are_restored_without_their_originals(tmp_path):
    course = make_course(
        tmp_path / "course", files={"assignments/hw.toml": 'problems = ["waiting-times"]'}
    )
    shared = tmp_path / "shared"
    write(shared, {"data/deep/table.csv": "1,2"})
    for name in ("solutions/examples", "templates", "assignments/hw.toml"):
        moved = (course / name).rename(shared / name.replace("/", "-"))
        (course / name).symlink_to(moved)
    links = {
        "solutions/examples/data": shared / "data",
        "assignments/current": course / "assignments/examples",
        "assignments/examples/up": "..",
        "solutions/examples/data/deep/loop": shared / "data",
        "assignments/everything": tmp_path,
        "assignments/gone.csv": "nowhere.csv",
        "assignments/itself": "itself",
    }
    for name, target in links.items():
        (course / name).symlink_to(target)
    etude(course, "build", "hw", "--solved", "--format", "py", "--out", "in")
    assert grade(course, "hw", "in")["ann"]["points"] == 5

    warnings = etude(course, "backup", tmp_path / "backup.zip").err
    assert [name for name in links if f"{name}," in warnings] == list(links)[3:]
    shutil.rmtree(course)
    shutil.rmtree(shared)
    etude(tmp_path, "restore", "backup.zip", "restored")
    restored = tmp_path / "restored"
    assert grade(restored, "hw", None)["ann"]["points"] == 5
    assert (restored / "solutions/examples/data/deep/table.csv").read_text() == "1,2"
    assert (restored / "assignments/current/up").resolve() == restored / "assignments"


def test_helpers_outside_the_three_folders_are_restored_and_other_files_are_not(tmp_path):
    problem = "from etude.problem import Number, problem\nfrom ...lib.sizes import SIZE\n"
    problem += "@problem(lambda rng: {})\ndef size():\n    return {'value': Number(SIZE)}"
    files = {
        "assignments/own/size.py": problem,
        "templates/own/size.md": "{% block value %}How large?{% endblock %}",
        "lib/sizes.py": "from ..base import BASE\nSIZE = BASE + 1",
        "base.py": "BASE = 4320",
        "unrelated.py": "",
    }
    etude(make_course(tmp_path / "course", files=files), "backup", tmp_path / "backup.zip")
    etude(tmp_path, "restore", "backup.zip", "restored")
    assert "4321" in etude(tmp_path / "restored", "show", "size", "--solution").out
    assert not (tmp_path / "restored/unrelated.py").exists()


def test_a_link_that_leaves_the_course_is_not_restored(tmp_path):
    write(tmp_path, {"backup.zip": zipped({"course.toml": ""}, link="link")})
    with zipfile.ZipFile(tmp_path / "backup.zip", "a") as archive:
        archive.comment = FORMAT
    assert "leads out" in etude(tmp_path, "restore", "backup.zip", "restored", ok=False).err
    assert not (tmp_path / "restored").exists()
