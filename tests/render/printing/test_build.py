"""`etude build --format pdf`."""

from pypdf import PdfReader

from support import etude, make_course


def test_exams_for_students_and_in_versions_with_their_keys(tmp_path):
    course = make_course(tmp_path / "course", ["ann", "bob"])
    etude(course, "build", "example", "--format", "pdf", "--out", "own")
    etude(
        course, "build", "example", "--format", "pdf", "--versions", 2, "--solved", "--out", "keys"
    )

    def pages(path):
        return [page.extract_text() for page in PdfReader(course / path).pages]

    ann, together = pages("own/ann/example.pdf"), pages("own/example-all.pdf")
    assert "Ann" in ann[0] and "Bob" in together[len(ann) + len(ann) % 2]
    assert "peaks at" in "".join(pages("keys/version-2/example.pdf")) and "peaks at" not in "".join(
        ann
    )
