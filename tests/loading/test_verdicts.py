"""A pass in the probe counts only where it holds, and what a hook gets wrong is reported."""

import pytest
from loading_support import COUNTS, application, compile_shared, lua, plugin, runs_in_last_of

PLACES = ["__attribute__((constructor)) void begin(void)", "TENON_ON_LOAD()"]


@pytest.mark.parametrize("place", PLACES, ids=["constructor", "hook"])
def test_a_pass_does_not_outlast_the_variable_that_it_depended_on(sandbox, place):
    before = f'#include <stdlib.h>\n{place} {{ if (!getenv("LICENCE")) abort(); }}'
    plugin(sandbox, "return 1;", before)
    sandbox.tenon("call", "p.v", env=sandbox.env | {"LICENCE": "yes"})
    assert "SIGABRT" in sandbox.tenon("call", "p.v", status=1).stderr


def test_a_pass_does_not_outlast_a_preloaded_library(sandbox):
    compile_shared(sandbox, "int ready = 1;", "libready.so")
    before = f"extern int ready __attribute__((weak)); int copy;\n{PLACES[0]} {{ copy = ready; }}"
    plugin(sandbox, "return copy;", before)
    preloaded = sandbox.env | {"LD_PRELOAD": str(sandbox.path / "libready.so")}
    assert sandbox.tenon("call", "p.v", env=preloaded).stdout == "1\n"
    assert "SIGSEGV" in sandbox.tenon("call", "p.v", status=1).stderr


def test_a_variable_that_no_plugin_reads_costs_no_probe(sandbox):
    hook = f"TENON_ON_LOAD() {{ {COUNTS} }}"
    plugin(sandbox, "return 1;", "#include <stdio.h>\n" + hook)
    for mood in ("glad", "sad"):
        sandbox.tenon("call", "p.v", env=sandbox.env | {"MOOD": mood})
    assert (sandbox.path / "runs").read_text() == "..."


def test_no_shortage_of_descriptors_lets_a_build_through_untried(sandbox):
    plugin(sandbox, "return 1;")
    plugin(sandbox, "return 2;", "TENON_ON_LOAD() { __builtin_trap(); }", output="next")
    main = """#include <stdio.h>
#include <sys/resource.h>
#include <tenon_host.h>
int main(void) {
    if (tenon_start("tenon.ini") || rename("next", "plugins/p.so")) return 1;
    for (rlim_t most = 3; most < 20; most++)
        if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, 20}) || !tenon_reload("p")) return 2;
    puts(tenon_error_message());
}"""
    application(sandbox, main)
    assert "fix its load hook" in sandbox.run("./main").stdout


@pytest.mark.parametrize(
    "shortage",
    ["raise(SIGKILL)", "setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3})"],
    ids=["killed", "no descriptors"],
)
def test_a_shortage_inside_the_helper_is_no_pass(sandbox, shortage):
    plugin(sandbox, "return 1;", PLACES[0] + " { __builtin_trap(); }")
    preloaded = f"""#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
{PLACES[0]} {{ if (!strcmp(program_invocation_short_name, "probe")) {shortage}; }}"""
    compile_shared(sandbox, preloaded, "libshort.so")
    sandbox.env["LD_PRELOAD"] = str(sandbox.path / "libshort.so")
    assert "try again" in sandbox.tenon("call", "p.v", status=1).stderr


def test_a_registration_that_fails_in_a_hook_is_reported(sandbox):
    hook = """TENON_FUNCTION(int64_t, w, (void)) { return 1; }
    TENON_ON_LOAD() { tenon_register("p.two words", TENON_FUNCTION_VALUE(w), 0); }"""
    plugin(sandbox, "return 1;", hook)
    told = "p.so: its hook could not register 'p.two words'"
    assert lua(sandbox, "return p.v()").stderr.count(told) == 1
    assert told in sandbox.tenon("check", status=1).stdout


ONLY_AT_FIRST = """#include <stdlib.h>
#include <unistd.h>
TENON_ON_LOAD() { if (access("started", F_OK) == 0) abort(); }"""
ABORTS_IF_IT_CAN_CALL = """#include <stdlib.h>
TENON_ON_LOAD() { if (!tenon_call(tenon_find("%s"), NULL, 0, NULL)) abort(); }"""


