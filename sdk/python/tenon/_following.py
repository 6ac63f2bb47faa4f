"""In a worker process: making the host resemble another process's before each call, or failing."""

import os
import threading
from contextlib import contextmanager, suppress
from typing import Any, Callable, Iterator

from . import _description, _host, _namespace, _native

has_followed = False
# Where files are not shared: gives the description with this machine's copies of them.
localise: "Callable[[_description.Description], _description.Description] | None" = None


class _Gate:
    """A sent function holds the host as its sender had it, and other calls hold it as the parent
    has it. Calls that want the same host run together. One that wants another waits for them,
    except that the parent's changes overtake calls here as they do there."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.wanted: "_description.Description" = {}
        self.reached_at = -1  # a count of this process's changes
        self.has_registrations = False
        self.sent_calls = 0
        self.thread = threading.local()


_gate = _Gate()
os.register_at_fork(after_in_child=lambda: _Gate.__init__(_gate))


def _refusal(text: str) -> _native.Error:
    error = _native.Error("this worker cannot run what its sender would: " + text)
    error.kind = "unavailable"
    return error


def _differing_file(wanted: "_description.Build", here: "_description.Build | None") -> str:
    """Empty if they are the same. A library with no hash is compared by its size."""
    if not here or here[1] != wanted[1]:
        return wanted[0]
    for name, (_, content_hash, size) in wanted[2].items():
        # A library that is private there may be one of the system's here.
        own = here[2].get(name)
        if own and (own[2] != size or content_hash not in ("", own[1])):
            return own[0]
    return ""


def _follow_builds(wanted: "dict[str, _description.Build]", trials: "list[str]") -> None:
    def differing() -> dict[str, str]:
        here = _host.describe()["builds"]
        return {name: file for name, build in wanted.items()
                if (file := _differing_file(build, here.get(name)))}

    names, here = differing(), _description.latest["builds"]
    moved = [name for name in names if name in here and here[name][0] != wanted[name][0]]
    if files := [wanted[name][0] for name in names if name not in moved]:
        _native.find("tenon.load")(*files)
    for name in moved:
        _native.replace(os.fsencode(wanted[name][0]))
    for name, file in differing().items():
        if file != wanted[name][0]:
            remedy = "put the sender's version of that library there, or restart the sender"
        elif name in trials:
            remedy = "promote the build that is on trial, and send the work again"
        else:
            remedy = ("call tenon.rescan() in the sender, or after a rollback put the earlier "
                      "build back in its file, and send the work again")
        raise _refusal(f"{file} is no longer the sender's build of '{name}'; {remedy}")
    # What the worker's own code has loaded stays.
    if extra := [name for name, (file, _, _) in _host.describe()["builds"].items()
                 if name not in wanted and os.path.realpath(file) not in _host.loaded_here]:
        _native.find("tenon.unload")(*extra)


def _follow_registrations(wanted: "_description.Description") -> None:
    from ._implementing import unimplement
    from ._registering import remove

    for key, here in list(_description.registered.items()):
        is_outdated = here[1] != _description.origin and here != wanted["registered"].get(key)
        if is_outdated or here[0] == wanted["withdrawn"].get(key):
            unimplement(*key) if key[0] else remove(key[1])
    for (interface, name), (definition, _, _, is_needed) in wanted["registered"].items():
        own = _description.registered.get((interface, name))
        if own[0] != definition if own else is_needed:
            place = f"'{name}' of the interface '{interface}'" if interface else f"'{name}'"
            trouble = ("the worker's has other code or values" if own
                       else "that cannot follow it to the worker")
            raise _refusal(f"the sender has registered {definition[0]} as {place}, and {trouble}; "
                           "register the same in the worker before its first call, as in a module "
                           "that both import, or remove it")


def _follow(wanted: "_description.Description") -> None:
    global has_followed
    if wanted["version"] != _native.version:
        raise _refusal(f"it has Tenon {_native.version} and the sender has {wanted['version']}; "
                       "install the same version in both")
    has_followed = True
    if localise:
        wanted = localise(wanted)
    if _host.running and _host.running != wanted["configuration"]:
        _host.stop()
    if not _host.running:
        _host.begin(*wanted["configuration"], for_worker=True)
    here = _host.describe()
    # A forked worker has inherited any trial, and would take a second to notice the verdict.
    if here["rules"] != wanted["rules"] or set(here["trials"]) - set(wanted["trials"]):
        _native.rescan()
    _follow_builds(wanted["builds"], wanted["trials"])
    if _host.describe()["rules"] != wanted["rules"]:
        raise _refusal("the ini file no longer says what the sender read; call tenon.rescan() in "
                       "the sender, and send the work again")


def _is_inside_a_call() -> bool:
    return _native.in_callback() or getattr(_gate.thread, "is_inside", False)


@contextmanager
def _inside() -> Iterator[None]:
    _gate.thread.is_inside = True
    try:
        yield
    finally:
        _gate.thread.is_inside = False


def _wait_for_turn(wanted: "_description.Description") -> None:
    gate = _gate
    while gate.wanted != wanted:
        _native.doubt()  # no further call begins without the lock
        if not gate.sent_calls and (not _native.following_calls() or wanted == _host.leader()):
            return
        # Calls that were not sent end without telling anybody.
        gate.changed.wait(None if gate.sent_calls else 0.001)


def _reach(wanted: "_description.Description", *, for_call: bool) -> None:
    """Needs the gate's lock. Short of a call, a module may be about to register what is missing."""
    gate = _gate
    _wait_for_turn(wanted)
    if gate.wanted != wanted or gate.reached_at != _description.changes:
        gate.wanted, gate.reached_at, gate.has_registrations = {}, -1, False
        _native.doubt()
        _follow(wanted)
        gate.wanted, gate.reached_at = wanted, _description.changes
    if for_call and not gate.has_registrations:
        _follow_registrations(wanted)
        gate.reached_at, gate.has_registrations = _description.changes, True


