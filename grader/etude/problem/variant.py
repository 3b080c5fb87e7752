"""A problem, and the variants that are drawn from it."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from itertools import combinations
from typing import Any

import numpy as np
from msgspec import structs

from etude.errors import with_and
from etude.problem import code_text
from etude.problem.homework import Homework
from etude.problem.models import Models, described
from etude.problem.part import MOST_DRAWS, Example, Part, Parts, Redraw, require
from etude.problem.parts.listed import withhold_listed
from etude.problem.points import exact_shares, round_shares
from etude.problem.records import Cases, DrawnValues, PartRecord, ProblemRecord, tidy
from etude.problem.source import Source, as_handed_out
from etude.sandbox import Limits, pack, unpack
from etude.sandbox.packages import is_installed
from etude.sandbox.records import NO_NEEDS

Params = dict[str, Any]

_NOT_HANDED_OUT = ProblemRecord("", ())


@dataclass(frozen=True)
class Files:
    """A problem's data files. `files["train.csv"]` opens one, for NumPy or pandas to read."""

    contents: Mapping[str, bytes] = field(default_factory=dict)

    def __getitem__(self, name: str) -> BytesIO:
        return BytesIO(self.contents[name])


@dataclass(frozen=True)
class Problem:
    draw: Callable[..., Params]
    parts: Callable[..., Parts]
    title: str
    skills: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    summary: str = ""  # the statement, if the template has none
    # Set on loading: the topic and stem that the problem's three files share.
    path: str = ""
    # For imported homework: where it is, and once loaded, what it says today.
    source: Source | None = field(default=None, compare=False)
    homework: Homework | None = field(default=None, compare=False, repr=False)
    models: Models | None = None
    needs: Limits = NO_NEEDS  # the least that students' code is allowed, in any assignment

    @property
    def stem(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def id(self) -> str:
        return self.stem.replace("_", "-")

    @property
    def not_installed(self) -> str:
        """Say which of its packages to install, or return "" if they are all there."""
        if not (missing := [name for name in self.needs.packages if not is_installed(name)]):
            return ""
        return (
            f"`{self.id}` needs {with_and(missing)}, which this Python does not have. "
            f"Install it beside etude: `python -m pip install {' '.join(missing)}`."
        )

    def draw_variant(self, rng: np.random.Generator, files: Files) -> tuple[DrawnValues, Variant]:
        """Return new values, and the variant that `build` would make of them."""
        drawn, params, parts = self._draw(rng, files)
        return drawn, self._variant(params, parts, files)

    def _draw(self, rng: np.random.Generator, files: Files) -> tuple[DrawnValues, Params, Parts]:
        """Draw until the requirements hold and no named mistake passes for a key."""
        # The model comes first, so that one whose numbers are often rejected does not become rare.
        chosen = self.models.draw(rng) if self.models else {}
        offered = {**chosen, **self.model_of(chosen), "files": files}
        for _ in range(MOST_DRAWS):
            try:
                packed = pack({**_call(self.draw, offered, rng), **chosen})
                parts = self._build_parts(params := unpack(packed), files)
                orders = {k: order for k, part in parts.items() if (order := part.draw_order(rng))}
                _arrange(parts, orders)
                for name, part in parts.items():
                    _require_distinct(name, part)
            except Redraw as rejection:
                reason = str(rejection)
            else:
                return DrawnValues(packed, orders), params, parts
        draws = f"{MOST_DRAWS} draws in a row" + f" for {described(chosen)}" * bool(chosen)
        raise ValueError(f"{draws} were rejected, the last because {reason}")

    def model_of(self, params: Params) -> Params:
        """Return the `model` that the author's functions and template can ask for, if any."""
        return {"model": self.models.model(params)} if self.models else {}

    def build(self, drawn: DrawnValues, files: Files) -> Variant:
        params = unpack(drawn.params)
        params |= self.models.names(params) if self.models else {}
        parts = self._build_parts(params, files)
        _arrange(parts, drawn.orders)
        return self._variant(params, parts, files)

    def _variant(self, params: Params, parts: Parts, files: Files) -> Variant:
        def another(seed: int) -> tuple[Params, Parts]:
            return self._draw(np.random.default_rng(seed), files)[1:]

        withhold_listed(self.parts, params, parts, another)
        return Variant(self, params, parts, files)

    def homework_params(self, params: Params) -> Params:
        """Return the params that imported homework sees: all, unless `given` names some."""
        return {name: params[name] for name in self.given or params}

    def homework_for(self, params: Params, files: Files) -> Homework | None:
        today = self.homework
        return today and as_handed_out(today, files.contents, self.homework_params(params))

    def _build_parts(self, params: Params, files: Files) -> Parts:
        offered = {**params, **self.model_of(params), "files": files}
        if self.homework:
            offered["homework"] = self.homework_for(params, files)
        parts = dict(_call(self.parts, offered))
        seen: list[Any] = []
        for name, part in parts.items():
            if not name.isidentifier():
                raise ValueError(f"the part name {name!r} must be a Python name")
            if any(earlier not in seen for route in part.routes for earlier in route.earlier):
                raise ValueError(f"`{name}` follows a part that does not come before it")
            seen.append(part)
        # One list of symbols for the whole problem: a part's own would hint at its key.
        symbols = {name: kind for part in seen for name, kind in part.symbols.items()}
        for part in seen:
            part.symbols = dict(sorted((symbols | part.symbols).items()))
            if self.models:  # inputs that suit one model need not suit another
                part.shares_cases = False
        return parts


@dataclass(frozen=True, eq=False)
class Variant:
    """A problem with one student's numbers, and so with its keys."""

    problem: Problem
    params: Params
    parts: Parts
    files: Files
    # Where the problem has been edited since it was handed out: today's name of each renamed
    # part, and all of today's parts. Its template uses these.
    renamed: Mapping[str, str] = field(default_factory=dict)
    authored: Parts | None = None
    # Once it is part of an assignment: the inputs of its code parts, and what was handed out.
    cases: Mapping[str, Cases] = field(default_factory=dict)
    record: ProblemRecord = _NOT_HANDED_OUT

    def points(self, name: str) -> float:
        """Return what a part is worth in the assignment."""
        return tidy(next(part.points for part in self.record.parts if part.name == name))

    @property
    def total(self) -> float:
        return self.record.total

    @cached_property
    def homework(self) -> Homework | None:
        return self.problem.homework_for(self.params, self.files)

    @property
    def homework_parts(self) -> list[str]:
        """The names of the parts that are imported homework's tests and manual cells."""
        written = {each.name for each in self.homework.written} if self.homework else set()
        asked = (each for each in self.parts.items() if each[1].why_missing is None)
        return [name for name, part in asked if part.collected == "homework" or name in written]

    @property
    def missing(self) -> dict[str, str]:
        """The parts that today's files no longer give, each with the cause."""
        parts = self.parts.items()
        return {name: part.why_missing for name, part in parts if part.why_missing is not None}

    def variable(self, name: str) -> str:
        """Return the Python name under which a handout holds a part's answer."""
        return self.parts[name].variable(f"{self.problem.stem}_{name}")

    @property
    def given(self) -> Params:
        """The student's data, under their names in a handout. Other params stay private."""
        return {f"{self.problem.stem}_{name}": self.params[name] for name in self.problem.given}

    @property
    def names(self) -> list[str]:
        """Every Python name that this variant takes up in a handout."""
        tested = dict.fromkeys([*self.record.code, *self.tested_code])
        return [*self.given, *map(self.variable, self.parts), *tested]

    @property
    def tested_code(self) -> dict[str, code_text.Code]:
        """What the student writes for the pytest parts, which share it, by name."""
        tests = (part for part in self.parts.values() if part.collected == "tests")
        return {code.__name__: code for part in tests for code in part.code}

    def examples(self, name: str) -> list[Example]:
        """Return a part's public examples, but none on the student's own data."""
        if name not in self.cases:
            return []
        # Such an example would answer an earlier part.
        own = {pack(value) for value in self.given.values() if hasattr(value, "__len__")}
        examples = self.parts[name].public_examples(self.cases[name])
        return [each for each in examples if own.isdisjoint(map(pack, unpack(each.case)))]

    def solution(self, name: str) -> Any:
        """Return the value that a student would assign; for code, its source."""
        return self.parts[name].written(self.parts[name].key)


def problem(
    draw: Callable[..., Params] | None = None,
    *,
    models: Models | None = None,
    skills: Sequence[str] = (),
    given: Sequence[str] = (),
    public: Sequence[str] = (),
    private: Sequence[str] = (),
    source: Source | None = None,
    packages: Sequence[str] = (),
    time_limit: float = 0,
    memory_limit: int = 0,
) -> Callable[[Callable[..., Parts]], Problem]:
    """Make a problem of a function from params to parts. Its docstring is the title.

    `given` names the params that the handout holds as code. `public` and `private` name data
    files beside the problem; only the public ones go to students. With a `source`, the function
    can ask for that imported `homework`. With `models`, it and `draw` can ask for the `model`.
    Students' code may import the `packages`, and has at least `time_limit` seconds and
    `memory_limit` MB, whatever the assignment says.
    """
    if isinstance(packages, str):
        raise ValueError(f'`packages` must be a list, as in ["{packages}"]')
    if not (0 <= time_limit <= 3600 and isinstance(memory_limit, int) and memory_limit >= 0):
        raise ValueError("`time_limit` is in seconds, up to 3600, and `memory_limit` in whole MB")

    def define(parts: Callable[..., Parts]) -> Problem:
        title = inspect.getdoc(parts) or parts.__name__.replace("_", " ").capitalize()
        return Problem(
            draw or (lambda rng: {}),
            parts,
            title.splitlines()[0].rstrip("."),
            tuple(skills),
            tuple(given),
            tuple(public),
            tuple(private),
            source=source,
            models=models,
            needs=Limits(time_limit, memory_limit, tuple(packages)),
        )

    return define


def record_of(variant: Variant, points: float | None, with_keys: bool = True) -> ProblemRecord:
    """Describe a variant whose parts share `points`, or else are worth their own."""
    shares = round_shares([part.points for part in variant.parts.values()], points)
    names = {part: name for name, part in variant.parts.items()}
    parts = tuple(
        PartRecord(
            name,
            variant.variable(name),
            part.kind,
            share,
            tuple(dict.fromkeys(names[each] for route in part.routes for each in route.earlier)),
            part.withheld,
            part.places,
            key_digest(part) if with_keys else "",
            part.needs_steps,
        )
        for (name, part), share in zip(variant.parts.items(), shares, strict=True)
    )
    code = tuple(variant.tested_code)
    return ProblemRecord(variant.problem.title, parts, code, variant.problem.given)


def first_format_record(variant: Variant, points: float | None) -> ProblemRecord:
    """Describe a variant that was stored with no record. Its handout had unrounded points."""
    record = record_of(variant, points, with_keys=False)
    shares = exact_shares([part.points for part in variant.parts.values()], points)
    pairs = zip(record.parts, shares, strict=True)
    parts = (structs.replace(each, points=share, needs_steps=False) for each, share in pairs)
    return structs.replace(record, parts=tuple(parts))


def key_digest(part: Part) -> str:
    """Return a digest of a part's key that no renaming changes, or "" if there is none."""
    try:
        text = part.fingerprint()
    except Exception:  # an author's key need not be one that can be written out
        return ""
    return text and fingerprint_digest(text)


def fingerprint_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _require_distinct(name: str, part: Part) -> None:
    advice = "If it is a mistake only in some models or draws, name it with `mistakes_that_differ`"
    for mistake, value in part.mistakes.items():
        require(not part.collides(value), f"`{mistake}` is the key of `{name}`. {advice}")
    for (first, one), (second, other) in combinations(part.mistakes.items(), 2):
        require(not part.near(one, other), f"`{first}` and `{second}` agree in `{name}`")


def _arrange(parts: Parts, orders: Mapping[str, Sequence[str]]) -> None:
    for name, part in parts.items():
        if name in orders:
            part.arrange(orders[name])


def _call(function: Callable[..., Any], offered: Params, *arguments: Any) -> Any:
    """Call an author's function with those of the offered values that it asks for."""
    parameters = inspect.signature(function).parameters
    if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        taken = {k: v for k, v in offered.items() if k != "files" or k in parameters}
    else:
        taken = {k: v for k, v in offered.items() if k in parameters}
    return function(*arguments, **taken)
