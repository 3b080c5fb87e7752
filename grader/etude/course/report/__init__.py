"""The class report: one page on how a class did, and on how the questions did."""

import numpy as np

from etude.course.report import plots
from etude.course.report.items import commonest_mistakes, item_statistics
from etude.course.report.wrong_formulas import wrong_formulas
from etude.gradebook.folder import Course
from etude.gradebook.table import Sheet
from etude.render.pages import page
from etude.render.texts import Plot


def class_report(course: Course, sheet: Sheet) -> str:
    totals = np.array([own.final for own in sheet.standings if own.final is not None])
    items = item_statistics(sheet.standings)
    return page(
        course.library,
        "report",
        f"{sheet.title}: class report",
        sheet=sheet,
        totals=totals,
        distribution=Plot(plots.distribution, (totals, sheet.max_points), (7, 2.8)),
        items=items,
        item_plot=Plot(plots.items, (items,), (7.4, 0.9 + 0.26 * len(items))),
        mistakes=commonest_mistakes(sheet.standings),
        formulas=wrong_formulas(course, sheet),
    )
