"""What else is in the probe's helper must not change a plugin's verdict."""

import pytest
from loading_support import COUNTS, application, compile_shared, lua, plugin, runs_in_last_of

PRELUDE = """#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>
static inline int64_t ask(const char *name) {
    tenon_value answer;
    return tenon_call(tenon_find(name), NULL, 0, &answer) ? -1 : tenon_as_int(answer);
}
#ifdef SHARES
int count(void);
TENON_FUNCTION(int64_t, counted, (void)) { return count(); }
#endif
"""
SHARES = "-DSHARES -L. -lcount"
LOCKS = 'if (flock(open("lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB)) tenon_fail("locked");'
APPLICATION = """#include <tenon_host.h>
TENON_APPLICATION(.name = "app");
TENON_FUNCTION(int64_t, ping, (void)) { return 1; }
int main(void) { return tenon_start("tenon.ini"); }"""


@pytest.fixture(autouse=True)
def library(sandbox):
    compile_shared(sandbox, "int count(void) { static int calls; return calls++; }", "libcount.so")
    sandbox.env["LD_LIBRARY_PATH"] = str(sandbox.path)


def build(sandbox, name, output, value=0, hook="", flags=SHARES, needs="", before=""):
    hook = hook and f"TENON_ON_LOAD() {{ {hook} }}"
    plugin(sandbox, f"return {value};", PRELUDE + before + hook, flags, output,
           needs and f', .needs = "{needs}"', name=name)


# Later builds of `n`, as (hook, flags), and which build then serves.
HISTORIES = {
    "a refused rebuild": ([('tenon_fail("bad build");', SHARES)], 1),
    "two rebuilds": ([("", SHARES), ("", SHARES)], 3),
    "a rebuild without the library": ([("", "")], 2),
}


@pytest.mark.parametrize("history", HISTORIES)
@pytest.mark.parametrize("test, outcome", [("==", "crashed with SIGABRT"), ("!=", "true")])
def test_a_hook_meets_the_build_of_its_need_that_serves(sandbox, history, test, outcome):
    rebuilds, serving = HISTORIES[history]
    build(sandbox, "n", "plugins/n.so", 1)
    for value, (hook, flags) in enumerate(rebuilds, 2):
        build(sandbox, "n", f"n{value}.so", value, hook, flags)
    build(sandbox, "p", "plugins/p.so", needs="n")
    build(sandbox, "p", "p.so", 1, f'if (ask("n.v") {test} {serving}) abort();', needs="n")
    said = lua(sandbox, f"""p.v()
        for value = 2, {len(rebuilds) + 1} do
            os.rename("n" .. value .. ".so", "plugins/n.so")
            pcall(tenon.reload, "n")
        end
        os.rename("p.so", "plugins/p.so")
        print(pcall(tenon.reload, "p"))""").stdout
    assert outcome in said


def test_a_hook_meets_the_settings_that_its_need_has_now(sandbox):
    build(sandbox, "n", "plugins/n.so", "setting_level()",
          before='TENON_SETTING(int, level, 1, "Any number.");')
    build(sandbox, "p", "p.so", hook='if (ask("n.v") == 2) abort();', needs="n")
    said = lua(sandbox, """n.v()
        os.execute("printf '[settings n]\\nlevel = 2\\n' >> tenon.ini")
        tenon.rescan()
        print(n.v(), pcall(tenon.load, "p.so"))""").stdout
    assert said.startswith("2\t") and "crashed with SIGABRT" in said


def test_a_pass_does_not_outlast_a_variable_that_a_need_reads(sandbox):
    build(sandbox, "n", "plugins/n.so", '*getenv("LICENCE")', flags="")
    build(sandbox, "p", "plugins/p.so", hook='ask("n.v");', flags="", needs="n")
    sandbox.tenon("call", "p.v", env=sandbox.env | {"LICENCE": "yes"})
    assert "SIGSEGV" in sandbox.tenon("call", "p.v", status=1).stderr


def test_another_plugins_thread_does_not_end_a_trial(sandbox):
    later = 'static void *later(void *none) { usleep(250000); ask("app.ping"); return none; }\n'
    build(sandbox, "a", "plugins/a.so", before=later,
          hook="pthread_t thread; pthread_create(&thread, NULL, later, NULL);")
    build(sandbox, "p", "plugins/p.so", hook="usleep(500000); abort();")
    application(sandbox, APPLICATION)
    assert "crashed with SIGABRT" in sandbox.run("./main").stderr


