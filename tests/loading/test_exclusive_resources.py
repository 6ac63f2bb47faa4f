"""A lock that a plugin takes is free again when its successor asks for it."""

import pytest
from loading_support import application, lua, plugin

PRELUDE = """#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
static int take(void) {
    int file = open("lock", O_CREAT | O_RDWR, 0600);
    if (flock(file, LOCK_EX | LOCK_NB)) close(file), tenon_fail("locked");
    return file;
}
"""
OWNS = PRELUDE + """
TENON_STATE(owned, (int file;));
TENON_ON_CREATE(owned) { self->file = take(); }
TENON_ON_DESTROY(owned) { close(self->file); close(creat("destroyed", 0600)); }
TENON_FUNCTION(void, nap, (int ms)) {
    close(creat("napping", 0600));
    for (int i = 0; i < ms && access("wake", F_OK) != 0; i++) usleep(1000);
}
"""
NAPS_AND_THEN = """#include <pthread.h>
#include <stdio.h>
#include <tenon_host.h>
#include <unistd.h>
static void *nap(void *none) {
    tenon_call(tenon_find("p.nap"), (tenon_value[]){tenon_int(%d)}, 1, NULL);
    return none;
}
int main(void) {
    pthread_t thread;
    if (tenon_start("tenon.ini") || pthread_create(&thread, NULL, nap, NULL)) return 2;
    while (access("napping", F_OK) != 0) usleep(1000);
    %s
}"""
SERVES = 'return tenon_call(tenon_find("p.v"), NULL, 0, NULL);'


@pytest.mark.parametrize("config", ["", "isolate = yes\n"], ids=["here", "isolated"])
@pytest.mark.parametrize("then", [
    f'if (tenon_unload("p") || tenon_reload("p")) return 3; {SERVES}',
    f'tenon_stop(); if (tenon_start("tenon.ini")) return 3; {SERVES}',
    "tenon_stop(); return 0;",
], ids=["unload", "restart", "exit"])
def test_a_running_call_ends_and_the_state_goes_before_an_unload_returns(sandbox, config, then):
    sandbox.configure(config)
    plugin(sandbox, "return 1;", OWNS)
    application(sandbox, NAPS_AND_THEN % (200, then))
    assert sandbox.run("./main").stderr == "" and (sandbox.path / "destroyed").exists()


def test_an_unload_gives_up_on_a_long_call_and_says_so(sandbox):
    plugin(sandbox, "return 1;", OWNS)
    application(sandbox, NAPS_AND_THEN % (60_000, """
        if (tenon_unload("p") || access("destroyed", F_OK) == 0) return 3;
        fclose(fopen("wake", "w"));
        pthread_join(thread, NULL);
        tenon_stop();"""))
    said = sandbox.run("./main").stderr
    assert said.count("'p': a call is still running") == 1 and (sandbox.path / "destroyed").exists()


def test_a_plugin_that_unloads_itself_is_not_waited_for(sandbox):
    plugin(sandbox, '''tenon_value name = tenon_string("p");
        return tenon_call(tenon_find("tenon.unload"), &name, 1, NULL);''', OWNS)
    said = sandbox.tenon("call", "p.v")
    assert (said.stdout, said.stderr) == ("0\n", "") and (sandbox.path / "destroyed").exists()


def test_a_renamed_instance_takes_over_and_other_failures_are_still_reported(sandbox):
    plugin(sandbox, "return 1;", OWNS)
    (sandbox.plugins / "bad.so").write_text("refused long ago")
    sandbox.configure("[plugin p]\nenabled = no\n[plugin one]\nfrom = p\n")
    said = lua(sandbox, """one.v()
        os.execute("sed -i s/one/two/ tenon.ini")
        print(pcall(tenon.rescan), two.v())
        os.execute("sed -i s/two/six/ tenon.ini")
        os.execute("(echo '[plugin ten]'; echo 'from = p') >> tenon.ini")
        print(select(2, pcall(tenon.rescan)))""").stdout.splitlines()
    assert said[0] == "true\t1" and "instance 'ten'" in said[1] and "locked" in said[1]


def test_unloading_destroys_the_state_that_was_kept_for_a_vanished_file(sandbox):
    plugin(sandbox, "return 1;", OWNS)
    plugin(sandbox, "return 2;", OWNS, output="q.so", name="q")
    said = lua(sandbox, """p.v() os.remove("plugins/p.so") tenon.rescan()
        print((pcall(tenon.load, "q.so")))
        tenon.unload("p") tenon.load("q.so") print(q.v())""").stdout
    assert said.split() == ["false", "2"]


