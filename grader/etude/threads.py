"""Etude uses a process for each core. BLAS threads on top of that only get in each other's way."""

import os


def use_one_blas_thread() -> None:
    """Call this before NumPy is imported."""
    for library in ("OPENBLAS", "MKL", "OMP"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
