"""Telling whether two processes have registered the same thing."""

import hashlib
import sys
from collections import Counter, OrderedDict
from contextlib import suppress
from datetime import date, time, timedelta
from functools import cache, partial
from numbers import Number
from os import PathLike, fspath
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
)
from typing import Any

_CACHED: Any = type(cache(abs))
_PLAIN = (Number, str, bytes)
_CODE = (FunctionType, CodeType, CellType, MethodType, partial, _CACHED)
_CONTAINERS = (tuple, list, set, frozenset, dict)
# Every registration is digested, also in a program that has no workers, so this must stay quick.
_DEEPEST, _MOST_ITEMS, _LEAST_FOR_A_LEVEL = 100, 50_000, 500
_BYTES_IN_AN_ITEM = 1000  # of an array, which take about as long to read


def _fields_of(value: object) -> "list[Any]":
    """Its class, and what it holds apart from other objects, which may lead anywhere. The standard
    library's private fields hold handles and the like, which differ between processes."""
    kind = type(value)
    hidden = "_" if kind.__module__.partition(".")[0] in sys.stdlib_module_names else "__"
    slots = [name for base in kind.__mro__ for name, field in vars(base).items()
             if isinstance(field, MemberDescriptorType)]
    fields = {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})
    return [kind.__qualname__, *((name, field) for name, field in sorted(fields.items())
                                 if not name.startswith(hidden)
                                 and (isinstance(field, (*_PLAIN, PathLike)) or _is_array(field)))]


def _is_array(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return bool(numpy and isinstance(value, (numpy.ndarray, numpy.generic)))


def _holds_numbers(value: Any) -> bool:
    return _is_array(value) and not value.dtype.hasobject


def _parts_of(value: Any) -> Any:
    if _holds_numbers(value):
        return str(value.shape), value.dtype.str, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, dict):
        return [each for pair in tuple(value.items()) for each in pair]
    if isinstance(value, _CONTAINERS):
        return tuple(value)
    if isinstance(value, (date, time, timedelta)):
        return (str(value),)
    if _is_array(value):
        return str(value.shape), *value.ravel().tolist()
    if isinstance(value, PathLike):
        return (fspath(value),)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, *value.co_consts
    if isinstance(value, FunctionType):
        return (value.__code__, value.__defaults__, *(value.__kwdefaults__ or {}).items(),
                *(value.__closure__ or ()))
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, _CACHED):
        return (value.__wrapped__,)
    if isinstance(value, partial):
        return value.func, value.args, *value.keywords.items()
    if isinstance(value, CellType):
        with suppress(ValueError):  # the variable has no value yet
            return (value.cell_contents,)
    if isinstance(value, (type, BuiltinFunctionType, type(sys))) or type(value).__name__ == "ufunc":
        return (value.__name__,)
    return _fields_of(value)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class _Node:
    """One object, however many ways lead to it. `size` is what reading its parts would cost."""

    def __init__(self, value: Any) -> None:
        self.value, self.size = value, 0  # holding the value keeps its id from being reused
        self.parts: "list[_Node] | None" = None
        try:
            if isinstance(value, _PLAIN):
                self.outline = _hash(ascii(value))
                return
            if _holds_numbers(value):
                self.size = 1 + value.nbytes // _BYTES_IN_AN_ITEM
                self.outline = f"{value.shape} {value.dtype.str}"
                return
            is_sized = isinstance(value, _CONTAINERS)
            self.size = (len(value) if is_sized else value.size if _is_array(value)
                         else len(_parts_of(value)))
            self.outline = f"{self.size:d} parts"
        except Exception:  # a proxy may raise anything at any question
            self.size, self.outline = 0, type(value).__qualname__

    def read(self, nodes: "dict[int, _Node]") -> "list[_Node]":
        if self.parts is None:
            self.parts = []
            with suppress(Exception):
                self.parts = [nodes.get(id(part)) or nodes.setdefault(id(part), _Node(part))
                              for part in _parts_of(self.value)]
        return self.parts

    def digest(self, below: "dict[_Node, str]") -> str:
        kind, parts = type(self.value), [below[part] for part in self.parts or ()]
        if issubclass(kind, dict):
            parts = [f"{key}: {item}" for key, item in zip(parts[::2], parts[1::2])]
        has_order = issubclass(kind, OrderedDict) or not issubclass(kind, (set, frozenset, dict))
        return _hash(repr(parts if has_order else sorted(parts)))


def _afford(ways: "Counter[_Node]", budget: int) -> "tuple[set[_Node], int]":
    """Those that can be read, and what that leaves of the budget. Code goes before data and small
    before large. Equals in that order are all read, or none is."""
    equals: "dict[tuple[bool, int], list[_Node]]" = {}
    for node in ways:
        if node.size:
            equals.setdefault((not issubclass(type(node.value), _CODE), node.size), []).append(node)
    chosen: "set[_Node]" = set()
    for (_, size), group in sorted(equals.items()):
        if (cost := size * sum(ways[node] for node in group)) <= budget:
            chosen.update(group)
            budget -= cost
    return chosen, budget


def _digest(value: object) -> str:
    """Of code and plain data. It reads level by level, and charges for each way to an object.
    So neither order nor sharing decides what is left unread, and cycles end."""
    root, budget = _Node(value), _MOST_ITEMS
    nodes: "dict[int, _Node]" = {}
    levels: "list[tuple[Counter[_Node], set[_Node]]]" = []
    ways = Counter([root])
    while ways:
        is_last = len(levels) == _DEEPEST
        chosen, budget = _afford(ways, 0 if is_last else max(budget, _LEAST_FOR_A_LEVEL))
        levels.append((ways, chosen))
        ways = Counter()
        for node, count in levels[-1][0].items():
            for part in node.read(nodes) if node in chosen else ():
                ways[part] += count
    digests: "dict[_Node, str]" = {}
    for ways, chosen in reversed(levels):
        digests = {node: node.digest(digests) if node in chosen else node.outline for node in ways}
    return digests[root]


def definition_of(given: object, *more: object) -> "tuple[str, str]":
    """Its name, and a digest of it and `more` that is the same in each process that imports it."""
    named: Any = given if hasattr(given, "__qualname__") else type(given)
    module = str(getattr(named, "__module__", "")).replace("__mp_main__", "__main__")
    return f"{module}.{named.__qualname__}", _digest((given, *more))
