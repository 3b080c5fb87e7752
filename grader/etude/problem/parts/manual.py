"""Prose, a figure or a scan, which a person marks against a rubric."""

from collections.abc import Mapping
from typing import Any, ClassVar

from etude.problem.marks import Essay, Mark
from etude.problem.part import Answer, AnswerBox, Form, Part, Widget


class Manual(Part):
    """The key is a model answer. The rubric gives the points for each thing to look for."""

    kind = "manual"
    instruction = (
        "A person marks this part. Write your answer, or give the name of an image or PDF that "
        "you hand in beside this file."
    )
    page_instruction = "Write your answer. Markdown works, and so does LaTeX, as in `$x^2$`."
    paper_instruction = ""
    collected = "prose"
    widget: ClassVar[Widget] = "prose"
    key_says_all = True

    def __init__(self, model_answer: str, *, rubric: Mapping[str, float]) -> None:
        super().__init__(model_answer, points=sum(rubric.values()))
        self.rubric = dict(rubric)

    @property
    def answer_box(self) -> AnswerBox:
        return AnswerBox("ruled", 4 + len(self.key) // 50)

    def from_typed(self, typed: str) -> str:
        return typed

    @staticmethod
    def read(assigned: Any, form: Form) -> Answer:
        essay = assigned if isinstance(assigned, Essay) else Essay(str(assigned))
        names = [f"[{file.name}]" for file in essay.attachments if file.name not in essay.text]
        return Answer(essay, " ".join([essay.text, *names]).strip())

    def compare(self, answer: Essay, key: str) -> Mark:
        return Mark("review", None, attachments=answer.attachments)

    def written(self, key: str) -> str:
        return key

    def key_in_handout(self, variable: str) -> str:
        return self.written(self.key)

    key_on_page = key_in_handout
    key_on_paper = written
