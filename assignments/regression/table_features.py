import numpy as np

from etude.problem import (
    Array,
    Files,
    Generator,
    Number,
    Params,
    Parts,
    Predictions,
    nontrivial,
    problem,
    rmse,
)

from ...solutions.regression import table_features as ref

KNOWN, NEW, HIDDEN = "deliveries.csv", "new_deliveries.csv", "new_delivery_minutes.csv"


def draw(rng: Generator, files: Files) -> Params:
    new = ref.read(files[NEW])
    blanks = [row for row in new if not row["weight_kg"]]
    baseline, vehicle = (ref.VEHICLES[each] for each in rng.permutation(4)[:2])
    return {
        "record": blanks[rng.integers(len(blanks))],
        "baseline": baseline,
        "vehicle": vehicle,
        "ids": np.sort(rng.choice(ref.column(new, "id"), 40, replace=False)).astype(int),
    }


@problem(
    draw, skills=["features", "least-squares"], given=["ids"], public=[KNOWN, NEW], private=[HIDDEN]
)
def table_features(record: ref.Row, baseline: str, vehicle: str, ids: Array, files: Files) -> Parts:
    """From a table to a model"""
    known, new, hidden = (ref.read(files[name]) for name in (KNOWN, NEW, HIDDEN))
    fill = ref.column(known, "weight_kg").mean()

    row = Number(ref.features(record, baseline, fill), places=2, points=2)
    row.mistake("blank-as-zero", ref.features(record, baseline, 0))
    row.mistake("new-mean", ref.features(record, baseline, ref.column(new, "weight_kg").mean()))
    diluted = ref.column(known, "weight_kg").sum() / len(known)
    row.mistake("blanks-counted", ref.features(record, baseline, diluted))

    def coefficient(features: Array) -> float:
        """Fit with the value that fills the blank weight in this row."""
        return ref.fit(known, baseline, features[2])[3 + ref.flagged(baseline).index(vehicle)]

    effect = Number(coefficient, follows=row, places=2, points=3)
    effect.mistake("raw-gap", ref.mean_minutes(known, vehicle) - ref.mean_minutes(known, baseline))

    asked, answers = ([each for each in rows if int(each["id"]) in ids] for rows in (new, hidden))
    predicted = ref.design(asked, baseline, fill) @ ref.fit(known, baseline, fill)
    labels = ref.column(answers, "minutes")
    bound = np.ceil(11 * rmse(labels, predicted)) / 10
    at_most = {bound + 1.5: 0.5, bound: 1}
    minutes = Predictions(predicted, labels=labels, metric=rmse, at_most=at_most, points=4)
    return nontrivial({"row": row, "effect": effect, "minutes": minutes})
