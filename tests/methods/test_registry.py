import pytest

import omitype
from omitype.methods.registry import METHODS, create

PUBLIC = {
    *("Consensus", "GCCA", "MOCSS", "DILCR", "JoinedKMeans", "JoinedSpectral", "SNF", "NEMO", "MCCA", "MultiNMF"),
    *("LRAcluster", "PINSPlus", "IClusterBayes", "RMKLLPP", "SubtypeGAN", "SubtypeDCC", "DCAP", "DMCL"),
    *("DeFusion", "MDICC", "DLSF", "DSIR", "MRGCN"),
}


def test_the_public_estimators_are_the_registered_ones():
    assert {getattr(omitype, name) for name in PUBLIC} <= {entry.load() for entry in METHODS.values()}


def test_a_preset_is_refused_with_the_methods_that_have_one():
    with pytest.raises(omitype.InputError, match=r"no preset 'paper'.*--method mocss or dilcr"):
        create("snf", 3, preset="paper")
