"""What another process needs to know to run the same host, and where a child process finds it.

The description is kept in a file in memory, which children open through /proc. So it reaches
those that began before the host did, and leaves nothing in the environment or on disk.

The file begins with its size, which children keep mapped; that becomes _REPLACED once another file
has taken its place. Then come a whole description, and an amendment for each later registration,
each after its own size.
"""

import marshal
import os
import sys
from _thread import RLock  # type: ignore[attr-defined]  # threading is slow to import

from . import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    # origin: which process it describes
    # version: Tenon's, which stands for the builds of the bundled plugins
    # configuration: the ini file and the plugin directories that the host was started with
    # rules: (section, key, value) for what the ini file says, apart from what suits one machine
    # builds: a Build by name, for the plugins that serve and are not bundled
    # trials: the plugins that have another build on trial
    # registered: (definition, process, serial, is_needed) by Key, for what Python has added; it
    #     is needed if calls give other results without it, rather than an error
    # withdrawn: the definition by Key, for what was needed and has been removed
    Description = dict[str, Any]
    # The file, its content hash, and (file, content hash, size) by name for its private libraries.
    Build = tuple[str, str, dict[str, tuple[str, str, int]]]
    # An implementation's interface and name, or "" and a function's name.
    Key = tuple[str, str]

_LABEL = "tenon-host"
_SIZE_BYTES, _REPLACED = 8, 2**64 - 1
_LOCAL_KEYS = {"plugin_dir", "trusted_dir", "cache_dir", "state_dir", "include", "control", "watch"}

latest: "Description" = {}  # without the amendments
changes = 0  # with them
registered: "dict[Key, tuple[Any, ...]]" = {}
withdrawn: "dict[Key, tuple[str, str]]" = {}
inline_files: "dict[str, str]" = {}  # by content hash; a build that is rolled back to has its own
followers: "list[Callable[[Description], None]]" = []  # told of each before it is the latest
origin = os.urandom(8)
_published: "tuple[int, int] | None" = None  # the descriptor and its inode
_amendments = 0
_asked: "tuple[int, Description]" = -1, {}  # a version of the catalogue, and the host's answer
_lock = RLock()


def _build_in(row: "dict[str, Any]") -> "Build":
    file = inline_files.get(row["build"], row["file"]) if row["reason"] else row["file"]
    return file, row["build"], {
        each["name"]: (each["file"], each["build"], each["size"]) for each in row["libraries"]}


def _ask_host() -> "Description":
    rules = [(row["section"], row["key"], row["value"]) for row in _native.ask("tenon.config")
             if row["origin"] not in ("default", "option")
             and not (row["section"] == "host" and row["key"] in _LOCAL_KEYS)]
    unbundled = _native.ask("tenon.plugins", None, False)
    builds = {row["name"]: _build_in(row) for row in unbundled
              if row["state"] in ("loaded", "lazy") and not row["from"]}
    trials = [row["name"] for row in unbundled if row["trial"]]
    return {"rules": rules, "builds": builds, "trials": trials}


def _registrations() -> "Description":
    return {"registered": dict(registered), "withdrawn": dict(withdrawn)}


def _describe(configuration: "Any") -> "Description":
    global _asked
    # Asking takes time for each plugin, and this runs for every event and pickle.
    if (version := _native.catalogue_version()) != _asked[0]:
        _asked = version, _ask_host()
    return {"origin": origin, "version": _native.version, "configuration": configuration,
            **_asked[1], **_registrations()}


def _is_still_open(descriptor: int, inode: int) -> bool:
    """A daemon closes every descriptor, and may then get the same number for something else."""
    try:
        return os.fstat(descriptor).st_ino == inode
    except OSError:
        return False


def _size_as_bytes(size: int) -> bytes:
    return size.to_bytes(_SIZE_BYTES, sys.byteorder)


def _append(descriptor: int, record: "Any") -> None:
    content = marshal.dumps(record)
    with open(descriptor, "wb", closefd=False) as file:
        file.seek(max(os.fstat(descriptor).st_size, _SIZE_BYTES))
        file.write(_size_as_bytes(len(content)) + content)
        size = file.tell()
    os.pwrite(descriptor, _size_as_bytes(size), 0)


def _publish(description: "Description") -> None:
    global _published, _amendments
    descriptor, _amendments = _native.memory_file(_LABEL), 0
    _append(descriptor, description)
    # It keeps one number, so that a worker that is looking through them cannot miss it.
    if _published and _is_still_open(*_published):
        earlier = os.dup(_published[0])
        os.dup2(descriptor, _published[0], inheritable=False)
        os.close(descriptor)
        os.pwrite(earlier, _size_as_bytes(_REPLACED), 0)
        os.close(earlier)
        descriptor = _published[0]
    _published = descriptor, os.fstat(descriptor).st_ino


