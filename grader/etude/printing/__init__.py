"""Exams on paper. Typesetting needs the extra `pdf`; importing this package does not."""

from etude.printing.binding import merged
from etude.printing.exams import exam_pdf, measure, print_class
from etude.printing.layout import Layout, common

__all__ = ["Layout", "common", "exam_pdf", "measure", "merged", "print_class"]
