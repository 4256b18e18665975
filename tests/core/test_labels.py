import numpy as np

from omitype.core.labels import subtype_colours, subtype_names, subtype_order


def test_numbered_subtypes_keep_their_order_and_colour():
    names = subtype_names(np.array([9, 1, 9, 0]))
    assert subtype_order(["unclassified", *names, None]) == ["S1", "S2", "S10", "unclassified"]
    assert subtype_colours(["S10"])["S10"] == subtype_colours(subtype_names(np.arange(12)))["S10"]


def test_the_unclassified_come_last_and_take_no_subtypes_colour():
    order = subtype_order(["wnt", "unclassified", "G4", "G3"])
    assert order == ["G3", "G4", "wnt", "unclassified"]
    assert subtype_colours(order)["wnt"] == subtype_colours(order[:3])["wnt"] != subtype_colours(order)["unclassified"]
