"""`tenon serve`, and commands to it through --connect."""

import re
import signal
import socket
from pathlib import Path

import pytest
from cli_support import by_name, eventually, rows, running, serving

CONNECT = ("--connect", "run/tenon.sock")


@pytest.fixture(autouse=True)
def configured(sandbox):
    sandbox.plugin("hello.c")
    sandbox.plugin("samples.c")
    sandbox.configure("control = run/tenon.sock\nbundled = no\n")


def value(sandbox, plugin="linked"):
    return int(sandbox.tenon(*CONNECT, "call", f"{plugin}.value").stdout)


def test_a_remote_host_prints_what_a_local_one_does(sandbox):
    sandbox.plugin("described.c")
    sandbox.configure("control = run/tenon.sock\n")
    (sandbox.path / "a.csv").write_text("1,2.5\n3,nan\n")
    failing = ["call hello.ad", "call samples.apply samples.fail oops", "show nothing"]
    with serving(sandbox):
        for words in failing + [
            "call hello.add 9007199254740993 b=0",
            "call samples.scale nan",
            "call samples.raw caf\udce9",
            "call samples.text caf\udce9",
            "call samples.both 4",
            "call samples.both 4 --format json",
            "call samples.echo @a.csv",
            "call samples.echo @- --format json",
            "eval 1,'x',{2.5}",
            "list [dhs]*.*",
            "list described.* --format json",
            "list --plugin samples --sort -name --format csv",
            "show samples.echo",
            "show samples.tally",
            "plugins [dhs]* --columns name,version,file",
            "types samples.*",
            "symbols ????_tensor",
            "scopes *samples",
            "config",
            "config --template",
        ]:
            options = dict(text=False, input=b"1,2\n", status=int(words in failing))
            local = sandbox.tenon(*words.split(), **options)
            remote = sandbox.tenon(*CONNECT, *words.split(), **options)
            assert local.stdout or local.stderr
            assert (remote.stdout, remote.stderr) == (local.stdout, local.stderr), words


def test_a_command_beside_a_running_host_leaves_its_socket_alone(sandbox):
    with serving(sandbox):
        for words in (["check"], ["list"], ["call", "hello.add", "1", "2"]):
            assert sandbox.tenon(*words).stderr == ""
        assert "another host is listening" in sandbox.tenon("serve", status=1).stderr
        assert sandbox.tenon(*CONNECT, "call", "hello.add", "1", "2").stdout == "3\n"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_signals_rescan_and_stop(sandbox, stop):
    with serving(sandbox) as host:
        assert "loaded hello" in host.log()
        host.send_signal(signal.SIGHUP)
        eventually(lambda: "rescanned" in host.log())
        host.send_signal(stop)
        assert host.wait(30) == 0
    assert not (sandbox.path / "run/tenon.sock").exists()
    assert "is a host running" in sandbox.tenon(*CONNECT, "list", status=1).stderr


def test_a_client_that_comes_early_waits_for_the_start(sandbox):
    sandbox.plugin("described.c", "-DSLOW=300")
    with running(sandbox, "serve", until=""):
        eventually((sandbox.path / "run/tenon.sock").exists)
        assert sandbox.tenon(*CONNECT, "call", "hello.add", "1", "2").stdout == "3\n"


def test_a_killed_hosts_socket_is_replaced(sandbox):
    with serving(sandbox) as host:
        host.kill()
    with serving(sandbox):
        assert sandbox.tenon(*CONNECT, "check").stdout == "no problems\n"


def test_a_socket_path_may_be_longer_than_an_address(sandbox):
    path = "/".join(["long" * 20] * 2) + "/tenon.sock"
    sandbox.configure(f"control = {path}\nbundled = no\n")
    with serving(sandbox):
        assert sandbox.tenon("--connect", path, "call", "hello.add", "1", "2").stdout == "3\n"


def test_serve_watches_and_events_follows(sandbox):
    sandbox.plugin("linked.c")
    with serving(sandbox) as host, running(sandbox, *CONNECT, "events", until="following") as tail:
        sandbox.plugin("linked.c", "-DVALUE=2")
        eventually(lambda: "reloaded linked" in tail.log())
        assert value(sandbox) == 2
        sandbox.plugin("linked.c", "-DFAILS")
        eventually(lambda: "refused linked" in tail.log())
        assert value(sandbox) == 2
        plugin = by_name(sandbox, *CONNECT, "plugins")["linked"]
        assert plugin["state"] == "loaded" and "the hook gave up" in plugin["reason"]
        assert "the hook gave up" in sandbox.tenon(*CONNECT, "check", status=1).stdout
        host.terminate()
        assert tail.wait(30) == 0
    assert "reloaded linked" in host.log() and host.log().count("the hook gave up") == 1


