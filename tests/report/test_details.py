from omitype.report.blocks import Details, Finding, Results, Section, Table, Text
from omitype.report.page import Heading, render_page


def page_of(*blocks):
    section = Section("topic", "Topic", "How to read it.", lambda results: ())
    return render_page(Heading("Title", []), {section: blocks}, Results({}, {}), {}, {}, [])


def table(title):
    return Table(title, ["a"], [["1"]], [])


def test_folded_blocks_are_numbered_in_order_and_their_findings_reach_the_top():
    folded = Details("<b>More", [table("Second"), Finding("Deep.")])
    page = page_of(Finding("Leading.", leads=True), table("First"), folded, Details("Empty", []), table("Third"))
    expected = ["Deep.", "<section", "Table 1 | First", "<summary>&lt;b&gt;More", "Table 2 | Second", "Table 3 | Third"]
    places = [page.index(text) for text in expected]
    assert places == sorted(places)
    assert [page.count(text) for text in ("Leading.", "Deep.", ">Empty<")] == [2, 1, 0]


def test_a_section_that_lacks_its_input_is_one_line():
    page = page_of(Text("Supply it.", "missing"))
    assert 'class="absent"' in page
    assert "How to read it." not in page
    assert 'href="#topic"' not in page
