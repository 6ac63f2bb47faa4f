"""Workers of pools and clusters run the sender's builds, or fail."""

import sys

import pytest

PRELUDE = """
import os, tenon
from tenon import fn
def by_name(a):
    return tenon.fn.hello.add(a, 0)
def root(x):
    return fn.sqrt(x)
def rebuild(file):
    os.replace(file, "plugins/hello.so")
def refusal(action, *args):
    try:
        return action(*args)
    except tenon.Error as error:
        return str(error)
if __name__ == "__main__":"""


def run(sandbox, code, module=""):
    for bonus in 100, 200:
        sandbox.plugin("hello.c", f"-DBONUS={bonus}").rename(sandbox.path / f"{bonus}.so")
    sandbox.plugin("hello.c")
    sandbox.configure("[aliases]\nplus = hello.add\n")
    (sandbox.path / "job.py").write_text(module + PRELUDE + code)
    env = {name: value for name, value in sandbox.env.items() if name != "TENON_CONFIG"}
    sandbox.run(sys.executable, "job.py", env=env)


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_pool_follows_its_parent(sandbox, method):
    run(sandbox, f"""
        import concurrent.futures, multiprocessing
        tenon.start("tenon.ini")
        assert by_name(1) == 1
        context = multiprocessing.get_context("{method}")
        with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
            there = lambda *call: pool.submit(*call).result()
            assert there(by_name, 1) == 1 and there(fn.plus, 1, 2) == 3
            rebuild("100.so")
            assert there(by_name, 1) == 1
            tenon.reload("hello")
            assert there(by_name, 1) == 101 and there(fn.hello.add, 1, 2) == 103

            rebuild("200.so")
            tenon.reload("hello")
            with open("plugins/hello.so", "ab") as file:
                file.write(b"newer than the sender's")
            assert "no longer the sender's build" in refusal(there, fn.hello.add, 1, 2)
            tenon.rescan()
            assert there(fn.hello.add, 1, 2) == 203

            tenon.register("sqrt", lambda x: -1.0, override=True)
            assert "'sqrt', and that cannot follow" in refusal(there, root, 4.0)
            tenon.remove("sqrt")
            assert there(root, 4.0) == 2.0
    """)


HOLDER = """
import tenon
held = {"at import": tenon.find("hello.add"), "by attribute": tenon.fn.hello.add}
def initialize(given):
    held.update({"in the initializer": tenon.find("hello.add"), "as its argument": given})
def answers():
    return {way: add(1, 2) for way, add in held.items()}
def answer(way):
    return held[way](1, 2)
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_functions_that_a_worker_holds_follow_the_parent(sandbox, method):
    (sandbox.path / "holder.py").write_text(HOLDER)
    run(sandbox, f"""
        import concurrent.futures, multiprocessing, shutil
        tenon.start("tenon.ini")
        import holder
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("{method}"),
                                                    holder.initialize, [fn.hello.add]) as pool:
            first = pool.submit(holder.answers).result()
            assert list(first.values()) == [3] * 4
            for way, bonus in zip(first, [100, 200, 100, 200]):
                rebuild(shutil.copy(f"{{bonus}}.so", "next.so"))
                tenon.reload("hello")
                assert pool.submit(holder.answer, way).result() == bonus + 3, way
    """)


SITE = """
import tenon
tenon.load_inline('''#include <tenon.h>
    TENON_PLUGIN(.name = "site");
    TENON_INTERFACE(limit);
    TENON_MEMBER(limit, int, of, (int asked));''')
class Cap:
    def __init__(self, most):
        self.most = most
    def of(self, asked):
        return min(asked, self.most)
tenon.implement("limit", Cap(10))
def limits():
    return tenon.fn.limit.of(50)
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_an_implementation_follows_or_is_an_error(sandbox, method):
    run(sandbox, f"""
        import concurrent.futures, multiprocessing
        context = multiprocessing.get_context("{method}")
        with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
            there = lambda *call: pool.submit(*call).result()
            assert there(limits) == {{"Cap": 10}}
            tenon.implement("limit", Cap(20), name="Other")
            assert "'Other' of the interface 'limit', and that" in refusal(there, limits)
            tenon.unimplement("limit", "Other")
            tenon.unimplement("limit", Cap)
            assert there(limits) == {{}}
            tenon.implement("limit", Cap(20))
            assert "'Cap' of the interface" in refusal(there, fn.limit.of, 50)
    """, SITE)


