"""Show a function's `**settings` one by one to `help`, `inspect.signature` and a notebook's completion."""

from collections.abc import Callable
from inspect import Parameter, cleandoc, signature
from typing import Any, TypeVar, get_args

from omitype.settings.options import OPTIONS, declared

Function = TypeVar("Function", bound=Callable[..., Any])


def shows_settings(function: Function) -> Function:
    """Spell out `**settings: Unpack[SomeOptions]`, which is all that type checkers need."""
    whole = signature(function)
    *own, settings = whole.parameters.values()
    taken = declared(*get_args(settings.annotation))
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=option.default)
        for name, (_, option) in OPTIONS.items()
        if name in taken
    ]
    vars(function)["__signature__"] = whole.replace(parameters=[*own, *keywords])
    entries = "".join(f"{each.name}\n    {OPTIONS[each.name][1].text}\n" for each in keywords)
    function.__doc__ = cleandoc(function.__doc__ or "") + f"\n\nOther Parameters\n----------------\n{entries}"
    return function
