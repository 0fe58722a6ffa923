"""The library's errors in the command line's words."""

from cyclopts import CycloptsError

from parzen._utils.errors import DATA, Option, spelled
from parzen.cli.options import FLAGS


def flagged(message: BaseException | str) -> str:
    """The message, with a flag for each option that it carries."""
    text = message if isinstance(message, str) else spelled(message, _spell)
    return "The" + text[3:] if text.startswith("the data") else text


def _spell(option: Option) -> str:
    if option == DATA:
        return "the data"
    # A check of one level names "level", and the flag's keyword is "levels".
    if not (flag := FLAGS.get(option.name) or FLAGS.get(option.name + "s")):
        return str(option)
    if isinstance(option.value, bool):
        return flag if option.value else f"--no-{flag[2:]}"
    values = option.value if isinstance(option.value, tuple) else (option.value,)
    words = ["none" if value is None else str(value) for value in values]
    return flag if option.value is None else " ".join([flag, *words])


def explain(error: Exception) -> str:
    if isinstance(error, CycloptsError):
        command = " ".join(["parzen", *(error.command_chain or ())])
        return f"{' '.join(str(error).split())} See `{command} --help`."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Only density, fit and histogram can stream."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'Cannot write the output'}: {error.strerror}."
    return flagged(error)
