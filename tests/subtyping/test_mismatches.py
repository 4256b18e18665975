import tracemalloc

import numpy as np
import pandas as pd
import pytest

from omitype import Cohort
from omitype.preprocess import prepare
from omitype.subtyping.mismatches import find_mismatches, mismatch_notices
from omitype.subtyping.pairing import pair_up


def study(n=150, omics=("mrna", "protein"), n_factors=12, seed=0, width=80):
    """Omics that measure the same factors of each patient, one of which is a group."""
    rng = np.random.default_rng(seed)
    factors = np.column_stack([rng.choice([-1, 1], n), rng.normal(size=(n, n_factors - 1))])
    ids = [f"s{number:05d}" for number in range(n)]
    return {
        name: pd.DataFrame(factors @ rng.normal(size=(n_factors, width)) + rng.normal(size=(n, width)), ids).add_prefix(
            "f"
        )
        for name in omics
    }


def misfile(views, omics, owners):
    """File under each row the profile of its owner, and return the same by ID."""
    table = views[omics]
    table.iloc[list(owners)] = table.iloc[list(owners.values())].to_numpy()
    return {table.index[row]: table.index[owner] for row, owner in owners.items()}


def search(views):
    return find_mismatches(prepare(Cohort(views)).data)


def partners(table):
    assert table["sample"].is_unique
    return dict(zip(table["sample"], table["best_match"], strict=True))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "owners",
    [
        {3: 90, 90: 3},
        {5: 50, 50: 120, 120: 77, 77: 5},
        {row: 60 + (row - 59) % 30 for row in range(60, 90)},
        {row: 50 + (row - 49) % 100 for row in range(50, 150)},
        {row: (row - 1) % 150 for row in range(150)},
    ],
    ids=["swap", "cycle", "shift", "shift of most", "shift of all"],
)
def test_misfiled_profiles_are_found_with_their_owners(owners, seed):
    views = study(seed=seed)
    expected = misfile(views, "protein", owners)
    table = search(views)
    assert partners(table) == expected
    assert not table["omics_identified"].any()
    (notice,) = mismatch_notices(table)
    assert notice.level == "caution"
    assert min(expected) in notice.message
    assert "which of the two is out of place cannot be told" in notice.message


@pytest.mark.parametrize("omics", ["mirna", "mrna", "protein"])
def test_a_third_omics_shows_which_is_out_of_place(omics):
    views = study(omics=("mirna", "mrna", "protein"))
    expected = misfile(views, omics, {1: 20, 20: 31, 31: 1})
    table = search(views)
    assert partners(table) == expected
    assert set(table["omics"]) == {omics}
    assert table["omics_identified"].all()
    assert f"The {omics} of 3 samples" in next(mismatch_notices(table)).message


def test_two_omics_against_two_are_not_told_apart():
    views = study(omics=("a", "b", "c", "d"))
    expected = [misfile(views, omics, {4: 9, 9: 4}) for omics in "ab"]
    table = search(views)
    assert set(table["sample"]) == set(expected[0])
    assert not table["omics_identified"].any()


@pytest.mark.parametrize("owner_keeps_one", [True, False])
def test_a_profile_that_replaced_another_is_found(owner_keeps_one):
    views = study(n_factors=25)
    expected = misfile(views, "protein", {7: 100})
    if not owner_keeps_one:
        views["protein"] = views["protein"].drop("s00100")
    assert partners(search(views)) == expected


def test_neither_order_nor_names_matter():
    views = study()
    misfile(views, "protein", {3: 90, 90: 3})
    renamed = {name: table.rename(index=lambda sample: sample[::-1]).iloc[::-1, ::-1] for name, table in views.items()}
    first, second = search(views), search(dict(reversed(renamed.items())))
    assert {sample[::-1]: partner[::-1] for sample, partner in partners(second).items()} == partners(first)
    assert sorted(second["match_agreement"]) == pytest.approx(sorted(first["match_agreement"]), abs=0.011)


@pytest.mark.parametrize(("n", "n_factors"), [(12, 5), (25, 12), (60, 1), (150, 3), (150, 12), (400, 30)])
def test_a_cohort_in_order_raises_no_alarm(n, n_factors):
    table = search(study(n, ("mirna", "mrna", "protein"), n_factors))
    assert table.empty
    assert list(table)[:3] == ["sample", "omics", "best_match"]
    assert list(mismatch_notices(table)) == []


def test_nor_do_failed_assays_unrelated_omics_or_one_omics():
    views = study()
    views["protein"].iloc[:8] = np.random.default_rng(1).normal(size=(8, 80))
    assert search(views).empty
    assert search({"mrna": views["mrna"], "protein": study(seed=5)["protein"]}).empty
    assert search({"mrna": views["mrna"]}).empty


def test_agreement_is_in_standard_deviations_of_strangers():
    data = prepare(Cohort(study(400))).data
    pairing = pair_up(*data.views.values(), len(data))
    strangers = pairing.standardised(pairing.first @ pairing.second.T)[~np.eye(400, dtype=bool)]
    assert (strangers.mean(), strangers.std()) == pytest.approx((0, 1), abs=0.05)


def test_memory_does_not_grow_with_the_square_of_the_patients():
    views = study(8000, n_factors=20, width=40)
    expected = misfile(views, "protein", {10: 7000, 7000: 10})
    data = prepare(Cohort(views)).data.axes_only()
    tracemalloc.start()
    table, peak = find_mismatches(data), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert partners(table) == expected
    assert peak < 8000**2
