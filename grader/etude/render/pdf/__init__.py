"""Exams on paper. Typesetting needs the extra `pdf`; importing this package does not."""

from etude.render.pdf.exams import exam_pdf, merged, print_class

__all__ = ["exam_pdf", "merged", "print_class"]
