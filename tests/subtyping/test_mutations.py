import numpy as np

from omitype.subtyping.mutations import dependence_p


def p_of_split_by(gene, altered):
    carriers = altered[:, gene] > 0
    return dependence_p(altered, np.ones((len(altered), 1), dtype=bool), carriers, ~carriers, 0)


def test_the_gene_that_chance_has_tied_to_most_others_is_no_evidence():
    for seed in range(5):
        altered = (np.random.default_rng(seed).random((100, 150)) < 0.15).astype(np.float32)
        assert p_of_split_by(np.square(np.corrcoef(altered.T)).sum(axis=0).argmax(), altered) > 0.02


def test_genes_that_go_together_are_evidence_among_many_as_common():
    rates = np.full((200, 150), 0.4)
    rates[:, :8] = np.resize([0.75, 0.05], 200)[:, None]
    assert p_of_split_by(0, (np.random.default_rng(0).random(rates.shape) < rates).astype(np.float32)) < 0.005
