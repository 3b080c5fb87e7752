"""A variant's words: the blocks of its template, as Markdown."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import jinja2
import jinja2.meta
import numpy as np

from etude.assignment.bank import BUILT_IN, ProblemBank
from etude.cache import Cache, digest_of_loaded_software, user_cache
from etude.errors import EtudeError
from etude.problem import Variant
from etude.problem.markdown import shown
from etude.render.markup import data_url

FIGURE = re.compile(r"!\[([^\]]*)\]\(figure:(\d+)\)")


@dataclass(frozen=True)
class Plot:
    draw: Callable[..., Any]
    arguments: tuple[Any, ...]
    size: tuple[float, float]

    def figure(self) -> Any:
        from matplotlib.figure import Figure  # slow to import, and grading draws nothing

        figure = Figure(figsize=self.size, dpi=100, layout="constrained")
        self.draw(figure, *self.arguments)
        return figure

    @cached_property
    def png(self) -> bytes:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        file = io.BytesIO()
        # Not `savefig`, which draws the figure twice.
        FigureCanvasAgg(self.figure()).print_png(file, metadata={"Software": None})
        return file.getvalue()


def markdown_table(header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, [":-:"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(str(shown(cell)) for cell in line)} |" for line in lines)


def _fixed(value: Any, places: int = 3) -> Any:
    if np.ndim(value):
        return [_fixed(entry, places) for entry in value]
    return f"{round(float(value), places) + 0.0:.{places}f}"


def _derive(name: str) -> Callable[..., Any]:
    """Return a function of `etude.derive`, which a page without formulas need not import."""
    return lambda *args, **kwargs: getattr(import_module("etude.derive"), name)(*args, **kwargs)


def escaped(text: str) -> str:
    """Keep a name from being read as Markdown, mathematics or HTML."""
    # An underscore inside a word, or a colon after one, means nothing to Markdown, and a .py
    # handout is read unrendered.
    special = r"[^\w ,.:'()-]|(?<!\w):|:(?! )|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", " ".join(text.split()))


class _CompiledTemplates(jinja2.BytecodeCache):
    """Keeps them between commands. Jinja compiles one again if its text has changed."""

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        if code := self._file(bucket).find(bucket.key, digest_of_loaded_software()):
            bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        with self._file(bucket) as file:
            file.put(bucket.key, digest_of_loaded_software(), bucket.bytecode_to_string())

    def _file(self, bucket: jinja2.bccache.Bucket) -> Cache:
        return user_cache(f"templates/{bucket.key[:2]}", most=4)


@lru_cache(maxsize=8)
def environment(bank: ProblemBank) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([root / "templates" for root in bank.roots]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        finalize=shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_CompiledTemplates(),
    )
    templates.filters |= {"fixed": _fixed, "exact": _derive("exact"), "as_text": escaped}
    templates.globals |= {
        "table": markdown_table,
        "on_paper": False,
        "zip": zip,
        "np": np,
        "substitute": _derive("substitute"),
    }
    return templates


@lru_cache(maxsize=256)
def _require_model_in_template(bank: ProblemBank, problem: str) -> None:
    """A course's own words for a built-in problem must say which model the key is for."""
    name = f"templates/{bank.path_of(problem)}.md"
    own, built_in = bank.find(name), BUILT_IN / name
    file, models = bank.problem_files[problem].as_posix(), bank.problem(problem).models
    if not (models and own and own != built_in and file in bank.built_in_files(problem)):
        return
    used, needed = (
        jinja2.meta.find_undeclared_variables(environment(bank).parse(path.read_text("utf-8")))
        & {"model", *models.choices}
        for path in (own, built_in)
    )
    if needed and not used:
        raise EtudeError(
            f"{own} does not tell students which model they have: it uses none of "
            f"{', '.join(sorted(needed))}. Copy {built_in} and edit that, or delete your file."
        )


