from omitype.subtyping.verdict import Verdict


def test_a_weak_subtype_and_its_doubtful_split_are_named():
    splits = [("S1 from S2+S3", "separated", 0.001), ("S2 from S3", "none", 1.0)]
    verdict = Verdict({"S1": 0.9, "S2": 0.8, "S3": 0.45}, splits)
    assert verdict.structure == "separated"
    assert verdict._text() == (
        "The 3 subtypes reproduce (S3 only weakly). A gap separates S1 from S2+S3; none was found at the other splits. "
        "There is no evidence for splitting S2 from S3: it may be a cut through one group."
    )