def catch_up(wanted: "_description.Description") -> None:
    if wanted and not _is_inside_a_call():
        with _inside(), _gate.changed:
            _reach(wanted, for_call=False)


def before_call() -> bool:
    """For native/following.c. Says whether later calls may skip this while nothing changes."""
    if _is_inside_a_call() or _description.is_starting_up():
        return False
    with _inside(), _gate.changed:
        if wanted := _host.leader():
            _reach(wanted, for_call=True)
    return True


@contextmanager
def even_if_refused() -> Iterator[None]:
    """For the calls that unpickle a task's values. A pool waits for ever if those fail, so the
    refusal is left to the task's own first call."""
    if _is_inside_a_call():
        yield
        return
    with suppress(_native.Error):
        before_call()
    with _inside():
        yield


@contextmanager
def _resembling(sender: "_description.Description", *, for_call: bool) -> Iterator[None]:
    gate = _gate
    if _is_inside_a_call() or sender["origin"] == _description.origin:
        yield
        return
    with _inside():
        with gate.changed:
            _reach(sender, for_call=for_call)
            gate.sent_calls += 1
        try:
            yield
        finally:
            with gate.changed:
                gate.sent_calls -= 1
                gate.changed.notify_all()


class Sent:
    """A function or namespace that has come from another process, and runs as it would there."""

    def __init__(self, name: str, sender: "_description.Description") -> None:
        self.__name__ = name
        self.__sender = sender

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        with _resembling(self.__sender, for_call=True):
            return _native.find(self.__name__)(*args, **kwargs)

    def __getattr__(self, attribute: str) -> "Sent":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        with _resembling(self.__sender, for_call=False):
            name = _namespace.name_of_member(self.__name__, attribute)
        found = self.__dict__[attribute] = Sent(name, self.__sender)
        return found

    def __reduce__(self) -> "tuple[Any, ...]":
        from ._pickling import restore_function

        return restore_function, (self.__name__, self.__sender)

    def __repr__(self) -> str:
        return f"<tenon function {self.__name__}, as in another process>"
