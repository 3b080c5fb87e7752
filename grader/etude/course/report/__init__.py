"""The class report: one page on how a class did, and on how the questions did."""

import numpy as np

from etude.course.report import plots
from etude.course.report.items import commonest_mistakes, item_statistics
from etude.course.report.wrong_formulas import wrong_formulas
from etude.gradebook.folder import CourseFolder
from etude.gradebook.table import GradeTable
from etude.render.pages import page
from etude.render.texts import Plot


def class_report(course: CourseFolder, table: GradeTable) -> str:
    totals = np.array([own.final for own in table.scores if own.final is not None])
    items = item_statistics(table.scores)
    return page(
        course.bank,
        "report",
        f"{table.title}: class report",
        grades=table,
        totals=totals,
        distribution=Plot(plots.distribution, (totals, table.max_points), (7, 2.8)),
        items=items,
        item_plot=Plot(plots.items, (items,), (7.4, 0.9 + 0.26 * len(items))),
        mistakes=list(commonest_mistakes(course, table)),
        formulas=wrong_formulas(course, table),
    )
