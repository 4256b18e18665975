import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omitype.figures.chart import file_stems
from omitype.figures.style import house_style
from omitype.figures.text import decimal, fit, number, p_value, percent, width_of

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def plain(text):
    return text.translate({0xA0: " ", 0xD7: "x", 0x2212: "-", 0x2013: "-"})


@pytest.mark.parametrize(
    ("p", "text"),
    [
        (1, "1.0"),
        (0.234, "0.23"),
        (0.0496, "0.0496"),
        (0.0012, "0.0012"),
        (3.21e-12, "3.2 x 10⁻¹²"),
        (0, "< 10⁻²⁵⁰"),
        (1e-300, "< 10⁻²⁵⁰"),
        (2.6e-296, "< 10⁻²⁵⁰"),
    ],
)
def test_p_values(p, text):
    assert plain(p_value(p)) == text


def test_numbers():
    assert plain(p_value(1e-5, bound=True)) == "≤ 1.0 x 10⁻⁵"
    assert [plain(number(x)) for x in (-1234.5, 9.996, 0, math.nan, math.inf)] == ["-1,234", "10.0", "0", "-", "∞"]
    assert decimal(-0.001) == "0.00"
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


@seeded
@given(st.floats(1e-250, 1))
def test_a_printed_p_is_within_rounding_of_the_true_one(p):
    text = plain(p_value(p)).translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")).replace(" x 10", "e")
    assert float(text) == pytest.approx(p, rel=0.051, abs=0)


def test_widths_are_arials():
    # From Adobe's metrics for Helvetica, which Arial shares: S is 667 and a digit 556 thousandths of the size.
    with house_style():
        assert width_of("S1", 72) == pytest.approx(0.667 + 0.556, abs=0.002)


@seeded
@given(st.text(), st.floats(0.3, 3))
def test_a_label_fits_on_one_line(label, width):
    text = fit(label, width)
    assert width_of(text) <= width + 1e-6
    assert not re.search(r"[\x00-\x1f]", text)


@seeded
@given(st.lists(st.text() | st.sampled_from(["a", "A", "a_2", "../a"]), unique=True))
def test_file_stems_are_plain_and_distinct(labels):
    stems = list(file_stems(labels).values())
    assert len(set(stems)) == len(labels)
    assert all(re.fullmatch(r"[a-z0-9_]{1,45}", stem) for stem in stems)