def test_the_child_of_a_hook_in_the_probe_is_dead_before_the_host_loads(sandbox):
    plugin(sandbox, "return 1;", PRELUDE + """TENON_ON_LOAD() {
        int ready[2];
        take();
        if (!strstr(program_invocation_name, "probe") || pipe(ready)) return;
        if (fork() == 0) {
            memset(malloc(200 << 20), 1, 200 << 20); /* which takes a while to give back */
            write(ready[1], "", 1);
            pause();
        }
        read(ready[0], ready, 1);
    }""", "-include errno.h")
    assert sandbox.tenon("call", "p.v").stdout == "1\n"


@pytest.mark.parametrize("config", ["", "isolate = yes\n"], ids=["here", "isolated"])
@pytest.mark.parametrize("change", ['(tenon_reload("p") && tenon_reload("p"))', "tenon_rescan()"])
def test_a_build_on_trial_gives_up_its_new_state_for_the_next(sandbox, config, change):
    sandbox.configure("[plugin p]\ntrial = 50%\n" + config)
    plugin(sandbox, "return 1;")
    for value in 2, 3:
        plugin(sandbox, f"return {value};", OWNS, output=f"{value}.so")
    application(sandbox, """#include <stdio.h>
        #include <tenon_host.h>
        #include <unistd.h>
        int main(void) {
            tenon_value got = tenon_nil();
            if (tenon_start("tenon.ini") || rename("2.so", "plugins/p.so") || CHANGE ||
                rename("3.so", "plugins/p.so") || CHANGE || AGAIN) return 2;
            for (int i = 0; i < 10000 && tenon_as_int(got) != 3; i++, usleep(1000))
                tenon_call(tenon_find("p.v"), NULL, 0, &got);
            return tenon_as_int(got) != 3;
        }""".replace("CHANGE", change).replace("AGAIN", "0" if config else 'tenon_reload("p")'))
    assert sandbox.run("./main").stderr.count("locked") <= 1


def test_a_long_call_in_one_plugin_does_not_cost_another_its_hooks(sandbox):
    plugin(sandbox, "return 1;", OWNS)
    plugin(sandbox, 'close(creat("asleep", 0600)); return pause();',
           PRELUDE + "TENON_ON_UNLOAD() {}", output="plugins/z.so", name="z")
    application(sandbox, """#include <pthread.h>
        #include <tenon_host.h>
        #include <unistd.h>
        static void *call(void *name) {
            size_t count = *(char *)name == 'p';
            while (!tenon_call(tenon_find(name), (tenon_value[]){tenon_int(20)}, count, NULL));
            return name;
        }
        int main(void) {
            pthread_t thread;
            if (tenon_start("tenon.ini") || pthread_create(&thread, NULL, call, "z.v") ||
                pthread_create(&thread, NULL, call, "p.nap")) return 2;
            while (access("asleep", F_OK) || access("napping", F_OK)) usleep(1000);
            tenon_stop();
            return access("destroyed", F_OK);
        }""")
    assert "'z': a call is still running" in sandbox.run("./main").stderr


TICKS = """#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
typedef struct { pthread_t thread; volatile int stops, has_failed; } ticker;
static void *tick(void *data) {
    for (ticker *t = data; !t->stops; usleep(100))
        if (tenon_call(tenon_find("p.v"), NULL, 0, NULL))
            fputs(tenon_error_message(), stderr), t->has_failed = 1;
    return NULL;
}
"""


def test_an_upgrade_hook_can_join_a_thread_that_is_waiting_to_call(sandbox):
    plugin(sandbox, "return 1;", TICKS + """static ticker own;
        TENON_STATE(kept, (ticker *t;), .version = 1);
        TENON_ON_CREATE(kept) {
            self->t = &own;
            pthread_create(&own.thread, NULL, tick, &own);
            while (!own.has_failed) usleep(1000);
        }""", "-g")
    plugin(sandbox, "return 2;", TICKS + """TENON_STATE(kept, (int none;), .version = 2);
        TENON_ON_UPGRADE(kept, (ticker *t;), .version = 1) {
            usleep(200000);
            old->t->stops = 1;
            pthread_join(old->t->thread, NULL);
        }""", "-g", "p.so")
    said = lua(sandbox, 'os.rename("p.so", "plugins/p.so") tenon.reload("p") print(p.v())')
    assert "still loading" in said.stderr and "waiting for this thread to end" in said.stderr
    assert said.stdout == "2\n"
