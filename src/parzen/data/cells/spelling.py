"""How days and times are spelt: the grammar for one cell."""

# ruff: noqa: SIM905 - lists of words read best as text

import datetime
import re
from functools import lru_cache

ORDERS = "dmy", "mdy", "ymd"
# Python's and Arrow's regular expressions both read these. Rewrites give a time its colons.
REWRITES = (
    (r"^(\d{8}|\d{4}-\d\d-\d\d)[ T_]?(\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r" (\d\d?)[- ]?([AaPp][Mm])$", r" \1:00 \2"),
)
DURATION = (
    r"^(?:(?P<days>-?\d+) days?,? ?)?(?:(?P<sign>[-+]?)(?P<hour>\d+):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:\.\d+)?))? ?(?:(?P<half>[AaPp])\.?[Mm]\.?)?)?$"
)
CLOCK = (
    r"^(?P<day>[^:]*?)(?:[ T_-](?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9})\d*)?)?(?P<rest>\D.*)?)?$"
)
TIME = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AaPp]\.?[Mm]\.?)? ?(Z|[-+][\d:]+|[A-Z]{2,4})?")
_REST = re.compile(
    r"\s*(?:(?P<half>[AaPp])\.?[Mm]\.?)?\s*(?P<zone>[A-Z]{1,5}|Uhr)?\s*"
    r"(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?: [A-Z]{3,5}| ?\[.*\]| \(.*\))?(?P<year> \d{4})?\s*"
)
# Only summer time matters, for it alone changes the order of a column's rows.
_SUMMER_ZONES = frozenset("EDT CDT MDT PDT BST CEST MESZ EEST WEST AEDT NZDT".split())

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz mrz maerz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre decembre diciembre dicembre dezembro",
)
_FILLER = re.compile(
    r"^(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|^(mo|di|mi|do|fr|sa|so)\b"
    r"|(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|at)\b|[年月日년월일]"
)
_EPOCH = datetime.date(1970, 1, 1).toordinal()


def is_date(text: str) -> bool:
    """Tell whether `text` is a day in some order of its parts, with or without a time."""
    day = without_time(text)
    return any(read_day(day, order) is not None for order in ORDERS)


def without_time(text: str) -> str:
    """The part of a cell that names the day. It is empty if what follows is no time."""
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text[:81])
    match = re.match(CLOCK, text) if len(text) <= 80 else None
    return match["day"] + rest[2] if match and (rest := read_rest(match["rest"] or "")) else ""


def read_rest(text: str) -> tuple[str, int, str] | None:
    """Read what follows a time: "a" or "p" for AM or PM, the minutes ahead of UTC, a year."""
    if not (match := _REST.fullmatch(text)):
        return None
    ahead = 60 * (match["zone"] in _SUMMER_ZONES)
    if match["sign"]:
        ahead = int(match["sign"] + "1") * (60 * int(match["hours"]) + int(match["minutes"] or 0))
    return (match["half"] or "").lower(), ahead, match["year"] or ""


@lru_cache(maxsize=4096)
def read_day(text: str, order: str) -> int | None:
    """Count the days from 1970. `order` is used only where the spelling leaves it open."""
    try:
        year, month, day = _parts(text.strip().lower(), order)
        if len(year) not in (2, 4):
            return None
        full = int(year)
        if len(year) == 2:  # Records lie in the past.
            full += 2000 if 2000 + full <= datetime.date.today().year + 1 else 1900
        return datetime.date(full, int(month), int(day)).toordinal() - _EPOCH
    except (ValueError, OverflowError):
        return None


def _parts(text: str, order: str) -> tuple[str, str | int, str | int]:
    if match := re.fullmatch(r"(\d\d)[,.'\s]?(\d{3})[,.'\s]?(\d{3})(?:[.,]0+)?", text):
        text = "".join(match.groups())  # 20080925, as a spreadsheet formats a number.
    if match := re.fullmatch(
        r"(1[6-9]\d\d|2[01]\d\d)(?:(\d\d)(\d\d)?|[-/m:](0?[1-9]|1[0-2]))?", text
    ):
        return match[1], match[2] or match[4] or 1, match[3] or 1
    # An early or a fiscal year, or the start of a season such as 2012/13.
    match = re.fullmatch(r"(?:fy ?)?(1\d{3}|20\d\d)(?:[-/–](1\d|20)?(\d\d))?", text)
    if match and (not match[3] or match[2] or int(match[3]) == (int(match[1]) + 1) % 100):
        return match[1], 1, 1
    if match := re.fullmatch(r"(\d{4})[- ]?q([1-4])|q([1-4])[- /]?(\d{4})", text):
        return match[1] or match[4], 3 * int(match[2] or match[3]) - 2, 1
    if match := re.fullmatch(r"(\d{4})[- ]?[hs]([12])", text):
        return match[1], 6 * int(match[2]) - 5, 1
    if match := re.fullmatch(r"(\d{4})[- ]?w(\d\d)(?:-?(\d))?", text):
        day = datetime.date.fromisocalendar(int(match[1]), int(match[2]), int(match[3] or 1))
        return str(day.year), day.month, day.day
    if match := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)(/\d{4}-\d\d-\d\d)?", text):  # Or a week.
        return match[1], match[2], match[3]
    if match := re.fullmatch(r"(\d\d?)[-/](\d{4})", text):
        return match[2], match[1], 1
    words = re.findall(r"\d+|[^\W\d]+|[^-/.,'\s]", _FILLER.sub(" ", text))
    numbers = [word for word in words if word.isdecimal()]
    if len(numbers) < len(words):
        (name,) = (word for word in words if not word.isdecimal())
        (month,) = (
            i for i, names in enumerate(_MONTHS, 1) if len(name) > 2 and f" {name}" in f" {names}"
        )
        if len(numbers) == 1 and (len(numbers[0]) == 4 or re.search(r"[-']\d\d$", text)):
            return numbers[0], month, 1
        first, second = numbers
        return (first, month, second) if len(first) == 4 else (second, month, first)
    if not re.search(r"\d\s?([-/.])\s?\d\d?\s?\1\s?\d|\d[年년]", text):
        raise ValueError(text)
    first, second, third = numbers
    if len(first) == 4 or (order == "ymd" and len(third) <= 2):
        return first, second, third
    return (third, first, second) if order == "mdy" else (third, second, first)
