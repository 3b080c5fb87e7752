"""What awaits a person, in the terminal."""

from collections.abc import Iterator

from etude.cli.terminal import say
from etude.course.sheet import read_sheet
from etude.course.standings import Standing
from etude.grading.classes import Class
from etude.grading.decisions import posed_parts
from etude.problem import Manual

CURES = """\
  etude decide {0} ID PART --points N
  etude decide {0} ID PART --read-as TEXT
  etude decide {0} ID --accept, or --version N
  etude override {0} ID --submitted-at TIME"""


def print_queue(group: Class) -> None:
    sheet = read_sheet(group.course, group.name)
    waiting = [own for own in sheet.standings if own.status == "review"]
    for own in waiting:
        page = group.folder / "feedback" / f"{own.student}.html"
        say(f"{own.student}  {page if own.parts else ''}")
        for line in _lines(group, own):
            say("  " + line.replace("\n", "\n    "))
        say()
    say(f"{len(waiting)} students await a person.")
    if waiting:
        say(CURES.format(group.name))


def _lines(group: Class, own: Standing) -> Iterator[str]:
    if own.doubt:
        yield f"flagged: {own.doubt}"
    open_parts = [part for part in own.parts if part.points is None]
    causes = {part.explanation for part in open_parts}
    nothing_read = not any(part.mark.typed for part in open_parts)
    if nothing_read and len(causes) == 1 and len(open_parts) == len(own.parts) > 1:
        yield f"every part: {causes.pop()}"
        return
    parts = posed_parts(group, own) if open_parts else {}
    for each in open_parts:
        lines = [f"{each.variable} (of {each.max_points:g}): {each.explanation}"]
        lines += [f"wrote: {each.mark.typed}"] if each.mark.typed else []
        if isinstance(part := parts.get(each.variable), Manual):
            scale = each.max_points / part.points
            lines += [f"rubric, {worth * scale:g}: {text}" for text, worth in part.rubric.items()]
            lines.append(f"model answer: {part.key}")
        yield "\n".join(lines)
