"""Structure as a topic, with its Methods."""

from collections.abc import Iterator
from dataclasses import replace

from omitype.analysis.context import Context
from omitype.analysis.findings import Findings
from omitype.analysis.structure.figures import clarity, embedding
from omitype.analysis.structure.section import SECTION
from omitype.analysis.structure.summary import describe_structure, joint_embedding
from omitype.analysis.topics import Topic
from omitype.core.notices import Notice
from omitype.preprocess import ViewOptions
from omitype.report.blocks import Citation, Results
from omitype.report.manuscript import on_fitting
from omitype.report.wording import listed

_LAYOUT_REFERENCES = {
    "tsne": "van der Maaten and Hinton (2008), Visualizing data using t-SNE, Journal of Machine Learning Research",
    "umap": "McInnes, Healy and Melville (2018), UMAP, arXiv:1802.03426",
}


def _analyse(context: Context) -> Findings:
    space, found = context.subtyping.embedding, Findings()
    if space is None:
        options = context.view_options
        for name, names in context.features.items():
            options[name] = replace(options.get(name, ViewOptions()), features=names)
        space = joint_embedding(context.cohort, options)
        notice = "Maps and silhouettes use each omics' leading principal axes, as the labels came without a space."
        found = Findings(notices=(Notice(notice),))
    return found | describe_structure(context.labels, space, umap=context.options.umap, seed=context.seed)


def _methods(results: Results) -> Iterator[str]:
    yield from on_fitting(results)
    if results.has("embedding"):
        layouts = embedding.layouts(results.tables["embedding"])
        yield f"Patients were drawn in two dimensions by {listed(layouts.values())}."
        yield from (Citation(work) for layout, work in _LAYOUT_REFERENCES.items() if layout in layouts)


STRUCTURE = Topic(
    "structure",
    [SECTION],
    analyse=_analyse,
    charts=[clarity.charts, embedding.charts],
    methods=_methods,
    stands_alone=True,
)
