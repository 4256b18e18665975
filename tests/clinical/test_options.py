import pandas as pd
import pytest

from omitype.clinical.options import Choices, parse, possible_columns

TABLE = pd.DataFrame(columns=["follow-up", "died, day", "day:0", "a=b"])


@pytest.mark.parametrize(
    ("time", "event", "expected"),
    [
        ("follow-up", "a=b", Choices(("follow-up",), event="a=b")),
        ("day:0:weeks", "a=b=x, y", Choices(("day:0",), unit="weeks", event="a=b", values=("x", "y"))),
        (
            "died, day,follow-up-day:0:days",
            "a=b:blank=event",
            Choices(("died, day", "follow-up"), "day:0", "days", "a=b", blank="event"),
        ),
    ],
)
def test_names_of_columns_may_hold_the_options_marks(time, event, expected):
    assert parse(TABLE, time, event) == expected
    assert possible_columns(time, event) & set(TABLE) == {*expected.times, expected.start, expected.event} - {None}
