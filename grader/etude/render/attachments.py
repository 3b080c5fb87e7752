"""A stored mark only refers to its photos and scans. Their bytes are in the submission."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from etude.scoring.scores import StudentScore
from etude.submissions.cells import BadFile, read_cells
from etude.submissions.intake import Submission


def attached_files(score: StudentScore, submission: Submission | None) -> dict[str, bytes]:
    """Return the bytes of each attachment that a score's marks refer to, by digest."""
    wanted = {file.digest for part in score.parts for file in part.mark.attachments}
    contents = _contents(submission) if wanted and submission else ()
    digests = ((hashlib.sha256(content).hexdigest(), content) for content in contents)
    return {digest: content for digest, content in digests if digest in wanted}


def _contents(submission: Submission) -> Iterator[bytes]:
    for name, content in submission.files.items():
        yield content
        with suppress(BadFile):
            for cell in read_cells(name, content):
                yield from (image.content for image in cell.images)
