"""Many exams as one file for the printer."""

import io
from collections.abc import Iterable

from etude.render.pdf.extras import extra


def merged(pdfs: Iterable[bytes]) -> bytes:
    """Join exams for double-sided printing: each starts on a sheet of its own."""
    pypdf = extra("pypdf")
    writer = pypdf.PdfWriter()
    for pdf in pdfs:
        pages = pypdf.PdfReader(io.BytesIO(pdf)).pages
        for page in pages:
            writer.add_page(page)
        if len(pages) % 2:
            writer.add_blank_page()
    writer.create_viewer_preferences().duplex = "/DuplexFlipLongEdge"
    file = io.BytesIO()
    writer.write(file)
    return file.getvalue()
