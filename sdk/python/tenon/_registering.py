"""Giving Python's functions to the host."""

import atexit

from . import _description, _host, _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, TypeVar, overload

    F = TypeVar("F", bound=Callable[..., Any])
else:
    globals()["overload"] = lambda function: function  # importing typing would be slow


@overload
def register(
    name: str, callable: "F", override: bool = False, *, signature: "str | None" = None
) -> "F":
    ...


@overload
def register(
    name: str, *, override: bool = False, signature: "str | None" = None
) -> "Callable[[F], F]":
    ...


def register(
    name: str, callable: "Any" = None, override: bool = False, *, signature: "str | None" = None
) -> "Any":
    """Makes `callable` the registry function `name`, and returns it. Without one, a decorator.

    A taken name is an Error unless `override` is true, or the same definition has been run
    again, as in a notebook. The signature comes from the callable's
    parameters and annotations, unless given as text such as "(x: matrix, k: int = 2) -> float".
    """
    if not isinstance(name, str):
        raise _native.ArgumentError('register needs a name first: @tenon.register("app.name")')
    if callable is None:
        return lambda function: register(name, function, override, signature=signature)
    from ._declaring import as_function
    from ._definitions import definition_of

    function = as_function(name, callable, signature)
    definition = definition_of(callable)
    earlier = _description.registered.get(("", name))
    if earlier and earlier[0][0] == definition[0] and not override:
        def replace() -> None:
            _native.remove(name)
            _native.register(name, function, False)

        _native.register_together(_native.closure(replace))
    else:
        _native.register(name, function, override)
    _description.note_added(("", name), definition, bool(override), _host.running)
    return callable


def remove(name: str) -> None:
    """Undoes `register`. The provider that it overrode, if any, serves again."""
    _native.remove(name)
    _description.note_removed(("", name), _host.running)


def subscribe(listener: "Callable[[str, str, str], object]") -> "Callable[[], None]":
    """Calls listener(event, plugin, detail) after each change, until the result is called."""

    def notify(event: str, plugin: str, detail: str) -> None:
        listener(event, plugin, detail)

    function = _native.closure(notify)

    def unsubscribe() -> None:
        atexit.unregister(unsubscribe)
        _native.subscribe(function, False)

    _native.subscribe(function, True)
    atexit.register(unsubscribe)  # the host outlives the interpreter, and has events as it stops
    return unsubscribe