def test_several_plugins_change_together_or_not_at_all(sandbox):
    elsewhere = sandbox.path / "elsewhere"
    elsewhere.mkdir()

    def build(name, flags):
        sandbox.plugin("linked.c", f"-DNAME={name} {flags}", "../elsewhere/" + name + ".so")

    build("base", "")
    build("top", "-DNEEDS=base")
    # Unlike `serve`, a script's host does not watch, and so reloads only when told to.
    (sandbox.path / "wait.lua").write_text("tenon.find('samples.wait_for')('never')")
    with running(sandbox, "run", "wait.lua", until=""):
        eventually((sandbox.path / "waiting").exists)
        sandbox.tenon("--connect", "../run/tenon.sock", "load", "top.so", "base.so", cwd=elsewhere)
        build("base", "-DVALUE=2")
        build("top", "-DFAILS")
        assert "gave up" in sandbox.tenon(*CONNECT, "reload", "base", "top", status=1).stderr
        assert value(sandbox, "base") == 1
        assert sandbox.tenon(*CONNECT, "reload", "base").stderr == ""
        assert value(sandbox, "base") == 2
        assert "top" in sandbox.tenon(*CONNECT, "unload", "base", status=1).stderr
        sandbox.tenon(*CONNECT, "unload", "base", "top")
        sandbox.tenon(*CONNECT, "call", "base.value", status=1)
        sandbox.tenon(*CONNECT, "rescan")


def test_a_change_without_connect_says_that_it_did_not_last(sandbox):
    assert "--connect" in sandbox.tenon("reload", "hello").stderr
    assert "hello" in sandbox.tenon("reload", "helo", status=1).stderr


def test_an_old_build_is_shown_with_what_holds_it(sandbox):
    with serving(sandbox):
        first = by_name(sandbox, *CONNECT, "plugins")["samples"]["generation"]
        wait = (*CONNECT, "call", "samples.wait_for", "go")
        with running(sandbox, *wait, until="") as call:
            eventually((sandbox.path / "waiting").exists)
            sandbox.tenon(*CONNECT, "reload", "samples")
            (old,) = by_name(sandbox, *CONNECT, "plugins")["samples"]["old_builds"]
            assert old["generation"] == first and "call" in old["held_by"]
            assert "1 (a call in flight)" in sandbox.tenon(*CONNECT, "plugins").stdout
            (sandbox.path / "go").touch()
            assert call.wait(30) == 0


def test_old_builds_with_one_holder_are_counted_together(sandbox):
    sandbox.plugin("hello.c", "-Wl,-z,nodelete")
    with serving(sandbox):
        for _ in range(3):
            sandbox.tenon(*CONNECT, "reload", "hello")
        assert "3 (mapped for good)" in sandbox.tenon(*CONNECT, "plugins").stdout
        assert sandbox.tenon(*CONNECT, "show", "hello").stdout.count("-z nodelete") == 1


def test_calls_are_counted_only_while_profiling(sandbox):
    def add_then_count():
        sandbox.tenon(*CONNECT, "call", "hello.add", "1", "2")
        return rows(sandbox, *CONNECT, "list", "hello.add")[0].get("calls")

    with serving(sandbox):
        assert add_then_count() is None
        sandbox.tenon(*CONNECT, "profile", "on")
        assert [add_then_count(), add_then_count()] == [1, 2]
        sandbox.tenon(*CONNECT, "profile", "off")
        assert add_then_count() == 2
        assert rows(sandbox, *CONNECT, "list", "--sort", "-seconds")[0]["name"] == "hello.add"
        assert "CALLS" in sandbox.tenon(*CONNECT, "list").stdout
        sandbox.tenon(*CONNECT, "profile", "maybe", status=2)


def test_serve_logs_bundled_plugins_only_between_its_start_and_stop(sandbox):
    (sandbox.plugins / "samples.so").unlink()
    sandbox.configure(f"control = {CONNECT[1]}\n")
    with serving(sandbox) as host:
        sandbox.tenon(*CONNECT, "call", "nrow", "1")
        eventually(lambda: "loaded core" in host.log())
    events = [" ".join(line.split()[2:4]) for line in host.log().splitlines()]
    assert [event for event in events if "loaded" in event] == [
        "loaded hello:", "loaded matrix:", "loaded core:", "unloaded hello:",
    ]


@pytest.mark.parametrize("item, verdict", [
    ("{}", "MiB of memory"), ("[0]", "MiB of memory"), ('""', "MiB of memory"), ("0", "got list"),
])
def test_a_request_takes_a_small_multiple_of_its_size(sandbox, item, verdict):
    size = 15 << 20
    items = ",".join([item] * (size // len(item + ",")))
    request = '{"jsonrpc":"2.0","id":1,"method":"hello.add","params":[[%s],1]}\n' % items
    with serving(sandbox) as host, socket.socket(socket.AF_UNIX) as client:
        client.connect(str(sandbox.path / CONNECT[1]))
        client.sendall(request.encode())
        assert verdict in client.makefile().readline()
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{host.pid}/status").read_text())
    assert int(peak[1]) << 10 < 12 * size


def test_a_python_daemon_takes_over_the_control_socket(sandbox):
    sandbox.configure("control = socket\n")
    code = f"""
import os, subprocess, tenon, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
tenon.start()
if os.fork():
    os._exit(0)
tenon.take_over()
tenon.register("app.who", lambda: "the heir")
subprocess.run(["{sandbox.build}/bin/tenon", "--connect", "socket", "call", "app.who"])
"""
    assert sandbox.python(code).stdout == "the heir\n"
