"""Exams on paper. Typesetting needs the extra `pdf`; importing this package does not."""

from etude.render.pdf.exams import exam_pdf, measure, print_class
from etude.render.pdf.layout import Layout, common
from etude.render.pdf.merge import merged

__all__ = ["Layout", "common", "exam_pdf", "measure", "merged", "print_class"]
