import json
import pickle

import numpy as np
import pytest

from parzen._utils import text
from parzen._utils.errors import DATA, InputError, Option, parts, spelled


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (57810.3, "57,810"),
        (1966.0, "1,966"),
        (20000, "20,000"),
        (999.96, "1,000"),
        (0.0248312, "0.02483"),
        (-0.0, "0"),
        (1.5e-7, "1.5e-07"),
        (2e20, "2e+20"),
        (float("inf"), "inf"),
        (None, ""),
    ],
)
def test_numbers_read_as_people_write_them(value, shown):
    assert text.figure(value) == shown


def test_shares_read_as_percentages():
    assert [text.percent(0.975), text.percent(0.39712, 3)] == ["97.5 %", "39.7 %"]


def test_a_table_lines_up_wide_signs_and_controls_nothing():
    table = text.TextTable("T\x1b", ["name", "n"], [["東京", "1"], ["a\nb", "22"]])
    assert repr(table).splitlines() == ["T\\x1b", "name   n", "----  --", "東京   1", "a\\nb  22"]
    assert "<b>" not in text.as_html([table._replace(title="<b>")], ["<b>"])


def test_json_holds_arrays_dates_and_infinities():
    value = {"a": np.array([1, np.nan, -np.inf]), "b": (np.datetime64("1987-10-19"), np.int8(2))}
    written = json.dumps(text.for_json(value), allow_nan=False)
    assert written == '{"a": [1.0, null, "-Infinity"], "b": ["1987-10-19", 2]}'


def test_an_error_keeps_its_options_apart_from_its_words():
    inner = InputError(DATA, " has gaps. Give ", Option("nan_policy", "omit"), ".")
    error = pickle.loads(pickle.dumps(InputError("level=2/a.csv: ", *parts(inner))))
    assert str(error) == 'level=2/a.csv: x has gaps. Give nan_policy="omit".'
    assert spelled(error, lambda o: o.name.upper()) == "level=2/a.csv: X has gaps. Give NAN_POLICY."