def test_hooks_that_call_the_application_keep_their_passes(sandbox):
    hook = COUNTS + 'if (ask("app.ping") < 0) tenon_propagate();'
    for name in "abc":
        build(sandbox, name, f"plugins/{name}.so", hook=hook)
    application(sandbox, APPLICATION)
    assert runs_in_last_of(sandbox, 2) == "..."


def test_a_check_reports_a_hook_that_fails_only_among_others(sandbox):
    for name in "ab":
        build(sandbox, name, f"plugins/{name}.so", hook='if (count()) tenon_fail("name taken");')
    sandbox.configure("[plugin b]\nload = lazy\n")
    said = lua(sandbox, 'a.v() print(tenon.problems(false, true)[1].message)')
    assert "b.so: its load hook failed: name taken" in said.stdout


@pytest.mark.parametrize("place", ["__attribute__((constructor)) void begin(void)",
                                   "TENON_ON_LOAD()"], ids=["constructor", "hook"])
@pytest.mark.parametrize("flags", ["", SHARES], ids=["alone", "in company"])
def test_the_helper_gives_up_a_lock_before_the_host_takes_it(sandbox, place, flags):
    for name in "ab":
        takes = f"""{place} {{
            if (flock(open("{name}.lock", O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB)) abort();
            fputs("warning: no greeting is set\\n", stderr);
        }}"""
        build(sandbox, name, f"plugins/{name}.so", 7, flags=flags, before=takes)
    assert lua(sandbox, "print(a.v() + b.v())").stdout == "14\n"


@pytest.mark.parametrize("links", ["yyn", "nyy", "ynyn", "ynyny"])
def test_a_need_that_takes_a_lock_serves_in_each_helper(sandbox, links):
    build(sandbox, "n", "plugins/n.so", 1, LOCKS, flags="")
    for name, letter in zip("abcde", links):
        hook = 'if (ask("n.v") == 1) abort();' if name == "abcde"[len(links) - 1] else ";"
        build(sandbox, name, f"plugins/{name}.so", 7, hook, SHARES * (letter == "y"), needs="n")
    said = sandbox.tenon("call", "a.v")
    assert said.stdout == "7\n" and said.stderr.count("crashed with SIGABRT") == 1


def test_a_hook_is_probed_past_a_name_that_an_unloaded_build_has_given_up(sandbox):
    compile_shared(sandbox, "int taken;", "libname.so")
    before = "extern int taken;\nTENON_ON_UNLOAD() { taken = 0; }\n"
    for output, then in ("plugins/p.so", ";"), ("p.so", "abort();"):
        plugin(sandbox, "return 1;", "#include <stdlib.h>\n" + before
               + f'TENON_ON_LOAD() {{ if (taken++) tenon_fail("taken"); else {then} }}',
               "-L. -lname", output, ", .unloadable = true")
    said = lua(sandbox, """p.v() tenon.unload("p") os.rename("p.so", "plugins/p.so")
        print(pcall(tenon.load, "plugins/p.so"))""").stdout
    assert "crashed with SIGABRT" in said


@pytest.mark.parametrize("deed", ['fputs("warning: no greeting\\n", stderr);', 'tenon_fail("no");'])
def test_hooks_that_are_also_tried_alone_run_three_times(sandbox, deed):
    build(sandbox, "p", "plugins/p.so", hook=COUNTS + deed)
    sandbox.configure("".join(f"[plugin copy{i}]\nfrom = p\n" for i in range(19)))
    lua(sandbox, 'pcall(function() return p.v() end)')
    assert 2 * 20 < len((sandbox.path / "runs").read_text()) <= 3 * 20 + 2


def test_a_needs_hook_runs_once_in_each_of_the_two_helpers(sandbox):
    build(sandbox, "n", "plugins/n.so", hook=COUNTS, flags="")
    for place, name in enumerate("abcdefgh"):
        build(sandbox, name, f"plugins/{name}.so", hook=";", flags=SHARES * (place % 2), needs="n")
    sandbox.tenon("call", "a.v")
    assert len((sandbox.path / "runs").read_text()) <= 4
