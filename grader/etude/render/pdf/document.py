"""A paper as Typst source: its words, figures and answer boxes, with no say in how they look."""

import io
import re
from dataclasses import asdict, dataclass, field, replace
from types import SimpleNamespace
from typing import Any

from etude.assignment.bank import ProblemBank
from etude.assignment.student_assignment import StudentAssignment
from etude.problem import Function, Manual, Matching, Part, Variant, code_text
from etude.problem.parts import Lettered
from etude.render.handout import legend
from etude.render.manifest import public_examples
from etude.render.pdf import data, guide, prose, questions
from etude.render.pdf.fonts import require_glyphs
from etude.render.pdf.literals import Code, literal, string
from etude.render.texts import Plot, Texts

BLANK = b'<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


@dataclass(frozen=True)
class Document:
    """Unlike a paper, it can be sent to another process."""

    source: str
    figures: dict[str, bytes]
    attachments: dict[str, bytes]


def document(
    bank: ProblemBank, assigned: StudentAssignment, solved: bool, drawn: bool = True
) -> Document:
    """Write an exam or its key. Unless `drawn`, the figures are blanks of the right size."""
    problems = []
    figures: dict[str, bytes] = {}
    attachments: dict[str, bytes] = {}
    for number, variant in enumerate(assigned.variants, 1):
        with bank.author_errors(variant.problem.id):
            variant = replace(variant, params=variant.params | {"on_paper": True})
            writer = _Writer(number, variant, Texts(bank, variant))
            problems.append(Code(literal(writer.problem(solved))))
            require_glyphs(problems[-1])
            figures |= {name: _svg(plot) if drawn else BLANK for name, plot in writer.plots.items()}
            attachments |= writer.attachments
    exam = {
        "title": _one_line(assigned.assignment.title),
        "name": _one_line(assigned.student.name),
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
    texts: Texts
    plots: dict[str, Plot] = field(default_factory=dict)
    attachments: dict[str, bytes] = field(default_factory=dict)

    def problem(self, solved: bool) -> dict[str, Any]:
        variant = self.variant
        prompts = {name: self._prompt(name) for name in variant.parts}
        statement = self.texts.statement
        asked = [statement, *prompts.values(), *map(_listed, variant.parts.values())]
        missing = data.missing_data(self.texts, "\n".join(asked))
        section, self.attachments = data.data_section(variant, missing)
        symbols = "; ".join(line.partition(": ")[2] for line in legend(variant))
        if variant.problem.code:
            parts = [self._tested_code(prompts, solved)]
        else:
            parts = [self._part(name, prompt, solved) for name, prompt in prompts.items()]
        return {
            "number": self.number,
            "title": self._content(variant.problem.title),
            "points": self.variant.total,
            "statement": self._content(f"{statement}\n\n{section}"),
            "symbols": self._content(symbols),
            "parts": parts,
        }

    def _prompt(self, name: str) -> str:
        if name not in self.texts.blocks:
            return self.texts.prompt(name)  # a test's label, or else an error
        return self.texts.block(name)

    def _part(self, name: str, prompt: str, solved: bool) -> dict[str, Any]:
        part = self.variant.parts[name]
        if isinstance(part, Function):
            prompt += f"\n\n{guide.fenced(self._stub(name, part))}"
        rows = part.rows if isinstance(part, Matching) else []
        options = part.lettered if isinstance(part, Lettered) else {}
        return {
            "number": self._label(part),
            "points": self.variant.points(name),
            "prompt": self._content(prompt),
            "rows": list(map(self._content, rows)),
            "options": list(map(self._content, options.values())),
            "instruction": self._content(questions.instruction(part)),
            "room": asdict(questions.box(part)),
            "key": self._key(name, part) if solved else None,
        }

    def _stub(self, name: str, part: Function) -> str:
        examples = [
            f">>> {call}\n{result}"
            for call, result in public_examples(self.variant, name, part)
            if len(call) + len(result) <= code_text.LONGEST_SHOWN
        ]
        harness = [part.harness] if part.harness and examples else []
        return "\n\n".join([_signatures(part.key), *harness, *examples])

    def _key(self, name: str, part: Part) -> dict[str, Any]:
        keys = SimpleNamespace(**{k: each.key for k, each in self.variant.parts.items()})
        rubric = part.rubric if isinstance(part, Manual) else {}
        earlier = (self._label(each) for route in part.routes for each in route.earlier)
        return {
            "answer": self._content(guide.answer(part, part.key)),
            "latitude": self._content(guide.latitude(part)),
            "follows": list(dict.fromkeys(earlier)),
            "solution": self._content(self.texts.block(f"{name}_solution", key=keys)),
            "rubric": [
                {"text": self._content(text), "points": points * self.variant.scale}
                for text, points in rubric.items()
            ],
            "mistakes": [
                {
                    "name": mistake.replace("-", " "),
                    "answer": self._content(guide.wrong_answer(part, value)),
                    "lesson": self._content(self.texts.lesson(name, mistake)),
                }
                for mistake, value in part.mistakes.items()
            ],
        }

    def _tested_code(self, labels: dict[str, str], solved: bool) -> dict[str, Any]:
        """Ask for a pytest problem's code as one part. Its tests are the rubric."""
        variant = self.variant
        reference = variant.solution(next(iter(labels)))
        stubs = guide.fenced("\n\n".join(map(_signatures, variant.problem.code)))
        tests = "\n".join(f"- {label}" for label in labels.values())
        key = {
            "answer": self._content(guide.fenced(reference)),
            "latitude": None,
            "follows": [],
            "solution": None,
            "rubric": [
                {"text": self._content(label), "points": self.variant.points(name)}
                for name, label in labels.items()
            ],
            "mistakes": [],
        }
        return {
            "number": f"{self.number}.1",
            "points": self.variant.total,
            "prompt": self._content(f"Write this code.\n\n{stubs}\n\nIt is marked on:\n\n{tests}"),
            "rows": [],
            "options": [],
            "instruction": None,
            "room": asdict(questions.code_box(reference)),
            "key": key if solved else None,
        }

    def _label(self, part: Part) -> str:
        return f"{self.number}.{list(self.variant.parts.values()).index(part) + 1}"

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
        plot = self.plots[file] = self.texts.plots[int(index)]
        width, height = plot.size
        return f"picture({string('/' + file)}, {width}in, {height}in, {string(description)})"


def _listed(part: Part) -> str:
    rows = part.rows if isinstance(part, Matching) else []
    return "\n".join([*rows, *(part.options.values() if isinstance(part, Lettered) else ())])


def _signatures(code: code_text.Code) -> str:
    return re.sub(r"\n +raise NotImplementedError$", "", code_text.stub(code), flags=re.MULTILINE)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _svg(plot: Plot) -> bytes:
    import matplotlib  # slow to import, and many exams have no figure

    file = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "etude", "svg.fonttype": "path"}):
        plot.figure().savefig(file, format="svg", metadata={"Date": None})
    return file.getvalue()