def _announce() -> None:
    global changes
    changes += 1
    _native.doubt()
    # Some versions of Dask keep a function's pickle, and with it an older description.
    getattr(sys.modules.get("distributed.worker"), "cache_dumps", {}).clear()
    getattr(sys.modules.get("dask.base"), "function_cache", {}).clear()


def refresh(configuration: "Any") -> "Description":
    """Describes the host as it is now; the description is empty if `configuration` is None."""
    global latest
    with _lock:
        now = _describe(configuration) if configuration else {}
        if now != latest or _amendments:
            _publish(now)
            try:
                for follower in list(followers):
                    follower(now)
            finally:
                latest = now
                _announce()
        return latest


def _amend(key: "Key", configuration: "Any") -> None:
    """Writing the whole description for each registration would take quadratic time."""
    global _amendments
    has_room = latest and _amendments < len(latest["registered"])
    if followers or not has_room or not _published or not _is_still_open(*_published):
        refresh(configuration)
        return
    _amendments += 1
    _append(_published[0], (key, registered.get(key), withdrawn.get(key)))
    _announce()


def note_added(key: "Key", definition: "tuple[str, str]", is_needed: bool,
               configuration: "Any") -> None:
    with _lock:
        registered[key] = definition, origin, os.urandom(8), is_needed
        withdrawn.pop(key, None)
        _amend(key, configuration)


def note_removed(key: "Key", configuration: "Any") -> None:
    with _lock:
        definition, _, _, is_needed = registered.pop(key, (None, None, None, False))
        if definition and is_needed:
            withdrawn[key] = definition
        _amend(key, configuration)


def is_starting_up() -> bool:
    """Whether this is a spawned worker that is still importing its parent's script and modules."""
    module = sys.modules.get("multiprocessing.process")
    return bool(module and getattr(module.current_process(), "_inheriting", False))


def _starter() -> int:
    """The parent, or its parent if it is a fork server, which has the same command line."""
    def read(process: "int | str", name: str) -> bytes:
        with open(f"/proc/{process}/{name}", "rb") as file:
            return file.read()

    parent = os.getppid()
    try:
        if read(parent, "cmdline") == read("self", "cmdline"):
            return int(read(parent, "stat").rpartition(b")")[2].split()[1])
    except OSError:
        pass
    return parent


def parent_id() -> "int | None":
    """The process that started this one through multiprocessing, as joblib and Dask also do."""
    if is_starting_up():
        return _starter()
    module = sys.modules.get("multiprocessing.process")
    parent = module.parent_process() if module else None
    return parent.pid if parent else None


_seen: "tuple[int, Description]" = 0, {}  # a parent, and the last description read from it


def _records_in(content: bytes) -> "tuple[list[Any], int]":
    """Those that have been written in full, and where they end."""
    records: "list[Any]" = []
    end = _SIZE_BYTES
    while True:
        start = end + _SIZE_BYTES
        size = int.from_bytes(content[end:start], sys.byteorder)
        if start + size > len(content):
            return records, end
        end = start + size
        records.append(marshal.loads(content[start:end]))


def _amended(description: "Description", *amendments: "tuple[Any, ...]") -> "Description":
    for key, *entries in amendments:
        for table, entry in zip(("registered", "withdrawn"), entries):
            description[table].pop(key, None)
            if entry:
                description[table][key] = entry
    return description


def _read_from(folder: str) -> "Description | None":
    for path in (folder + number for number in sorted(os.listdir(folder), key=int)):
        try:
            if os.readlink(path) == f"/memfd:{_LABEL} (deleted)":
                with open(path, "rb") as file:
                    records, size = _records_in(file.read())
                    if records:  # or else it is a successor that is being written
                        _native.watch_description(file.fileno(), size)
                        return _amended(*records)
        except OSError:  # closed meanwhile
            continue
    return None


def of_parent() -> "Description":
    """Empty unless this is a worker whose parent has a host."""
    global _seen
    parent = parent_id()
    if parent is None:
        return {}
    with _lock:
        if _seen[0] != parent or not _native.description_is_current():
            try:
                description = _read_from(f"/proc/{parent}/fd/")
            except OSError:  # the parent has gone, or has become another user
                description = None
            if description is not None:
                _seen = parent, description
        return _seen[1] if _seen[0] == parent else {}


def _after_fork() -> None:
    global origin, _lock, _published
    origin, _lock = os.urandom(8), RLock()
    followers.clear()
    inherited, _published = _published, None
    if inherited and _is_still_open(*inherited):
        os.close(inherited[0])
    _publish(latest and latest | _registrations())
    # Only a child of multiprocessing runs these, once it knows its parent.
    if util := sys.modules.get("multiprocessing.util"):
        util.register_after_fork(_native, lambda native: native.follow())


os.register_at_fork(after_in_child=_after_fork)
_publish(latest)  # so that a worker which begins before the host does can tell when that starts
if parent_id():
    _native.follow()