def plugin_with_a_library(sandbox):
    """`outer.get` gives 1 from lib/libinner.so. With inner2.so in its place, it would give 2."""
    (sandbox.path / "lib").mkdir()
    for value, output in (1, "lib/libinner.so"), (2, "inner2.so"):
        sandbox.run("cc", "-shared", "-fPIC", "-xc", "-", "-o", output,
                    input=f"int inner(void) {{ return {value}; }}")
    sandbox.run("cc", "-shared", "-fPIC", "-I", sandbox.build / "include", "-xc", "-", "-Llib",
                "-linner", "-Wl,-rpath,$ORIGIN/../lib", "-o", "plugins/outer.so",
                input='#include <tenon.h>\nTENON_PLUGIN(.name = "outer"); int inner(void);'
                      "TENON_FUNCTION(int, get, (void)) { return inner(); }")


def test_a_worker_refuses_another_version_of_a_private_library(sandbox):
    plugin_with_a_library(sandbox)
    run(sandbox, """
        import multiprocessing
        tenon.start("tenon.ini")
        def there(function):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                return pool.apply(function)
        assert there(fn.outer.get) == 1
        os.replace("inner2.so", "lib/libinner.so")
        assert "libinner.so is no longer the sender's" in refusal(there, fn.outer.get)
    """)


def test_another_version_of_tenon_refuses_functions_but_reads_data(sandbox):
    sandbox.python("""if True:
        import pickle, tenon
        tenon._native.version = "0.0.7"
        with open("sent", "wb") as file:
            pickle.dump((tenon.fn.matrix([[4]]), tenon.fn.sqrt), file)
    """)
    done = sandbox.python("""if True:
        import pickle
        m, sqrt = pickle.load(open("sent", "rb"))
        print(m.tolist())
        sqrt(m)
    """, status=1)
    assert done.stdout == "[[4.0]]\n" and "the sender has 0.0.7" in done.stderr


def test_joblib_follows_reloads_and_inline_plugins(sandbox):
    pytest.importorskip("joblib")
    run(sandbox, """
        from joblib import Parallel, delayed
        tenon.start("tenon.ini")
        def answers():
            ways = fn.hello.add, lambda a, b: fn.plus(a, b), lambda a, b: tenon.fn.plus(a, b)
            return set(Parallel(2)(delayed(way)(1, 2) for way in ways * 4))
        assert answers() == {3}
        rebuild("100.so")
        tenon.reload("hello")
        assert answers() == {103}
        for value in 1, 2:
            cell = tenon.load_inline('#include <tenon.h>\\nTENON_PLUGIN(.name = "cell");'
                                     'TENON_FUNCTION(int, get, (int a)) { return a * %d; }' % value)
            assert Parallel(2)(delayed(cell.get)(5) for _ in range(4)) == [5 * value] * 4
    """)


def test_a_cluster_without_the_files_gets_them(sandbox):
    plugin_with_a_library(sandbox)
    run(sandbox, """
        import shutil, subprocess, sys
        from distributed import Client, Scheduler, SpecCluster
        local = dict(host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0")
        workers = []
        def join(name):
            os.mkdir(name)
            workers.append(subprocess.Popen(
                [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address,
                 "--name", name, "--no-nanny", "--nthreads", "2", "--host", "127.0.0.1",
                 "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--local-directory", "."],
                cwd=name))
            client.wait_for_workers(len(workers), timeout=60)
        def on(name, *call):
            return client.submit(*call, workers=[name], pure=False).result()
        scheduler = dict(cls=Scheduler, options=dict(local, port=0))
        with SpecCluster({}, scheduler) as cluster, Client(cluster) as client:
            try:
                tenon.start("tenon.ini")
                join("early")
                tenon.share(client)
                assert on("early", fn.plus, 1, 2) == 3
                gate = client.submit(int, 1, workers=["late"], pure=False)
                waiting = client.submit(fn.plus, gate, 2, workers=["early"])
                assert on("early", int) == 0  # by now the scheduler has both
                rebuild("100.so")
                tenon.reload("hello")
                rebuild("200.so")
                tenon.reload("hello")
                tenon.rollback("hello")
                os.remove("tenon.ini")
                shutil.rmtree("plugins")
                shutil.rmtree("lib")
                join("late")
                assert waiting.result() == 3
                for name in "early", "late":
                    assert on(name, fn.plus, 1, 2) == 103 and on(name, by_name, 1) == 101
                    assert on(name, fn.outer.get) == 1
                    file = on(name, lambda: tenon.plugins("hello")[0]["file"])
                    assert file.startswith(os.path.abspath(name)), file
            finally:
                for worker in workers:
                    worker.kill()
                    worker.wait()
    """)


