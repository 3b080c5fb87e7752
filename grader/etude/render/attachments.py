"""A stored mark only refers to its photos and scans. Their bytes are in the submission."""

import dataclasses
import hashlib
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from etude.grading.results import PartResult
from etude.scoring.scores import StudentScore
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import Submission


def with_attachments(score: StudentScore, submission: Submission) -> StudentScore:
    """Return a student's marks with the bytes of each attachment, for a page to show."""
    wanted = {file.digest for part in score.parts for file in part.mark.attachments}
    if not wanted or not score.result:
        return score
    found: dict[str, bytes] = {}
    for content in _candidates(submission):
        if (digest := hashlib.sha256(content).hexdigest()) in wanted:
            found[digest] = content
            if len(found) == len(wanted):
                break

    def filled(part: PartResult) -> PartResult:
        files = (replace(f, content=found.get(f.digest, b"")) for f in part.mark.attachments)
        return replace(part, mark=replace(part.mark, attachments=tuple(files)))

    result = replace(score.result, parts=tuple(map(filled, score.parts)))
    return dataclasses.replace(score, result=result)


def _candidates(submission: Submission) -> Iterator[bytes]:
    yield from submission.files.values()
    for name, content in submission.files.items():
        with suppress(BadFile):
            yield from (
                image.content for cell in read_cells(name, content) for image in cell.images
            )
