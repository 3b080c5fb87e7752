"""The choices of a grading run."""

from dataclasses import dataclass

from etude.errors import EtudeError


@dataclass(frozen=True)
class RunOptions:
    """Where, and how safely, students' code runs."""

    confined: bool = True
    jobs: int | None = None
    scheduler: str | None = None
    container: bool = False  # also chosen where only a container can confine code

    def __post_init__(self) -> None:
        if self.container and (self.scheduler or not self.confined):
            raise EtudeError("--container goes with neither --scheduler nor --unconfined.")