def test_pickling_on_another_thread_does_not_wait_for_a_delivery(sandbox):
    run(sandbox, """
        import concurrent.futures, pickle
        tenon.start("tenon.ini")
        add, sent = fn.hello.add, []
        with concurrent.futures.ThreadPoolExecutor(1) as thread:
            tenon._description.followers.append(
                lambda _: sent.append(thread.submit(pickle.dumps, add).result(10)))
            rebuild("100.so")
            tenon.reload("hello")
            tenon._description.followers.clear()
        build = tenon.plugins("hello")[0]["build"].encode()
        assert len(sent) == 1 and build not in sent[0] and build in pickle.dumps(add)
    """)


def test_a_refusal_does_not_kill_the_worker_that_unpickles_the_task(sandbox):
    run(sandbox, """
        import concurrent.futures, multiprocessing
        tenon.start("tenon.ini")
        m, table = fn.matrix([[4, 9]]), fn.frame({"a": [1]})
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            there = lambda *call: pool.submit(*call).result()
            assert there(root, 4.0) == 2
            tenon.register("sqrt", lambda x: -1.0, override=True)
            for call in (root, m), (m.get, 1, 2), (table.names,):
                assert "cannot follow" in refusal(there, *call)
            tenon.remove("sqrt")
            assert there(m.get, 1, 2) == 9 and there(table.names) == ["a"]
    """)


def test_a_rescan_makes_sure_of_a_watched_build(sandbox):
    run(sandbox, """
        tenon.start("tenon.ini", watch=True)
        for bonus in 100, 200:
            rebuild(f"{bonus}.so")
            tenon.rescan()
            assert fn.hello.add(0, 0) == bonus
    """)


def test_a_cell_can_be_run_again(sandbox):
    run(sandbox, """
        assert fn.sqrt(4.0) == 2.0
        for answer in 1, 2:
            tenon.start(plugin_dirs=["plugins"])
            exec(f"@tenon.register('app.answer')\\ndef answer_of(): return {answer}")
            assert fn.app.answer() == answer and fn.hello.add(1, 2) == 3
        assert "app.answer" in refusal(tenon.register, "app.answer", abs)
        assert fn.app.answer() == 2
    """)


def test_the_host_is_asked_once_for_a_change_however_many_plugins_it_has(sandbox):
    run(sandbox, """
        with open("tenon.ini", "a") as file:
            file.writelines(f"[plugin copy{i}]\\nfrom = hello\\n" for i in range(20))
        tenon.start("tenon.ini")
        before = tenon._description.latest["builds"]
        asked, ask = [], tenon._native.ask
        tenon._native.ask = lambda name, *rest: asked.append(name) or ask(name, *rest)
        rebuild("100.so")
        tenon.reload("hello")
        tenon.register("app.same", lambda x: x)
        assert asked.count("tenon.plugins") == 1 and fn.copy19.add(1, 2) == 103
        now = tenon._host.describe()
        assert now["builds"] != before and list(now["registered"]) == [("", "app.same")]
    """)


def test_what_is_written_for_workers_grows_with_the_registrations(sandbox):
    run(sandbox, """
        import marshal
        tenon.start("tenon.ini")
        sizes, dumps = [], marshal.dumps
        marshal.dumps = lambda record: sizes.append(len(dumps(record))) or dumps(record)
        for i in range(500):
            tenon.register(f"app.f{i}", abs)
        assert sum(sizes) < 6 * len(dumps(tenon._host.describe()))
    """)


def test_a_pool_hears_of_each_registration_among_many(sandbox):
    run(sandbox, """
        import concurrent.futures, multiprocessing
        tenon.start("tenon.ini")
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            there = lambda *call: pool.submit(*call).result()
            assert there(root, 4.0) == 2
            for i in range(100):
                tenon.register(f"app.f{i}", abs)
                tenon.register("sqrt", lambda x: -1.0, override=True)
                assert "cannot follow" in refusal(there, root, 4.0)
                tenon.remove("sqrt")
                assert there(root, 4.0) == 2
            tenon.register("sqrt", lambda x: -1.0, override=True)
            with multiprocessing.get_context("fork").Pool(1) as inheriting:
                assert inheriting.apply(root, [4.0]) == -1
                tenon.remove("sqrt")
                assert inheriting.apply(root, [4.0]) == 2
    """)


