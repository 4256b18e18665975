"""The claims made for the default method, its choice of k and its null test.

python -m benchmarks.default_method [members] [auto-k] [noise] [nulls] [clear]
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special
from sklearn.metrics import adjusted_rand_score

from benchmarks.panel import is_significant, load, nmi, panel_names, published_k, subsampled
from omitype import Consensus, simulate
from omitype.methods.consensus import elect
from omitype.methods.partitions import matching
from omitype.methods.votes import Votes
from omitype.preprocess import prepare
from omitype.subtyping.evidence import weigh_k

SEEDS = range(3)
MEMBERS = Consensus().members
COMBINATIONS = (
    {"all members": MEMBERS}
    | {f"without {name}": tuple(other for other in MEMBERS if other != name) for name in MEMBERS}
    | {"linear members only": ("strong", "broad"), "deep members only": ("mocss", "dilcr")}
    | {f"{name} alone": (name,) for name in MEMBERS}
)


def fit(views, k, seed):
    return Consensus(k, random_state=seed).fit(views)


def labels_of(fitted, members):
    """What these members alone would elect; a member's runs do not depend on the others."""
    if members == MEMBERS:
        return pd.Series(fitted.labels_, fitted.samples_)
    votes, kept = fitted.votes(), fitted.runs_["member"].isin(members).to_numpy()
    return pd.Series(elect(Votes(votes.memberships[kept], votes.weights[kept]), 0), fitted.samples_)


def over_panel(function, arguments):
    return Parallel(arguments.jobs)(delayed(function)(name, seed) for name in panel_names() for seed in SEEDS)


def one_cohort_members(name, seed):
    complete, everyone, k = load(name, "complete"), load(name), published_k(name)
    full, on_all = fit(complete.views, k, seed), fit(everyone.views, k, seed)
    refits = [fit(part.views, k, seed) for part in subsampled(complete, seed)]
    scores = []
    for title, members in COMBINATIONS.items():
        labels, all_labels = labels_of(full, members), labels_of(on_all, members)
        agreements = [adjusted_rand_score(labels[part.samples_], labels_of(part, members)) for part in refits]
        scores.append(
            {
                "members": title,
                "cohort": name,
                "nmi_complete": nmi(complete, labels.index, labels),
                "nmi_all": nmi(everyone, all_labels.index, all_labels),
                "stability": np.mean(agreements),
                "significant": is_significant(everyone, all_labels, seed) if members == MEMBERS else np.nan,
            }
        )
    changes = []
    for part in refits:
        rows = full.samples_.get_indexer(part.samples_)
        changed = matching(part.labels_, full.labels_[rows], k)[part.labels_] != full.labels_[rows]
        changes.append(pd.DataFrame({"confidence": full.probabilities_.max(axis=1)[rows], "changed": changed}))
    return pd.DataFrame(scores), pd.concat(changes)


def members(arguments):
    """Accuracy and stability with each set of members, and the calibration of confidence."""
    scores, changes = map(pd.concat, zip(*over_panel(one_cohort_members, arguments), strict=True))
    by_cohort = scores.groupby(["members", "cohort"], sort=False).mean()
    print(by_cohort.loc["all members"].round(3).to_string(), "\n")
    means = by_cohort.groupby("members", sort=False).mean()
    print(means.assign(significant=means["significant"] * len(panel_names())).round(3).to_string(), "\n")
    table = by_cohort["nmi_complete"].unstack()
    picked = {name: table.drop(columns=name).mean(axis="columns").idxmax() for name in table}
    held_out = np.mean([table.loc[choice, name] for name, choice in picked.items()])
    print(f"Members picked on eleven cohorts, scored on the twelfth: NMI {held_out:.3f}; {set(picked.values())}\n")
    bands = pd.cut(changes["confidence"], [0, 0.5, 0.6, 0.7, 0.8, 0.9, 1])
    calibration = changes.groupby(bands, observed=True).agg(
        share=("changed", "size"), confidence=("confidence", "mean"), kept=("changed", lambda flag: 1 - flag.mean())
    )
    print(calibration.assign(share=calibration["share"] / len(changes)).round(3).to_string())


def one_cohort_auto_k(name, seed):
    row = {"cohort": name, "published_k": published_k(name)}
    for patients in ("complete", "all"):
        cohort = load(name, patients)
        data = prepare(cohort).data
        evidence = weigh_k(data, seed)
        score = {k: nmi(cohort, data.samples, fit(data, k, seed).labels_) for k in {evidence.k, published_k(name)}}
        row |= {f"k_{patients}": evidence.k, f"supported_{patients}": evidence.supported}
        row |= {f"auto_{patients}": score[evidence.k], f"given_{patients}": score[published_k(name)]}
    return row


def auto_k(arguments):
    """NMI at the k that the evidence favours, against that at the published k."""
    table = pd.DataFrame(over_panel(one_cohort_auto_k, arguments)).groupby("cohort").mean()
    print(table.round(2).to_string())
    for patients in ("complete", "all"):
        auto, given = table[f"auto_{patients}"].mean(), table[f"given_{patients}"].mean()
        print(f"{patients}: {auto:.3f} against {given:.3f} ({auto / given:.0%})")