@pytest.mark.parametrize("deed, called", [("rm plugins/n.so", "n.v"),
                                          ("echo junk >j && mv j plugins/n.so", "n.v"),
                                          ("touch started", "p.v")])
def test_a_hook_is_probed_whatever_has_become_of_the_plugin_that_it_needs(sandbox, deed, called):
    for value, output in enumerate(["plugins/n.so", "n.so"]):
        plugin(sandbox, f"return {value};", ONLY_AT_FIRST, output=output, name="n")
    plugin(sandbox, "return 0;", ABORTS_IF_IT_CAN_CALL % called, "", "p.so", ', .needs = "n"')
    said = lua(sandbox, f"""n.v()
        os.rename("n.so", "plugins/n.so")
        tenon.reload("n")
        os.execute("{deed}")
        print(n.v(), select(2, pcall(tenon.load, "p.so")))""").stdout
    assert said.startswith("1\t") and "crashed with SIGABRT" in said


BOX = 'TENON_TYPE(box, (int64_t content;), .plugin = "n");\n'
USES_OF_A_TYPE = [
    BOX + "#include <stdlib.h>\nTENON_ON_LOAD() { TENON_NEW(box); abort(); }",
    'TENON_PACKED(take, "(b: n.box)") { return 0; }\n' + ABORTS_IF_IT_CAN_CALL % "p.v",
]
ONLY_IN_THE_HOST = {
    "crashes": (ONLY_AT_FIRST, ""),
    "fails": (ONLY_AT_FIRST.replace("abort()", 'tenon_fail("port in use")'), ""),
    "lacks a function": (ONLY_AT_FIRST.replace(
        "abort()", 'tenon_call(tenon_find("absent"), NULL, 0, NULL), tenon_propagate()'), ""),
    "is not probed": ("", "[plugin n]\nprobe = no\n"),
}


def load_after_its_need(sandbox, trouble, before, linked=""):
    """`linked` names the plugins that share a library."""
    hook, config = ONLY_IN_THE_HOST[trouble]
    flags = {name: "-Wl,--no-as-needed -lz" * (name in linked) for name in "nop"}
    sandbox.configure(config)
    plugin(sandbox, "return 1;", BOX + hook, flags["n"], "plugins/n.so", name="n")
    plugin(sandbox, "return 1;", "", flags["o"], "plugins/o.so", name="o")
    plugin(sandbox, "return 2;", before, flags["p"], "p.so", ', .needs = "n"')
    script = 'n.v() o.v() os.execute("touch started") print(pcall(tenon.load, "p.so"))'
    return lua(sandbox, script).stdout


@pytest.mark.parametrize("trouble", ONLY_IN_THE_HOST)
@pytest.mark.parametrize("use", USES_OF_A_TYPE, ids=["fields", "name"])
def test_a_hook_is_probed_though_the_helper_lacks_the_owner_of_a_type(sandbox, trouble, use):
    assert "crashed with SIGABRT" in load_after_its_need(sandbox, trouble, use)


@pytest.mark.parametrize("linked", ["", "op", "np"])
@pytest.mark.parametrize("trouble", ["crashes", "fails", "lacks a function"])
def test_a_hook_can_rely_on_a_need_whose_own_cannot_run_twice(sandbox, trouble, linked):
    relies = (ABORTS_IF_IT_CAN_CALL % "n.v").replace("!", "")
    assert load_after_its_need(sandbox, trouble, relies, linked).startswith("true")


WANTS_DATA = """#include <stdlib.h>
#include <unistd.h>
TENON_ON_LOAD() { if (access("data", F_OK) != 0) tenon_fail_as(KIND, "no data"); else %s; }"""


