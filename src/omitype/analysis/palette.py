"""The colours that --palette gives the subtypes, as a table that every figure reads."""

from omitype.analysis.context import Context
from omitype.analysis.findings import Findings
from omitype.analysis.topics import Topic
from omitype.core.errors import InputError
from omitype.core.labels import subtype_order
from omitype.core.notices import Notice
from omitype.figures.palette import palette_table


def _analyse(context: Context) -> Findings:
    if not context.options.palette:
        return Findings()
    subtypes = context.validation.model.sizes if context.validation else context.labels.cat.categories
    try:
        return Findings({"palette": palette_table(context.options.palette, subtype_order(subtypes))})
    except InputError as error:  # Nobody could know the subtypes before the fit, which must not be lost for this.
        return Findings(notices=(Notice(f"The usual colours are used. {error}", "caution"),))


PALETTE = Topic("palette", [], analyse=_analyse, per_patient=True)
