"""Every figure as SVG and PDF. The page shows the same SVG."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

from joblib import Parallel, delayed, effective_n_jobs

from omitype.core.forking import can_fork, shared_out
from omitype.core.progress import track
from omitype.figures.chart import Chart
from omitype.figures.dots import Dot, named_dots
from omitype.figures.export import to_pdf, to_svg

# A worker spends as long importing matplotlib as drawing about this many figures.
_FIGURES_PER_WORKER = 10
_FIGURES_PER_FORK = 3
_SHAPE = re.compile(r'<path d="[^"]*"|<use xlink:href="#\w+" x="[^"]*" y="[^"]*"')
_MARKS_ALIKE = re.compile(r'<use [^>]*?( style="[^"]*")/>(?:<use [^>]*?\1/>)+')
_NEEDLESS = re.compile(r"(?<=\.\d\d)\d+| \n")


@dataclass(frozen=True)
class Rendered:
    """A figure's files, its width in inches, its form in the page and its named dots; or why there are none."""

    svg: str = ""
    pdf: bytes = b""
    width: float = 0.0
    inline: str = ""
    dots: Sequence[Dot] = ()
    failure: str = ""
    withheld: bool = False


def render_all(charts: Sequence[Chart]) -> AbstractContextManager[Iterator[Rendered]]:
    """Start drawing, in processes of this machine if `joblib.parallel_config` allows several jobs."""
    jobs, description = effective_n_jobs(None), "Drawing figures"
    if can_fork():
        return shared_out(_render, charts, description, min(jobs - 1, len(charts) // _FIGURES_PER_FORK))
    workers = max(min(jobs, len(charts) // _FIGURES_PER_WORKER), 1)
    parallel = Parallel(workers, backend="loky", return_as="generator", batch_size=1, pre_dispatch="all")
    return nullcontext(track(parallel(delayed(_render)(chart) for chart in charts), description, len(charts)))


def _render(chart: Chart) -> Rendered:
    try:
        figure = chart.draw()
        svg = to_svg(figure, chart.name)
        return Rendered(svg, to_pdf(figure), figure.get_figwidth(), _inline(svg), named_dots(figure))
    except Exception as error:
        return Rendered(failure=f"The figure '{chart.name}' could not be drawn: {error!r}")


def _inline(svg: str) -> str:
    """The SVG as an element of a page: to a hundredth of a point, and without group IDs, which would clash."""
    element = re.sub(r">\n\s*<", "><", re.sub(r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]))
    element = _SHAPE.sub(lambda shape: _NEEDLESS.sub("", shape[0]), element)
    return _MARKS_ALIKE.sub(lambda run: f"<g{run[1]}>{run[0].replace(run[1], '')}</g>", element)
