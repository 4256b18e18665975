"""The pages in headless Chromium."""

import shutil

import pytest

from tests.report import awkward
from tests.report.awkward import FORMULA, PATH, SCRIPT

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="There is no chromium on PATH.")

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
PAINTED = """canvas => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return pixels.filter((value, index) => index % 4 == 3 && value > 0).length;
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        arguments = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        chromium = playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser, report_of):
    """Open a case's page. The test fails if it logs anything or asks for anything."""
    page, complaints = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []

    def opened(case):
        address = (report_of(case) / "report.html").as_uri()
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(str(error)))
        page.on("request", lambda request: request.url == address or complaints.append(request.url))
        page.goto(address)
        return page

    yield opened
    page.close()
    assert complaints == []


@pytest.mark.parametrize("case", awkward.CASES)
def test_every_chart_is_drawn_and_names_stay_text(visit, report_of, case):
    page = visit(case)
    drawn = page.eval_on_selector_all(
        "figure",
        """figures => figures.filter(figure => {
            const svg = figure.querySelector("svg");
            return svg.clientHeight > 40 && svg.querySelector("text") && svg.querySelectorAll("path").length > 1;
        }).map(figure => figure.id)""",
    )
    assert sorted(drawn) == sorted(f"figure-{file.stem}" for file in report_of(case).glob("figures/*.svg"))
    assert page.evaluate("window.hit") is None
    assert page.locator("script:not([type])").count() == 1
    assert PATH in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert page.eval_on_selector_all(".scroll", "boxes => boxes.every(box => box.scrollWidth <= box.clientWidth)")
    ids = page.eval_on_selector_all("[id]", "elements => elements.map(element => element.id)")
    assert len(ids) == len(set(ids))
    for link in page.eval_on_selector_all("a", "links => links.map(link => link.getAttribute('href'))"):
        assert link[1:] in ids if link.startswith("#") else (report_of(case) / link).is_file()


def test_the_embedding_is_coloured_by_any_column_and_names_the_patient(visit):
    page = visit("fit")
    canvas, tip = page.locator(".explorer canvas"), page.locator(".tip")
    assert canvas.evaluate(PAINTED) > 2000
    by_subtype = canvas.evaluate("canvas => canvas.toDataURL()")

    page.select_option("[name=colour]", label=SCRIPT)
    assert canvas.evaluate("canvas => canvas.toDataURL()") != by_subtype
    assert set(page.locator(".legend div").all_inner_texts()) == {SCRIPT, FORMULA, PATH}

    page.select_option("[name=colour]", label="Overall survival: status")
    assert page.locator(".legend div").all_inner_texts()[:2] == ["censored", "event"]

    page.select_option("[name=layout]", label="PCA")
    page.select_option("[name=colour]", label="Age")
    embedding = awkward.results("fit")[0]["embedding"].set_index("sample")
    x, y = ((axis[SCRIPT] - axis.min()) / (axis.max() - axis.min()) for axis in (embedding.pca_1, embedding.pca_2))
    box = canvas.bounding_box()
    canvas.hover(position={"x": 22 + x * (box["width"] - 44), "y": 22 + (1 - y) * (box["height"] - 44)})
    sample, subtype, age = tip.inner_text().split("\n")
    assert (sample, subtype) == (SCRIPT, f"Subtype: {embedding.subtype[SCRIPT]}")
    assert float(age.removeprefix("Age: ")) == pytest.approx(awkward.cohort().clinical["age"][SCRIPT], abs=0.01)

    page.mouse.move(0, 0)
    assert tip.is_hidden()
    page.fill("[name=find]", FORMULA)
    assert tip.inner_text().startswith(f"x{FORMULA}")
    assert page.evaluate("window.hit") is None


def test_folded_tables_open_for_printing(visit):
    page = visit("fit")
    folded = page.locator("details:not([open])")
    before = folded.count()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert before > 0 == folded.count()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert folded.count() == before