class Texts:
    """Only a worked solution's block can see the keys."""

    def __init__(self, bank: ProblemBank, variant: Variant) -> None:
        self.bank = bank
        self.variant = variant
        self.plots: list[Plot] = []
        self._public: dict[str, str] = {}
        name = f"{variant.problem.path}.md"
        with bank.author_errors(variant.problem.id):
            is_gone = len(variant.missing) == len(variant.parts)
            has_labels = all(part.label for part in variant.parts.values())
            optional = is_gone or (has_labels and not bank.find(f"templates/{name}"))
            templates = environment(bank)
            self._template = templates.from_string("") if optional else templates.get_template(name)
            models = variant.problem.models
            if models and models.names(variant.params) != models.names({}):
                _require_model_in_template(bank, variant.problem.id)

    @property
    def blocks(self) -> set[str]:
        return set(self._template.blocks)

    @property
    def statement(self) -> str:
        return self.block("statement") or self.variant.problem.summary

    def question(self, name: str) -> str:
        """Return a part's question, without its options."""
        if label := self.variant.parts[name].label:
            return label
        if self._authored(name) not in self._template.blocks:
            with self.bank.author_errors(self.variant.problem.id):
                raise ValueError(f"templates/{self._template.name} needs a block `{name}`")
        return self.block(name)

    def prompt(self, name: str) -> str:
        """Return a part's question, with its options. A rubric would give the answer away."""
        form = self.variant.parts[name].form
        rows = [f"{number}. {row}" for number, row in enumerate(form.get("rows", ()), 1)]
        options = [f"- **({letter})** {text}" for letter, text in form.get("options", {}).items()]
        return "\n\n".join([self.question(name), *map("\n".join, filter(None, [rows, options]))])

    def hints(self, name: str) -> list[str]:
        """Return a part's hints, gentlest first: a paragraph each."""
        return [hint for hint in re.split(r"\n\s*\n", self.block(f"{name}_hint")) if hint]

    def working(self, name: str) -> str:
        """Return the author's steps towards a part's key."""
        parts = self.variant.authored or self.variant.parts
        keys = SimpleNamespace(**{each: part.key for each, part in parts.items()})
        return self._render(f"{name}_solution", key=keys)

    def solution(self, name: str) -> str:
        """Return a part's worked solution, ending with the answer as a handout would hold it."""
        if name in self.variant.missing:
            return ""
        answer = self.variant.parts[name].key_in_handout(self.variant.variable(name))
        return f"{self.working(name)}\n\n{answer}".strip()

    def mistake(self, name: str, mistake: str) -> str:
        """Return the feedback on a named mistake. Parts may share one block."""
        block = f"mistake_{mistake.replace('-', '_')}"
        return self.block(f"{name}_{block}") or self.block(block)

    def block(self, name: str) -> str:
        if name not in self._public:
            self._public[name] = self._render(name)
        return self._public[name]

    def _authored(self, block: str) -> str:
        """Return a block's name today, where its part was handed out under another."""
        for old, new in self.variant.renamed.items():
            if found := re.fullmatch(rf"{old}(|_hint|_solution|_mistake_\w+)", block):
                return new + found[1]
        return block

    def _render(self, name: str, **private: Any) -> str:
        if (name := self._authored(name)) not in self._template.blocks:
            return ""
        with self.bank.author_errors(self.variant.problem.id):
            try:
                context = self._context.derived(private) if private else self._context
                return "".join(self._template.blocks[name](context)).strip()
            except Exception:
                self._template.environment.handle_exception()  # with the template's own lines

    @cached_property
    def _context(self) -> jinja2.runtime.Context:
        problem = self.variant.problem
        given = SimpleNamespace(**dict(zip(problem.given, self.variant.given, strict=True)))
        reference = self.bank.solutions(problem.path)
        variables = {"ref": reference, "figure": self._figure, "variable": given}
        variables |= problem.model_of(self.variant.params)
        context = self._template.new_context(self.variant.params | variables)
        # Run the template's top level for its `set` and `macro` lines, but none of its blocks.
        blocks = context.blocks
        context.blocks = {name: [lambda _: iter(())] for name in blocks}
        list(self._template.root_render_func(context))
        context.blocks = blocks
        return context

    def _figure(
        self,
        draw: Callable[..., Any],
        *arguments: Any,
        alt: str,
        size: tuple[float, float] = (6, 4),
    ) -> str:
        self.plots.append(Plot(draw, arguments, size))
        return f"![{' '.join(re.sub(r'[][]', '', alt).split())}](figure:{len(self.plots) - 1})"

    def with_images(self, markdown: str) -> str:
        """Draw the figures, and put them into the text itself."""

        def embed(found: re.Match[str]) -> str:
            with self.bank.author_errors(self.variant.problem.id):
                return f"![{found[1]}]({data_url('image/png', self.plots[int(found[2])].png)})"

        return FIGURE.sub(embed, markdown)


def without_images(markdown: str) -> str:
    return FIGURE.sub(r"*Figure: \1*", markdown)
