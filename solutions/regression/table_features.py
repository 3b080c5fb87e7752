"""The deliveries are simulated: minutes are linear in the features, with noise of SD 2."""

import csv
from collections.abc import Sequence
from io import BytesIO

import numpy as np

from etude.problem import Array

from .linear import least_squares

Row = dict[str, str]
VEHICLES = ("bike", "car", "scooter", "van")
RUSH_HOURS = (7, 8, 9, 16, 17, 18)


def read(file: BytesIO) -> list[Row]:
    return list(csv.DictReader(file.read().decode().splitlines()))


def column(rows: Sequence[Row], name: str) -> Array:
    """Return the numbers in a column, without its blanks."""
    return np.array([float(row[name]) for row in rows if row[name]])


def flagged(baseline: str) -> list[str]:
    return [vehicle for vehicle in VEHICLES if vehicle != baseline]


def features(row: Row, baseline: str, fill: float) -> list[float]:
    flags = [row["vehicle"] == vehicle for vehicle in flagged(baseline)]
    rush = int(row["departure"][:2]) in RUSH_HOURS
    return [1, float(row["distance_km"]), float(row["weight_kg"] or fill), *flags, rush]


def design(rows: Sequence[Row], baseline: str, fill: float) -> Array:
    return np.array([features(row, baseline, fill) for row in rows])


def fit(known: Sequence[Row], baseline: str, fill: float) -> Array:
    return least_squares(design(known, baseline, fill), column(known, "minutes"))


def mean_minutes(known: Sequence[Row], vehicle: str) -> float:
    return column([row for row in known if row["vehicle"] == vehicle], "minutes").mean()
