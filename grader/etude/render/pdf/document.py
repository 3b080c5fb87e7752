"""An exam as Typst source: its words, figures and answer boxes, with no say in how they look."""

import io
import re
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.errors import with_and
from etude.problem import Part, Variant, code_text
from etude.problem.markdown import fenced
from etude.problem.records import tidy
from etude.render.pdf import data, prose
from etude.render.pdf.fonts import require_glyphs
from etude.render.pdf.literals import Code, literal, string
from etude.render.question import PartView, QuestionView, question_view
from etude.render.texts import Plot

MOST_LINES = 26  # of an answer box, which must fit on a page


@dataclass(frozen=True)
class Document:
    """Unlike a `StudentAssignment`, it can be sent to another process."""

    source: str
    figures: dict[str, bytes]
    attachments: dict[str, bytes]


def document(bank: ProblemBank, assigned: StudentAssignment, solved: bool) -> Document:
    """Write an exam or its key."""
    problems = []
    figures: dict[str, bytes] = {}
    attachments: dict[str, bytes] = {}
    for number, variant in enumerate(assigned.variants, 1):
        with bank.author_errors(variant.problem.id):
            variant = replace(variant, params=variant.params | {"on_paper": True})
            writer = _Writer(number, variant, question_view(bank, variant, "paper"))
            problems.append(Code(literal(writer.problem(solved))))
            require_glyphs(problems[-1])
            figures |= {name: _svg(plot) for name, plot in writer.plots.items()}
            attachments |= writer.attachments
    exam = {
        "title": " ".join(assigned.assignment.title.split()),
        "name": " ".join(assigned.student.name.split()),
        "id": assigned.student.id,
        "version": assigned.version,
        "points": assigned.total,
        "solved": solved,
        "problems": problems,
        "attachments": list(attachments),
    }
    return Document(literal(exam), figures, attachments)


@dataclass
class _Writer:
    """Writes one problem, and collects the figures and files that it refers to."""

    number: int
    variant: Variant
    view: QuestionView
    plots: dict[str, Plot] = field(default_factory=dict)
    attachments: dict[str, bytes] = field(default_factory=dict)

    def problem(self, solved: bool) -> dict[str, Any]:
        view = self.view
        asked = [text for p in view.parts for text in (p.prompt, *p.rows, *p.options.values())]
        section, self.attachments = data.data_section(
            view.texts, "\n".join([view.statement, *asked])
        )
        return {
            "number": self.number,
            "title": self._content(view.title),
            "points": view.points,
            "statement": self._content(f"{view.statement}\n\n{section}"),
            "symbols": self._content("; ".join(view.symbols.values())),
            "parts": [self._answer(parts, solved) for parts in view.by_answer],
        }

    def _answer(self, parts: list[PartView], solved: bool) -> dict[str, Any]:
        """Ask for one answer. Where several tests mark it, they are its rubric."""
        view, part = parts[0], self.variant.parts[parts[0].name]
        prompt, rubric = view.prompt, part.rubric_out_of(view.points)
        stubs = [re.sub(r"(?m)\n +raise NotImplementedError$", "", s) for s in view.stubs.values()]
        code = "\n\n".join(filter(None, [*stubs, view.examples_text(code_text.LONGEST_SHOWN)]))
        if view.collected in ("tests", "homework"):
            rubric = [(each.prompt, each.points) for each in parts]
            tests = "\n".join(f"- {each.prompt}" for each in parts)
            task = f"Write this code.\n\n{fenced(code)}"
            if part.homework:
                files = with_and(f"`{path}`" for path in part.homework.starter)
                task = f"At a computer, complete {files} in the files of your handout."
            prompt = f"{task}\n\nIt is marked on:\n\n{tests}"
        elif code:
            prompt += f"\n\n{fenced(code)}"
        box = part.answer_box
        box = replace(box, working=min(box.working, MOST_LINES), answer=min(box.answer, MOST_LINES))
        return {
            "number": self._label(part),
            "points": tidy(round(sum(each.points for each in parts), 6)),
            "prompt": self._content(prompt),
            "rows": list(map(self._content, view.rows)),
            "options": list(map(self._content, view.options.values())),
            "instruction": self._content(view.instruction),
            "room": asdict(box),
            "key": self._key(parts, rubric) if solved else None,
        }

    def _key(self, parts: list[PartView], rubric: list[tuple[str, float]]) -> dict[str, Any]:
        """The names of the entries are those that the layout file reads."""
        name, texts = parts[0].name, self.view.texts
        part = self.variant.parts[name]
        working = dict.fromkeys(filter(None, (texts.working(each.name) for each in parts)))
        earlier = (self._label(each) for route in part.routes for each in route.earlier)
        return {
            "answer": self._content(part.key_on_paper(part.key)),
            "latitude": self._content(part.also_accepted),
            "follows": list(dict.fromkeys(earlier)),
            "solution": self._content("\n\n".join(working)),
            "rubric": [{"text": self._content(text), "points": points} for text, points in rubric],
            "mistakes": [
                {
                    "name": mistake.replace("-", " "),
                    "answer": self._content(part.mistake_on_paper(value)),
                    # Courses' copies of exam.typ read the feedback under this name.
                    "lesson": self._content(texts.mistake(name, mistake)),
                }
                for mistake, value in part.mistakes.items()
            ],
        }

    def _label(self, part: Part) -> str:
        firsts = [self.variant.parts[parts[0].name] for parts in self.view.by_answer]
        return f"{self.number}.{firsts.index(part) + 1}"

    def _content(self, markdown: str) -> Code | None:
        problem = self.variant.problem
        for name, variable in zip(problem.given, self.variant.given, strict=True):
            markdown = re.sub(rf"\b{variable}\b(?!\.py)", name, markdown)
        return prose.content(markdown, self._figure) if markdown.strip() else None

    def _figure(self, address: str, description: str) -> str:
        scheme, _, index = address.partition(":")
        if scheme != "figure":
            raise ValueError(f"cannot print the image {address[:60]}. Draw it with `figure`")
        file = f"figure-{self.number}-{index}.svg"
        plot = self.plots[file] = self.view.texts.plots[int(index)]
        width, height = plot.size
        return f"picture({string('/' + file)}, {width}in, {height}in, {string(description)})"


def _svg(plot: Plot) -> bytes:
    import matplotlib  # slow to import, and many exams have no figure

    file = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "etude", "svg.fonttype": "path"}):
        plot.figure().savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()
