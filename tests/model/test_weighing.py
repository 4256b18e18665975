"""The features that weighed most, against the change in the rule's output when each is taken back to its mean."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from omitype.analysis.replication.patients import weighing_table
from omitype.model.prediction import assess
from tests.model.studies import study


@pytest.mark.parametrize("omics", [["protein"], ["mrna", "protein"]])
def test_the_named_features_are_those_whose_loss_costs_the_call_most(omics):
    model, _, new = study()
    sample = new.complete().samples[:1]
    prediction = model.classify({name: new.views[name].loc[sample].iloc[:, 3:90] for name in omics}, validate=True)
    call, rule = model.learned.index(prediction.subtypes["subtype"].iloc[0]), model.classifier

    def lead(measurements):
        margins = rule.margins(assess(model.omics, rule, measurements, sample)[0].scores)
        return margins[call] - np.average(np.delete(margins, call), weights=np.delete(rule.shares, call))

    whole, costs = lead(prediction.measurements), {}
    for name, measured in prediction.measurements.items():
        for column, position in enumerate(measured.positions):
            values = measured.values.copy()
            values[0, column] = model.omics[name].factors.mean[position]
            without = lead(prediction.measurements | {name: replace(measured, values=values)})
            costs[name, model.omics[name].features[position]] = whole - without
    shares = pd.Series(costs).clip(lower=0).pipe(lambda terms: terms / terms.sum()).nlargest(5)
    table = weighing_table(model, prediction).set_index(["omics", "feature"])
    assert list(table.index) == list(shares.index)
    np.testing.assert_allclose(table["share"], shares, rtol=1e-4)
    for (name, feature), row in table.iterrows():
        assert row["state"] == ("high" if row["z"] > 0 else "low")
        assert feature in new.views[name]


def test_they_do_not_depend_on_who_else_is_submitted():
    model, _, new = study()
    several, alone = (
        weighing_table(model, model.classify(new.subset(new.samples[start:6]), validate=True)) for start in (0, 5)
    )
    pd.testing.assert_frame_equal(several.tail(5).reset_index(drop=True), alone, check_exact=True)