def one_cohort_noise(name, seed):
    cohort, rng = load(name, "complete"), np.random.default_rng(seed)
    extra = {
        "none": {},
        "independent values": {"noise": pd.DataFrame(rng.normal(size=(len(cohort.samples), 1000)), cohort.samples)},
        "mRNA of shuffled patients": {"noise": cohort.views["mrna"].set_axis(rng.permutation(cohort.samples))},
    }
    fits = {title: fit(cohort.views | view, published_k(name), seed) for title, view in extra.items()}
    return {title: nmi(cohort, cohort.samples, fitted.labels_) for title, fitted in fits.items()}


def noise(arguments):
    """NMI on complete patients with one more view, of noise."""
    print(pd.DataFrame(over_panel(one_cohort_noise, arguments)).mean().round(3).to_string())


def template(name):
    """A real cohort's normal scores, and each feature's values in order."""
    parts = {}
    for omics, table in load(name, "complete").views.items():
        table = table.dropna(axis="columns")
        table = table.loc[:, table.std() > 0]
        scores = special.ndtri((table.rank().to_numpy() - 0.5) / len(table))
        parts[omics] = (scores - scores.mean(axis=0)) / scores.std(axis=0), np.sort(table.to_numpy(), axis=0)
    return parts


def with_real_covariance(number, marginals, k=1):
    """Gaussian patients with a panel cohort's covariance, k groups moving 15% of the features, then marginals."""
    rng, size = np.random.default_rng([number, k]), 100 + 3 * number
    parts = template(panel_names()[number % len(panel_names())])
    n_real = len(next(iter(parts.values()))[0])
    mixing = rng.normal(size=(size, n_real)) / np.sqrt(n_real)
    shares = np.geomspace(rng.uniform(2, 5), 1, k)
    groups = rng.choice(k, size, p=shares / shares.sum())
    views = {}
    for omics, (scores, ordered) in parts.items():
        shifts = rng.choice([-1.5, 0, 1.5], (k, scores.shape[1]), p=[0.075, 0.85, 0.075])
        latent = mixing @ scores + (shifts[groups] if k > 1 else 0)
        if marginals == "real":
            latent = np.take_along_axis(ordered, (special.ndtr(latent) * (n_real - 1)).astype(int), axis=0)
        views[omics] = pd.DataFrame(np.exp(latent) if marginals == "log-normal" else latent)
    return views


def simulated(number, k):
    """`omitype simulate`, with subtypes up to five times each other's size; every other cohort lacks some omics."""
    settings = {"size_ratio": 2 + number % 4, "missing_omics": 0.15 * (number // 5 % 2), "seed": 1000 + number}
    return simulate.cohort(150 + 3 * number, k, **settings).views


def skewed_continuum(number, shape):
    """Six gamma-distributed factors under three omics: skewed in a way that no transform of features removes."""
    rng = np.random.default_rng(number)
    factors = (rng.gamma(shape, size=(300, 6)) - shape) / np.sqrt(shape) * np.geomspace(0.7, 0.2, 6)
    return {name: pd.DataFrame(factors @ rng.normal(size=(6, 300)) + rng.normal(size=(300, 300))) for name in "abc"}


def weigh_many(make, arguments):
    def weigh(number):
        return weigh_k(prepare(make(number)).data, number)

    return Parallel(arguments.jobs)(delayed(weigh)(number) for number in range(arguments.cohorts))


def nulls(arguments):
    """How often cohorts without subtypes are said to have some."""
    kinds = {
        "real covariance, real or log-normal marginals": lambda number: with_real_covariance(
            number, ("real", "log-normal")[number // 12 % 2]
        ),
        "omitype simulate": lambda number: simulated(number, 1),
        "factors of skewness 1": lambda number: skewed_continuum(number, 4),
    }
    for title, make in kinds.items():
        print(f"{title}: supported in {sum(found.supported for found in weigh_many(make, arguments))}", flush=True)


def clear(arguments):
    """How often k is right for 2 to 6 clear subtypes of unequal size."""
    kinds = {
        "real covariance": lambda number: with_real_covariance(number, "real", 2 + number % 5),
        "omitype simulate": lambda number: simulated(number, 2 + number % 5),
    }
    for title, make in kinds.items():
        found = weigh_many(make, arguments)
        wrong = [(2 + number % 5, one.k) for number, one in enumerate(found) if one.k != 2 + number % 5]
        supported = sum(one.supported for one in found)
        print(f"{title}: k right in {len(found) - len(wrong)}, supported in {supported}; (true, chosen): {wrong}")


def main():
    parts = {"members": members, "auto-k": auto_k, "noise": noise, "nulls": nulls, "clear": clear}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--cohorts", type=int, default=100, help="simulated cohorts of each kind")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n## {parts[name].__doc__}\n", flush=True)
        parts[name](arguments)


if __name__ == "__main__":
    main()