def test_a_pool_follows_a_lazy_plugin_whose_file_the_watcher_has_seen(sandbox):
    run(sandbox, """
        import multiprocessing, queue
        text = open("tenon.ini").read()
        with open("tenon.ini", "w") as file:
            file.write(text.replace("[host]", "[host]\\nload = lazy"))
        tenon.start("tenon.ini", watch=True)
        events = queue.Queue()
        tenon.subscribe(lambda event, plugin, detail: events.put((event, plugin)))
        rebuild("100.so")
        assert events.get(timeout=20) == ("listed", "hello")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            assert pool.apply(by_name, (1,)) == 101
    """)


def test_dask_takes_a_function_for_another_once_its_plugin_is_reloaded(sandbox):
    run(sandbox, """
        from dask.base import tokenize
        tenon.start("tenon.ini")
        add = fn.hello.add
        wrapper = lambda a: add(a, 1)
        tokens = lambda: [tokenize(each, 1) for each in (add, fn.plus, fn.hello, wrapper)]
        before = tokens()
        assert tokens() == before and len(set(before)) == 4
        rebuild("100.so")
        tenon.reload("hello")
        assert not set(tokens()) & set(before)
    """)


def test_a_forked_worker_ends_a_trial_when_its_parent_does(sandbox):
    run(sandbox, """
        import multiprocessing
        with open("tenon.ini", "a") as file:
            file.write("[plugin hello]\\ntrial = 50%\\n")
        tenon.start("tenon.ini")
        rebuild("100.so")
        tenon.reload("hello")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert set(pool.map(by_name, [1] * 200)) == {1, 101}
            tenon.rollback("hello")
            assert set(pool.map(by_name, [1] * 200)) == {1}
    """)


def test_overrides_are_told_apart_by_the_data_that_they_hold(sandbox):
    run(sandbox, """
        import datetime, decimal, pathlib, numpy
        from tenon._definitions import definition_of
        class Scale:
            def __init__(self, by):
                self.by, self.itself = by, self
            def times(self, x):
                return x * self.by
        def looped(by):
            items = [by]
            items += [items] * 50
            return items
        capturing = lambda value: lambda x: value
        for make in (numpy.int64, numpy.float32, numpy.ones, decimal.Decimal, complex, looped,
                     Scale, lambda by: {"k": {by}}, lambda by: pathlib.Path(str(by)),
                     lambda by: dict.fromkeys(range(9000), by), lambda by: [[by] * 130] * 130,
                     lambda by: {(by,) * 200}, lambda by: ([0] * 49990, [[Scale(by)]]),
                     lambda by: datetime.date(2020, 1, by), lambda by: ([0] * 60000, 60000)[by - 1],
                     lambda by: numpy.array([str(by)] * 30000, object),
                     lambda by: [numpy.full(20000, by)] * 3,
                     lambda by: ([(i, i) for i in range(30000)], [(lambda: 1, lambda: 2)[by - 1]]),
                     lambda by: ([(i, i) for i in range(30000)], [(0, 0, by)]),
                     lambda by: Scale(by).times, lambda by: (numpy.sin, numpy.cos)[by - 1]):
            one, same, other = (definition_of(capturing(make(by))) for by in (1, 1, 2))
            assert one == same != other, make
        import ctypes, threading
        from unittest.mock import Mock
        for make in (lambda: ctypes.CDLL("libm.so.6"), lambda: Mock(spec=dict),
                     lambda: threading.Thread(), lambda: [[0] * 5000] * 1000):
            assert definition_of(capturing(make())) == definition_of(capturing(make()))
        def large(order):
            return {name: [name] * 20000 for name in order}
        def ring(order):
            nodes = {name: [name] for name in order}
            for name, following in zip("abc", "bca"):
                nodes[name].append(nodes[following])
            return nodes
        for one, same in [(large("abc"), large("cba")), (ring("abc"), ring("cba")),
                          ([[1] * 300] * 300, [[1] * 300 for _ in range(300)])]:
            assert definition_of(capturing(one)) == definition_of(capturing(same))
    """)
