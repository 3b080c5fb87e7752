"""Writing the autograder's zip, from any install of etude and with no network."""

import io
import sys
import tempfile
import zipfile
from pathlib import Path

from etude.assignment.student_assignment import Hand
from etude.course.class_state import Class
from etude.errors import EtudeError
from etude.lms import gradescope
from etude.lms.filenames import identify
from etude.lms.gradescope.report import as_json, not_graded
from etude.lms.gradescope.requirements import requirement_files
from etude.render.texts import Texts
from etude.roster import NOBODY
from etude.workers.bundle import Bundle, bundle_class, bundle_setting, open_setting, write_bundle
from etude.workers.cluster import source_files

SCRIPTS = ("setup.sh", "run_autograder")
MOST_NAMED = 10
UNFINISHED = "The autograder stopped before it had finished."


def autograder_zip(group: Class) -> bytes:
    bundle = bundle_setting(group.setting)
    _require_complete(bundle, group)
    files = requirement_files(group.setting, bundle)
    bundle |= bundle_class(group.directory, group.hands, group.policy)
    files |= {f"bundle/{name}": content for name, content in bundle.items()}
    files |= {f"engine/etude/{name}": content for name, content in source_files().items()}
    for name in SCRIPTS:  # a checkout on Windows may have changed their line ends
        files[name] = Path(gradescope.__file__).with_name(name).read_bytes().replace(b"\r\n", b"\n")
    files["python-version"] = b"%d.%d\n" % sys.version_info[:2]
    files["unfinished.json"] = as_json(not_graded(UNFINISHED))

    written = io.BytesIO()
    with zipfile.ZipFile(written, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count wherever this was written
            entry.external_attr = (0o100755 if name in SCRIPTS else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return written.getvalue()


def identity_warning(group: Class) -> str | None:
    """Name the students whom the autograder could not find by an email address."""
    directory = group.directory
    unknown = [
        each.id
        for each in directory.students.values()
        if each.active
        and not any(
            "@" in address and identify(directory, "", address) == (each.id,)
            for address in (each.email, each.aliases.get("login", ""), each.id)
        )
    ]
    if not unknown:
        return None
    more = f" and {len(unknown) - MOST_NAMED} more" if len(unknown) > MOST_NAMED else ""
    return (
        f"No email address of their own: {', '.join(unknown[:MOST_NAMED])}{more}. The autograder "
        "cannot identify these students unless Gradescope also sends the same student id, which "
        "it does not promise. Add their Gradescope addresses with `etude roster`, and export again."
    )


def _require_complete(bundle: Bundle, group: Class) -> None:
    """Pose each problem from the bundle alone, so that a missing file shows now."""
    samples: dict[str, Hand] = {name: hand for hand in group.hands.values() for name in hand}
    library = group.setting.library
    for name in library.problem_files.keys() & samples.keys():
        library.problem(name)  # a fault of the course itself is reported in its own words
    with tempfile.TemporaryDirectory() as folder:
        write_bundle(bundle, Path(folder))
        setting = open_setting(Path(folder))
        try:
            for hand in samples.values():
                at_home = group.setting.paper(NOBODY, hand).problems
                for posed, own in zip(setting.paper(NOBODY, hand).problems, at_home, strict=True):
                    for name in posed.missing.keys() - own.missing.keys():
                        raise EtudeError(posed.missing[name])
                    Texts(setting.library, posed.variant).block("statement")
        except EtudeError as error:
            cause = str(error).replace(f"{Path(folder, 'course')}/", "")
            raise EtudeError(
                f"`{group.name}` does not work outside its course: {cause}. Import the course's "
                "files relatively, and read data through the problem's `files`."
            ) from error