@pytest.mark.parametrize("failing", ["n", "p"])
@pytest.mark.parametrize("kind", ["TENON_FAILED", "TENON_ERROR_NOT_FOUND"])
@pytest.mark.parametrize("flags", ["", "-Wl,--no-as-needed -lz"], ids=["alone", "in company"])
def test_a_hook_is_probed_again_once_a_failure_is_out_of_its_way(sandbox, failing, kind, flags):
    flags += f" -DKIND={kind}"
    hooks = {"n": (WANTS_DATA % "{}", ABORTS_IF_IT_CAN_CALL % "n.v"),
             "p": ("", WANTS_DATA % "abort()")}[failing]
    plugin(sandbox, "return 1;", hooks[0], flags, "plugins/n.so", name="n")
    plugin(sandbox, "return 2;", hooks[1], flags, "plugins/p.so", ', .needs = "n"')
    assert "no data" in sandbox.tenon("call", "p.v", status=1).stderr
    (sandbox.path / "data").touch()
    assert "crashed with SIGABRT" in sandbox.tenon("call", "p.v", status=1).stderr


STARTS = '#include <tenon_host.h>\nint main(void) { return tenon_start("tenon.ini"); }'


def test_a_failed_hook_costs_the_users_of_other_libraries_no_probe(sandbox):
    counts = f"TENON_ON_LOAD() {{ {COUNTS} }}"
    hooks = {"a": 'TENON_ON_LOAD() { tenon_fail("no"); }', "p": "#include <stdio.h>\n" + counts}
    for library, names in ("libx.so", "ab"), ("liby.so", "cp"):
        compile_shared(sandbox, "int unused;", library)
        for name in names:
            plugin(sandbox, "return 1;", hooks.get(name, ""),
                   f"-Wl,--no-as-needed -L. -l:{library}", f"plugins/{name}.so", name=name)
    sandbox.env["LD_LIBRARY_PATH"] = str(sandbox.path)
    application(sandbox, STARTS)
    assert runs_in_last_of(sandbox, 3) == "."


def test_a_hook_that_lacks_a_function_runs_once_in_each_helper(sandbox):
    starts_a_thread = """#include <pthread.h>
        #include <unistd.h>
        static void *idle(void *unused) { pause(); return unused; }
        TENON_ON_LOAD() { pthread_t thread; pthread_create(&thread, NULL, idle, NULL); }"""
    runs_once = """#include <assert.h>
        TENON_ON_LOAD() {
            static int runs;
            assert(!runs++);
            if (tenon_call(tenon_find("absent"), NULL, 0, NULL)) tenon_propagate();
        }"""
    plugin(sandbox, "return 1;", starts_a_thread, output="plugins/n.so", name="n")
    plugin(sandbox, "return 2;", runs_once, fields=', .needs = "n"')
    said = sandbox.tenon("call", "p.v", status=1).stderr
    assert "absent" in said and "crashed" not in said


def test_a_stand_in_does_not_run_the_constructors_again(sandbox):
    compile_shared(sandbox, "#include <assert.h>\nvoid enrol(int who) { static int seen[2]; "
                   "assert(!seen[who]++); }", "libroll.so")
    sandbox.env["LD_LIBRARY_PATH"] = str(sandbox.path)
    enrols = "void enrol(int);\n" + PLACES[0] + " { enrol(%d); }\n"
    relies = (ABORTS_IF_IT_CAN_CALL % "n.v").replace("!", "")
    plugin(sandbox, "return 1;", enrols % 0 + ONLY_IN_THE_HOST["fails"][0], "-L. -lroll",
           "plugins/n.so", name="n")
    plugin(sandbox, "return 2;", enrols % 1 + relies, "-L. -lroll", "p.so", ', .needs = "n"')
    script = 'n.v() os.execute("touch started; rm -r cache") print(pcall(tenon.load, "p.so"))'
    assert lua(sandbox, script).stdout.startswith("true")


def test_a_hook_is_probed_with_the_build_of_its_need_that_will_serve(sandbox):
    linked = "-Wl,--no-as-needed -lz"
    box = 'TENON_TYPE(box, (int64_t content[SIZE];), .plugin = "n", .version = 1);\n'
    plugin(sandbox, "return 1;", box, linked + " -DSIZE=1", "plugins/n.so", name="n")
    plugin(sandbox, "return 2;", box, "-DSIZE=2", "n.so", name="n")
    plugin(sandbox, "return 3;", box + ONLY_AT_FIRST, linked + " -DSIZE=2", "p.so",
           ', .needs = "n"')
    said = lua(sandbox, """n.v()
        os.execute("touch started; mv n.so plugins")
        print(pcall(tenon.load, "plugins/n.so", "p.so"))""").stdout
    assert "crashed with SIGABRT" in said
