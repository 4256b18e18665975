"""The common figures of a result, for notebooks and for your own layouts.

Without `ax`, each function gives the report's figure, which shows itself in a notebook. With `ax`, it draws one panel
there, in your own matplotlib style. Either way it returns the figure, whose `savefig` keeps text editable.
"""

from omitype.plot.features import gene, heatmap, oncoprint
from omitype.plot.outcomes import forest, survival
from omitype.plot.structure import embedding, tree

__all__ = ["embedding", "forest", "gene", "heatmap", "oncoprint", "survival", "tree"]
