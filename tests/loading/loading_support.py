"""Builds small plugins and libraries from text, and drives one host through a Lua script."""

import json
import os
import shlex
import subprocess

import pytest

# For a hook: adds a dot to the file "runs". It needs stdio.h.
COUNTS = 'FILE *log = fopen("runs", "a"); fputc(46, log); fclose(log);'


def compile_shared(sandbox, text, output, flags="", compiler="cc"):
    source = sandbox.path / ("source.cpp" if "++" in compiler else "source.c")
    source.write_text(text)
    (sandbox.path / output).parent.mkdir(parents=True, exist_ok=True)
    standard = ["-std=c++20"] if "++" in compiler else ["-D_GNU_SOURCE"]
    sandbox.run(
        *(compiler, *standard, "-shared", "-fPIC", "-I", sandbox.root / "sdk/include", source),
        *("-o", "linked", *shlex.split(flags)),
    )
    (sandbox.path / "linked").rename(sandbox.path / output)


def plugin(
    sandbox, body, before="", flags="", output="plugins/p.so", fields="", compiler="cc", name="p"
):
    """A plugin whose function `v` has that body."""
    text = (
        f'#include <tenon.h>\n{before}\nTENON_PLUGIN(.name = "{name}"{fields});\n'
        f"TENON_FUNCTION(int64_t, v, (void)) {{ {body} }}\n"
    )
    compile_shared(sandbox, text, output, flags, compiler)


def lua(sandbox, script, **options):
    return sandbox.tenon("eval", script, **options)


def values_across_reloads(sandbox, **options):
    """What p.v gives as it starts, and after each of two reloads."""
    script = 'for _ = 1, 2 do print(p.v()); tenon.reload("p") end print(p.v())'
    return [int(word) for word in lua(sandbox, script, **options).stdout.split()]


def row(sandbox, file_name, **options):
    rows = json.loads(sandbox.tenon("plugins", "--format", "json", **options).stdout)
    (found,) = [each for each in rows if each["file"].endswith("/" + file_name)]
    return found


def application(sandbox, text, flags="", compiler="cc"):
    source = sandbox.path / ("main.cpp" if "++" in compiler else "main.c")
    source.write_text(text)
    library = sandbox.build / "lib"
    sandbox.run(
        *(compiler, "-I", sandbox.root / "sdk/include", source, "-o", "main", "-L", library),
        *(f"-Wl,-rpath,{library}", "-ltenon", *shlex.split(flags)),
    )


def runs_in_last_of(sandbox, starts):
    """Runs the application that many times, and gives what COUNTS wrote in the last."""
    for _ in range(starts):
        (sandbox.path / "runs").write_text("")
        sandbox.run("./main")
    return (sandbox.path / "runs").read_text()


def in_own_mounts(sandbox, script):
    """Runs a shell script that may mount things which nobody else sees. $T is the command."""
    if os.geteuid() or subprocess.run(["unshare", "-m", "true"], check=False).returncode:
        pytest.skip("needs the right to mount")
    environment = sandbox.env | {"T": str(sandbox.build / "bin/tenon")}
    return sandbox.run("unshare", "-m", "sh", "-ec", script, env=environment)
