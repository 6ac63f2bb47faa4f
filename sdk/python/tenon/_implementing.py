"""Python's objects as implementations of interfaces."""

from . import _description, _host, _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, TypeVar, overload

    T = TypeVar("T")
else:
    globals()["overload"] = lambda function: function  # importing typing would be slow

# The functions that each implementation was given, by its interface and name. Only for the thread
# that is changing the registry. A failed change can leave more here than is registered.
_functions: "dict[tuple[str, str], set[str]]" = {}


def _near(wanted: str, known: "Iterable[str]") -> "str | None":
    from difflib import get_close_matches

    spellings = {each.lower(): each for each in known}
    close = get_close_matches(wanted.lower(), spellings, 1, 0.75)
    return spellings[close[0]] if close else None


def _members_of(interface: str) -> "list[Any]":
    declared: "dict[str, list[Any]]" = {
        row["name"]: row["members"] for row in _host.ask("tenon.interfaces") if row["version"]}
    if interface in declared:
        return declared[interface]
    near = _near(interface, declared)
    advice = f"did you mean '{near}'?" if near else "load the plugin that declares it first"
    raise _native.NotFoundError(f"there is no interface '{interface}'; {advice}")


def _methods_for(interface: str, name: str, implementation: object) -> "dict[str, Any]":
    """By the names of their members."""
    from ._namespace import python_name

    members = {python_name(member["name"]): member for member in _members_of(interface)}
    methods = {member["name"]: method for spelling, member in members.items()
               if (method := getattr(implementation, spelling, None)) is not None}
    others = [each for each in dir(implementation) if each not in members and each[0] != "_"]
    for spelling, member in members.items():
        if member["name"] in methods:
            continue
        near = _near(spelling, others)
        if near and not callable(getattr(implementation, near)):
            near = None
        if near or not member["optional"] or not methods:
            advice = (f"did you mean '{near}' to be '{spelling}'? If not, start its name with _"
                      if near else "add it")
            raise _native.ArgumentError(f"'{name}' implements '{interface}', but has no method "
                                        f"{spelling}{member['signature']}; {advice}")
    return methods


def _name_of(implementation: object) -> str:
    named: "Any" = implementation if hasattr(implementation, "__name__") else type(implementation)
    return str(named.__name__)


def _stage_withdrawal(interface: str, name: str) -> None:
    _native.unimplement(interface, name)
    for function in _functions.get((interface, name), ()):
        try:
            _native.remove(function)
        except _native.NotFoundError:
            pass


@overload
def implement(
    interface: str, *, name: "str | None" = None, rank: int = 0
) -> "Callable[[T], T]":
    ...


@overload
def implement(
    interface: str, implementation: "T", *, name: "str | None" = None, rank: int = 0
) -> "T":
    ...


def implement(
    interface: str, implementation: "Any" = None, *, name: "str | None" = None, rank: int = 0
) -> "Any":
    """Makes an object's methods an implementation, and returns it. Without one, a decorator.

    For a class, one object is made, with no arguments. `name` is otherwise the class's. An earlier
    implementation of that name is replaced in one instant, or stays if this one does not fit.
    """
    if not isinstance(interface, str):
        raise _native.ArgumentError('implement needs an interface: @tenon.implement("filter")')
    if implementation is None:
        return lambda given: implement(interface, given, name=name, rank=rank)
    from ._declaring import as_function
    from ._definitions import definition_of

    prefix = name or _name_of(implementation)
    target = implementation() if isinstance(implementation, type) else implementation
    methods = _methods_for(interface, prefix, target)
    functions = {f"{prefix}.{member}": as_function(f"{prefix}.{member}", method, None)
                 for member, method in methods.items()}

    def stage() -> None:
        try:
            _stage_withdrawal(interface, prefix)
        except _native.NotFoundError:
            _functions.pop((interface, prefix), None)
        _native.implement(interface, prefix, rank)
        for function_name, function in functions.items():
            _native.register(function_name, function, False)
            _functions.setdefault((interface, prefix), set()).add(function_name)

    _native.register_together(_native.closure(stage))
    members = [(member, *definition_of(method)) for member, method in methods.items()]
    definition = definition_of(implementation, rank, *members)
    _description.note_added((interface, prefix), definition, True, _host.running)
    return implementation


def unimplement(interface: str, implementation: object) -> None:
    """Undoes `implement`, given the name, or else the class or object that it was named after."""
    name = implementation if isinstance(implementation, str) else _name_of(implementation)
    _native.register_together(_native.closure(lambda: _stage_withdrawal(interface, name)))
    _description.note_removed((interface, name), _host.running)
