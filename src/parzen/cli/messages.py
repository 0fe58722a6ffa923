"""The library's errors in the command line's words."""

import re

from cyclopts import CycloptsError

_FLAGS = (
    "adaptive|adjust|bins|bounds|breaks|bw|by|closed|counts|decimal|h|hdr|kernel|level|range|"
    "resolution|returns|separator|transform|weights|xlim"
)
# Quoted text is the user's own, so the first pattern passes over it.
_REWORDINGS = {
    r"""(?<![\w=])'(?:[^'\\]|\\.)*'""": r"\g<0>",
    r"\b\w+=[^()]{0,24} \((--[^()]+)\)": r"\1",
    r"\b(adaptive|share|ridgeline|log)=True": r"--\1",
    rf'\b({_FLAGS})="(\w+)"': r"--\1 \2",
    r"\b(bounds|range)=\(([^,]+), ([^)]+)\)": r"--\1 \2 \3",
    rf"\b({_FLAGS}|band|modes|log)=(?=\d)": r"--\1 ",
    rf"\b({_FLAGS}|band|modes|log)=": r"--\1",
    rf"\b({_FLAGS})(?= (?:must|are all|is [\d,]+, above))": r"--\1",
    r"(?<=^Unknown )(kernel|model|transform|encoding)": r"--\1",
    r"\bThe start, ": "--from, ",
    r"\bThe end, ": "--to, ",
    r"\bafter the end, ": "after --to, ",
    r"^x(?= has| is| holds)": "The data",
    r"(?<=: )x(?= has| is| holds)|(?<=of )x\b|(?<=but )x\b": "the data",
    r", or pass the values as an array": ", or give the data's own files",
}


def flagged(message: object) -> str:
    """Name flags where `message` names Python's keywords."""

    def reword(match: re.Match[str]) -> str:
        found = (re.compile(pattern).match(match.string, match.start()) for pattern in _REWORDINGS)
        return next(m.expand(new) for m, new in zip(found, _REWORDINGS.values(), strict=True) if m)

    return re.sub("|".join(_REWORDINGS), reword, str(message))


def explain(error: Exception) -> str:
    if isinstance(error, CycloptsError):
        command = " ".join(["parzen", *(error.command_chain or ())])
        return f"{' '.join(str(error).split())} See `{command} --help`."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Only the plain density and the histogram can stream."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'Cannot write the output'}: {error.strerror}."
    return flagged(error)
