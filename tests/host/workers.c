/* What a plugin can do, it can do in a worker. The loop tests run in the host first, and then
 * isolated. */
#include "../fixtures/judge.h"
#include "callers.h"
#include "processes.h"
#include "shorthand.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TENON_APPLICATION(.name = "court");
TENON_STRUCT(parcel, (int weight; char label[16];));

#define ISOLATED "isolate = yes\n"
#define EITHER_WAY(more) (_i ? ISOLATED more : more)

#define ASSERT_REFUSED(status, part)             \
    do {                                         \
        ck_assert_int_ne(status, TENON_OK);      \
        ASSERT_HAS(tenon_error_message(), part); \
    } while (0)

static void install(const char *flags)
{
    build_plugin("porter.c", flags, "plugins/porter.so");
}

static const char *text_of(tenon_value v)
{
    return tenon_as_string(kept(tenon_text(v)));
}

static tenon_status edit_config(const char *text)
{
    write_config(text);
    return tenon_rescan();
}

static tenon_value function_named(const char *name)
{
    return tenon_function_value(tenon_find(name));
}

START_TEST(only_a_worker_maps_an_isolated_plugin)
{
    install("");
    start_host(ISOLATED "probe = no\n");
    int64_t process = CALL_INT("porter.process");
    ck_assert_int_ne(process, getpid());
    shell("! grep ' r.xp .*porter' /proc/%d/maps && grep -q ' r.xp .*porter' /proc/%d/maps",
          getpid(), (int)process);
    ck_assert_int_eq(int_of(plugin_field("porter", "process")), process);
    ck_assert(tenon_as_float(plugin_field("porter", "memory_mib")) > 0);
    ck_assert_int_eq(int_of(plugin_field("porter", "restarts")), 0);
    tenon_stop();
    ck_assert(has_ended(process));
    ck_assert_str_eq(logged() + strlen(logged()) - strlen("build 1 unloaded\n"),
                     "build 1 unloaded\n");
    await_mappings(getpid(), "tenon-channel", 0);
}

START_TEST(arguments_are_bound_as_in_the_host)
{
    install("");
    start_host(EITHER_WAY(""));
    ck_assert_int_eq(CALL_INT("porter.add", tenon_int(1)), 11);
    ck_assert_int_eq(
        CALL_INT("porter.add", tenon_named("b", tenon_float(2)), tenon_named("a", tenon_int(1))),
        3);
    ck_assert_int_eq(CALL_INT("porter.pick", tenon_int(1), tenon_int(2)), 103);
    ck_assert_int_eq(
        CALL_INT("porter.pick", tenon_named("b", tenon_int(1)), tenon_named("c", tenon_int(2))),
        203);
    ck_assert_str_eq(text_of(CALL("porter.listed", tenon_named("x", STRING("y")))), "[x = \"y\"]");
    ck_assert_int_eq(CALL("porter.nothing").kind, TENON_KIND_NIL);
    ck_assert_int_eq(tenon_as_symbol(CALL("porter.symbol")), tenon_intern("total"));
    ASSERT_HAS(tenon_as_string(CALL("porter.folder")), "/plugins");
    ASSERT_HAS(CALL_FAILS("porter.add", STRING("x")), "porter.add: parameter 'a'");
    ck_assert_int_eq(CALL_INT("porter.registered", tenon_int(4)), 5);
    CALL("porter.say", STRING("hello from afar"));
    ASSERT_HAS(logged(), "hello from afar");
}

START_TEST(errors_keep_their_kind_fields_and_trace)
{
    install("");
    start_host(EITHER_WAY(""));
    ck_assert_str_eq(CALL_FAILS("porter.refuse", tenon_int(TENON_ERROR_RANGE)),
                     "porter.refuse: not today");
    ck_assert_int_eq(tenon_error_kind(), TENON_ERROR_RANGE);
    ck_assert_str_eq(tenon_error_field("reason"), "not today");
    ck_assert_str_eq(CALL_FAILS("porter.call", STRING("porter.apply"),
                                function_named("porter.refuse"), tenon_int(77)),
                     "porter.refuse: not today");
    ck_assert_int_eq(tenon_error_kind(), 77);
    ck_assert_str_eq(tenon_error_trace(), "porter.refuse\nporter.apply\nporter.call");
    ASSERT_HAS(CALL_FAILS("porter.call", STRING("porter.ad")),
               "porter.call: no function is named 'porter.ad'");
    ck_assert_str_eq(tenon_error_field("suggestion"), "porter.add");
}

static tenon_status fail_with_cause(void *cause, const tenon_value *args, size_t count,
                                    tenon_value *result)
{
    (void)args, (void)count, (void)result;
    tenon_fail("raised");
    tenon_release(tenon_error_swap_cause(tenon_retain(*(tenon_value *)cause)));
    return TENON_FAILED;
}

START_TEST(the_cause_of_a_callbacks_error_comes_back_as_itself)
{
    install("");
    start_host(EITHER_WAY(""));
    tenon_value cause = LIST(tenon_pointer(&cause));
    CALL_FAILS("porter.apply",
               kept(tenon_closure(&(tenon_function_info){.call = fail_with_cause}, &cause, NULL)));
    ck_assert_ptr_eq(kept(tenon_error_swap_cause(tenon_nil())).pointer_, cause.pointer_);
}

START_TEST(a_types_layout_is_listed)
{
    install("");
    start_host(EITHER_WAY(""));
    tenon_value row = tenon_item(CALL("tenon.types", STRING("porter.box")), 0);
    ck_assert_int_eq(int_of(tenon_get(row, "size")), sizeof(int64_t));
    ck_assert_str_eq(tenon_as_string(tenon_get(row, "fields")), "int64_t content;");
}

START_TEST(objects_and_closures_cross_as_references)
{
    install("");
    start_host(EITHER_WAY(""));
    tenon_value box = CALL("porter.pack", tenon_int(7)), adder = CALL("porter.adder");
    ck_assert_str_eq(tenon_type_name(box), "porter.box");
    ck_assert_int_eq(CALL_INT("porter.box.open", box), 7);
    ck_assert_str_eq(text_of(LIST(tenon_retain(box))), "[full]");
    ck_assert_str_eq(tenon_as_string(CALL("porter.show", box)), "full");
    ck_assert(tenon_equal(box, CALL("porter.echo", box)));
    ck_assert(!tenon_equal(box, CALL("porter.pack", tenon_int(7))));
    ck_assert_uint_eq(tenon_identity(adder), tenon_identity(CALL("porter.echo", adder)));
    tenon_value sum;
    ASSERT_OK(tenon_call(tenon_as_function(adder), (tenon_value[]){tenon_float(2)}, 1, &sum));
    ck_assert_int_eq(int_of(sum), 3);
    ck_assert_int_eq(CALL_INT("porter.apply", adder, tenon_int(5)), 6);
    ck_assert_int_eq(CALL_INT("porter.alive"), 3);
    release_kept();
    ck_assert_int_eq(CALL_INT("porter.alive"), 0);
}

static void count_up(void *count)
{
    ++*(int *)count;
}

static tenon_status do_nothing(void *data, const tenon_value *args, size_t count,
                               tenon_value *result)
{
    (void)data, (void)args, (void)count, (void)result;
    return TENON_OK;
}

START_TEST(a_plugin_keeps_the_hosts_closure_until_it_lets_go)
{
    install("");
    start_host(EITHER_WAY(""));
    int ends = 0;
    tenon_value closure =
        tenon_closure(&(tenon_function_info){.call = do_nothing}, &ends, count_up);
    ck_assert(tenon_as_bool(CALL("porter.same", closure, closure)));
    CALL("porter.hold", closure);
    tenon_release(closure);
    ck_assert_int_eq(ends, 0);
    CALL("porter.hold", tenon_nil());
    ck_assert_int_eq(ends, 1);
}

START_TEST(arrays_and_structs_are_changed_in_place)
{
    install("");
    start_host(EITHER_WAY(""));
    double numbers[] = {1, 2, 3, 4};
    tenon_tensor view = {numbers + 3, .ndim = 1, .dtype = TENON_FLOAT64, .shape = (int64_t[]){2},
                         .strides = (int64_t[]){-2}};
    tenon_value every_other = kept(tenon_tensor_value(tenon_tensor_wrap(&view, false, NULL, NULL)));
    CALL("porter.twice", every_other);
    ck_assert(numbers[0] == 1 && numbers[1] == 4 && numbers[2] == 3 && numbers[3] == 8);
    ck_assert(tenon_as_float(CALL("porter.sum", every_other)) == 12);
    ck_assert_ptr_eq(CALL("porter.echo", every_other).pointer_, every_other.pointer_);
    parcel p = {.weight = 3};
    CALL("porter.stamp", TENON_BORROW(parcel, &p));
    ck_assert_str_eq(p.label, "3 kg");
}

static tenon_value view_of(double *first, int64_t count, int64_t stride)
{
    tenon_tensor view = {first, .ndim = 1, .dtype = TENON_FLOAT64, .shape = &count,
                         .strides = &stride};
    return kept(tenon_tensor_value(tenon_tensor_wrap(&view, false, NULL, NULL)));
}

START_TEST(overlapping_arguments_see_each_others_writes)
{
    install("");
    start_host(EITHER_WAY(""));
    double x[] = {1, 2, 3, 4};
    CALL("porter.carry", view_of(x, 3, 1), view_of(x + 1, 3, 1));
    ck_assert(x[0] == 1 && x[1] == 3 && x[2] == 6 && x[3] == 10);
    CALL("porter.carry", view_of(x + 3, 4, -1), view_of(x, 4, 1));
    ck_assert(x[0] == 11 && x[1] == 9 && x[2] == 15 && x[3] == 21);
    CALL("porter.carry", view_of(x, 2, 2), view_of(x + 1, 2, 2));
    ck_assert(x[0] == 11 && x[1] == 20 && x[2] == 15 && x[3] == 36);
}

START_TEST(overlapping_arrays_in_a_list_see_each_others_writes)
{
    install("");
    start_host(EITHER_WAY(""));
    for (size_t count = 3; count <= 300; count *= 10) {
        /* Each window is written through the one before it, and then again itself. */
        double x[301] = {1};
        tenon_value windows = kept(tenon_list(NULL, 0));
        for (size_t i = 0; i < count; i++)
            tenon_list_push(windows, tenon_retain(view_of(x + i, 2, 1)));
        double expected[301] = {1};
        for (size_t i = 1; i < count; i++) {
            expected[i] += expected[i - 1];
            expected[i + 1] += expected[i - 1];
        }
        CALL("porter.pass_along", windows);
        for (size_t i = 0; i <= count; i++)
            ck_assert_double_eq(x[i], expected[i]);

        /* Each of many arrays comes twice in a row. */
        double y[300] = {1};
        tenon_value pairs = kept(tenon_list(NULL, 0));
        for (size_t i = 0; i < count; i++) {
            tenon_value one = view_of(y + i, 1, 1);
            tenon_list_push(pairs, tenon_retain(one));
            tenon_list_push(pairs, tenon_retain(one));
        }
        CALL("porter.pass_along", pairs);
        ck_assert_double_eq(y[0], 2);
        for (size_t i = 1; i < count; i++)
            ck_assert_double_eq(y[i], 2 * y[i - 1]);
    }
}

typedef struct cargo {
    double x[2];
    parcel p;
} cargo;

static void write_elsewhere(void *data)
{
    cargo *c = data;
    c->x[1] = 8;
    *c->p.label = 'a';
}

START_TEST(what_others_write_during_a_call_is_kept)
{
    install("");
    start_host(EITHER_WAY(""));
    cargo c = {0};
    CALL("porter.mark_after", kept(callback_of(write_elsewhere, &c)), view_of(c.x, 2, 1),
         TENON_BORROW(parcel, &c.p));
    ck_assert(c.x[0] == 7 && c.x[1] == 8 && c.p.weight == 7 && *c.p.label == 'a');
}

START_TEST(a_list_that_is_inside_many_times_crosses_once)
{
    enum { DEPTH = 22 };
    install("");
    start_host(EITHER_WAY(""));
    tenon_value v = LIST(tenon_int(7));
    for (int i = 0; i < DEPTH; i++)
        v = LIST(tenon_retain(v), tenon_retain(v));
    v = CALL("porter.echo", v);
    for (int i = 0; i < DEPTH; i++, v = tenon_item(v, 1))
        ck_assert_ptr_eq(tenon_item(v, 0).pointer_, tenon_item(v, 1).pointer_);
    ck_assert_str_eq(text_of(v), "[7]");
}

START_TEST(a_failed_call_leaves_an_array_as_it_was)
{
    install("");
    start_host(ISOLATED);
    tenon_tensor *x = TENON_NEW_TENSOR(TENON_FLOAT64, 1);
    *(double *)x->data = 5;
    CALL_FAILS("porter.twice", kept(tenon_tensor_value(x)), tenon_bool(true));
    ck_assert(*(double *)x->data == 5);
}

START_TEST(a_shared_array_is_not_copied_and_goes_with_its_last_view)
{
    install("");
    start_host(ISOLATED);
    int64_t process = CALL_INT("porter.process");
    const tenon_tensor *whole =
        tenon_as_tensor(CALL("tenon.shared_tensor", STRING("float64"), tenon_int(4)));
    double *numbers = memcpy(whole->data, (double[]){1, 2, 3, 4}, 4 * sizeof(double));
    tenon_tensor view = {numbers + 3, .ndim = 1, .dtype = TENON_FLOAT64, .shape = (int64_t[]){2},
                         .strides = (int64_t[]){-2}};
    tenon_value every_other = kept(tenon_tensor_value(tenon_tensor_wrap(&view, false, NULL, NULL)));
    CALL_FAILS("porter.twice", every_other, tenon_bool(true));
    ck_assert_mem_eq(numbers, ((double[]){1, 4, 3, 8}), 4 * sizeof(double));
    CALL("porter.hold", every_other);
    release_kept();
    await_mappings(process, "tenon-tensor", 1);
    CALL("porter.hold", tenon_nil());
    await_mappings(process, "tenon-tensor", 0);
    await_mappings(getpid(), "tenon-tensor", 0);
}

START_TEST(more_shared_arrays_than_a_socket_has_room_for_come_and_go)
{
    enum { MANY = 600 };
    install("");
    start_host(ISOLATED);
    int64_t process = CALL_INT("porter.process");
    tenon_value all = tenon_list(NULL, 0);
    for (int i = 0; i < MANY; i++)
        tenon_list_push(
            all, tenon_tensor_value(tenon_tensor_new_shared(TENON_FLOAT64, 1, (int64_t[]){1})));
    CALL("porter.same", all, tenon_nil());
    await_mappings(process, "tenon-tensor", MANY);
    tenon_release(all);
    await_mappings(process, "tenon-tensor", 0);
}

static tenon_status give_total(void *data, const tenon_value *args, size_t count,
                               tenon_value *result)
{
    (void)data, (void)args, (void)count;
    tenon_scope_find(tenon_current_scope(), tenon_intern("total"), result);
    return TENON_OK;
}

START_TEST(scopes_and_settings_are_the_hosts)
{
    install("");
    start_host(EITHER_WAY("[settings porter]\nword = fancy\n"));
    ck_assert_str_eq(tenon_as_string(CALL("porter.word")), "fancy");
    ck_assert_int_eq(CALL_INT("porter.count_in_scope"), 1);
    ASSERT_OK(tenon_reload("porter"));
    ck_assert_int_eq(CALL_INT("porter.count_in_scope"), 2);
    tenon_scope_set(tenon_root_scope(), tenon_intern("total"), tenon_int(9));
    ck_assert_int_eq(CALL_INT("porter.callers_total"), 9);
    tenon_value reader =
        kept(tenon_closure(&(tenon_function_info){.call = give_total}, NULL, NULL));
    ck_assert_int_eq(CALL_INT("porter.in_own_scope", reader), 42);
    CALL("porter.set_level", tenon_int(3));
    ck_assert_int_eq(CALL_INT("porter.level"), 3);

    int64_t process = CALL_INT("porter.process");
    ASSERT_OK(edit_config(EITHER_WAY("[settings porter]\nlevel = 6\n")));
    ck_assert_int_eq(CALL_INT("porter.level"), 6);
    ck_assert_int_eq(CALL_INT("porter.process"), process);
    ck_assert_str_eq(CALL_FAILS("porter.choosy"),
                     "porter.choosy: is unavailable: the level is too high");
    ASSERT_HAS(text_of(CALL("tenon.describe", STRING("porter.choosy"))), "the level is too high");
}

START_TEST(an_override_reaches_the_original_in_another_worker)
{
    install("");
    build_plugin("porter.c", "'-DNAME=\"more\"' '-DOVERRIDES=\"porter.add\"'", "plugins/more.so");
    start_host(EITHER_WAY("load = lazy\n[overrides]\nporter.add = more, porter\n"));
    ck_assert_int_eq(CALL_INT("porter.add", tenon_int(1)), 1011);
    ck_assert_int_eq(CALL_INT("porter.call", STRING("porter.add"), tenon_int(1), tenon_int(2)),
                     1003);
    tenon_value box = CALL("porter.pack", tenon_int(1));
    ck_assert_str_eq(tenon_as_string(CALL("more.show", box)), "full");
    ck_assert(tenon_equal(CALL("more.echo", box), box));
}

START_TEST(a_plugin_rolls_back_and_promotes_the_hosts_plugins)
{
    install("");
    build_plugin("unlucky.c", "", "plugins/unlucky.so");
    start_host(_i ? "[plugin porter]\n" ISOLATED : "");
    build_plugin("unlucky.c", "-DBUILD=2", "plugins/unlucky.so");
    ASSERT_OK(tenon_reload("unlucky"));
    CALL("porter.decide", STRING("unlucky"), tenon_bool(false));
    ck_assert_int_eq(CALL_INT("unlucky.build"), 1);
    ASSERT_HAS(CALL_FAILS("porter.decide", STRING("unlucky"), tenon_bool(true)),
               "has no build on trial");
}
END_TEST

START_TEST(implementations_and_instances_are_called_from_both_sides)
{
    build_plugin("juror.c", "", "plugins/juror.so");
    start_host(EITHER_WAY("[plugin second]\nfrom = juror\n[settings second]\npoints = 5\n"
                          "[interface judge]\norder = second\n"));
    docket d = {""};
    int total = 0, points;
    TENON_EACH (judge, each) {
        ASSERT_OK(TENON_CALL(each, judge, score, &points, &d));
        total += points;
    }
    ck_assert_int_eq(total, 6);
    ck_assert_str_eq(d.seen_by, "second;juror;");
    ck_assert_str_eq(tenon_as_string(CALL("juror.poll")), "second;juror;6");
    build_plugin("juror.c", "-DMISSPELT", "plugins/juror.so");
    ASSERT_REFUSED(tenon_reload("juror"), "score");
    ck_assert_str_eq(tenon_as_string(CALL("second.poll")), "second;juror;6");
}

static tenon_status descend(void *data, const tenon_value *args, size_t count, tenon_value *result)
{
    (void)count;
    tenon_value next[] = {*(tenon_value *)data, tenon_int(tenon_as_int(args[0]) - 1)};
    if (tenon_as_int(args[0]) == 0)
        return tenon_call(tenon_find("porter.build"), NULL, 0, result);
    tenon_status status = tenon_call(tenon_find("porter.apply"), next, 2, result);
    result->int_ += status == TENON_OK;
    return status;
}

START_TEST(calls_nest_and_a_plugins_threads_call_the_registry)
{
    install("");
    start_host(EITHER_WAY(""));
    tenon_value down = kept(tenon_closure(&(tenon_function_info){.call = descend}, &down, NULL));
    ck_assert_int_eq(CALL_INT("porter.apply", down, tenon_int(50)), 51);
    CALL_FAILS("porter.apply", down, tenon_int(5000));
    ck_assert_int_eq(tenon_error_kind(), TENON_ERROR_LIMIT);
    ck_assert_int_eq(CALL_INT("porter.fan_out"), 4 * 50 * 3);
}

static pthread_barrier_t all_inside;

static void wait_for_all(void *unused)
{
    (void)unused;
    pthread_barrier_wait(&all_inside);
}

static void call_and_wait_inside(int thread)
{
    (void)thread;
    tenon_value callback = callback_of(wait_for_all, NULL);
    ASSERT_OK(tenon_call(tenon_find("porter.apply"), &callback, 1, NULL));
    tenon_release(callback);
}

START_TEST(sixty_four_threads_are_inside_at_once_and_leave_nothing)
{
    install("");
    start_host(ISOLATED);
    pthread_barrier_init(&all_inside, NULL, 64);
    on_threads(64, call_and_wait_inside);
    await_mappings(getpid(), "tenon-channel", 1);
    await_mappings(CALL_INT("porter.process"), "tenon-channel", 1);
}

START_TEST(what_cannot_cross_is_refused_with_the_reason)
{
    install("");
    start_host(ISOLATED);
    ASSERT_HAS(CALL_FAILS("porter.echo", LIST(tenon_pointer(&all_inside))),
               "porter.echo: argument 1: a pointer cannot pass");
    ASSERT_HAS(CALL_FAILS("porter.address"), "porter.address: its result: a pointer cannot pass");
    install("-DTAKES_POINTER");
    ASSERT_REFUSED(tenon_reload("porter"),
                   "function 'porter.is_null': its parameter 'p' is a pointer");
    build_plugin("filtering.c", "", "filtering.so");
    ASSERT_REFUSED(tenon_load("filtering.so"), "the struct 'request', which may hold a pointer");
    ck_assert_int_eq(CALL_INT("porter.build"), 1);
}

START_TEST(plugins_that_use_each_others_fields_share_a_worker)
{
    install("");
    build_plugin("box_user.c", "", "plugins/user.so");
    start_host(_i ? "[plugin porter]\nisolate = yes\n" : ISOLATED);
    ASSERT_HAS(tenon_as_string(plugin_field("user", "reason")), "give both plugins one worker");
    ASSERT_OK(edit_config("isolate = both\n"));
    tenon_value box = CALL("porter.pack", tenon_int(7));
    ck_assert_int_eq(CALL_INT("user.peek", box), 7);
    int64_t process = CALL_INT("porter.process");
    install("-DWIDE_BOX");
    ASSERT_REFUSED(tenon_reload("porter"), "plugin 'user' uses type 'porter.box'");
    install("-DBUILD=2");
    ASSERT_OK(tenon_reload("porter"));
    ck_assert_int_eq(CALL_INT("porter.process"), process);
    ck_assert_int_eq(CALL_INT("user.peek", box), 7);
    kill((pid_t)process, SIGKILL);
    EVENTUALLY(has_ended(process));
    ck_assert_int_eq(CALL_INT("user.peek", CALL("porter.pack", tenon_int(8))), 8);
}

START_TEST(an_edit_that_would_part_them_is_refused_for_that_reason)
{
    install("");
    build_plugin("box_user.c", "", "plugins/user.so");
    start_host(_i ? "isolate = both\n" : "");
    ASSERT_REFUSED(
        edit_config(_i ? "isolate = both\n[plugin porter]\n" ISOLATED
                       : "[plugin porter]\n" ISOLATED),
        "plugin 'user' uses the fields of a type of 'porter', which `isolate` would move");
    /* The object is not the user's to lose. */
    tenon_value box = CALL("porter.pack", tenon_int(7));
    ASSERT_REFUSED(
        edit_config(_i ? "isolate = both\n[plugin user]\n" ISOLATED : "[plugin user]\n" ISOLATED),
        "give both plugins one worker");
    ck_assert_int_eq(CALL_INT("user.peek", box), 7);
}

START_TEST(a_type_that_is_only_named_may_be_anywhere)
{
    install("");
    build_plugin("box_user.c", "-DBY_NAME", "plugins/user.so");
    start_host(
        (const char *[]){ISOLATED, "[plugin porter]\n" ISOLATED, "[plugin user]\n" ISOLATED}[_i]);
    ck_assert_int_eq(CALL_INT("user.peek", CALL("porter.pack", tenon_int(7))), 7);
}

static bool ask_for_build(void)
{
    tenon_value build;
    return tenon_call(tenon_find("porter.build"), NULL, 0, &build) == TENON_OK;
}

static bool pack_and_open(void)
{
    tenon_value content = tenon_int(7), box, got = tenon_nil();
    if (tenon_call(tenon_find("porter.pack"), &content, 1, &box) == TENON_OK)
        tenon_call(tenon_find("porter.box.open"), &box, 1, &got);
    tenon_release(box);
    return tenon_as_int(got) == 7;
}

START_TEST(with_nothing_to_lose_each_build_has_a_fresh_worker)
{
    install("");
    start_host(ISOLATED);
    callers c;
    callers_start(&c, 3, _i ? pack_and_open : ask_for_build);
    for (int round = 0; round < 10; round++) {
        int64_t before = CALL_INT("porter.process");
        install(round % 2 ? "" : "-DBUILD=2");
        ASSERT_OK(tenon_reload("porter"));
        ck_assert_int_eq(CALL_INT("porter.build"), 2 - round % 2);
        EVENTUALLY(_i || has_ended(before));
    }
    callers_stop(&c);
}

START_TEST(what_was_in_flight_finishes_in_the_worker_that_it_began_in)
{
    install("");
    start_host(ISOLATED);
    int64_t first = CALL_INT("porter.process");
    tenon_value adder = CALL("porter.adder");
    parked p;
    park_in(&p, "porter.pack_after");
    install("-DBUILD=2");
    ASSERT_OK(tenon_reload("porter"));
    ck_assert_int_ne(CALL_INT("porter.process"), first);
    tenon_value box = unpark(&p);
    ck_assert_int_eq(CALL_INT("porter.box.open", box), 1);
    ck_assert_int_eq(CALL_INT("porter.apply", adder, tenon_int(5)), 6);
    ck_assert(!has_ended(first));
    release_kept();
    EVENTUALLY(has_ended(first));
    ASSERT_HAS(logged(), "build 1 unloaded");
}

static bool hit(void)
{
    return tenon_call(tenon_find("porter.hit"), NULL, 0, NULL) == TENON_OK;
}

START_TEST(state_and_objects_are_upgraded_inside_the_worker)
{
    install("-DSTATE=1");
    start_host(EITHER_WAY(""));
    int64_t process = CALL_INT("porter.process");
    tenon_value box = CALL("porter.pack", tenon_int(7));
    callers c;
    callers_start(&c, 3, hit);
    install("-DSTATE=3");
    ASSERT_REFUSED(tenon_reload("porter"), "state 'tally' changed");
    install("-DSTATE=1 -DCRASHES_LOADING");
    ASSERT_REFUSED(tenon_reload("porter"), "in the probe");
    install("-DSTATE=2 -DWIDE_BOX");
    ASSERT_OK(tenon_reload("porter"));
    callers_wait_for_steps(&c);
    long hits = callers_stop(&c);
    ck_assert_int_eq(CALL_INT("porter.hit"), hits + 1);
    ck_assert_int_eq(CALL_INT("porter.box.open", box), 7);
    ck_assert_int_eq(CALL_INT("porter.process"), process);

    install("-DSTATE=2");
    ASSERT_REFUSED(tenon_reload("porter"), "1 live object of type 'porter.box'");
    ASSERT_OK(tenon_apply(&(tenon_change){TENON_FORCE_RELOAD, "porter"}, 1));
    ASSERT_HAS(logged(), "forced reload of porter: 1 live object");
    release_kept();
    ASSERT_OK(tenon_unload("porter"));
    EVENTUALLY(strstr(logged(), "tally destroyed"));
}

static sem_t is_inside, is_loading;

static void post(void *semaphore)
{
    sem_post(semaphore);
}

static void register_during_the_reload(void *unused)
{
    sem_post(&is_inside);
    sem_wait(&is_loading);
    ASSERT_OK(tenon_register("test.late", callback_of(post, unused), 0));
}

static void *call_and_register(void *unused)
{
    tenon_value callback = callback_of(register_during_the_reload, NULL);
    ASSERT_OK(tenon_call(tenon_find("porter.pack_after"), &callback, 1, NULL));
    tenon_release(callback);
    return unused;
}

/* Calling a lazy plugin, or one whose worker has died, waits for the change in the same way. */
START_TEST(an_upgrade_in_a_worker_gives_way_to_a_call_that_waits_for_it_in_the_host)
{
    install("-DSTATE=1");
    start_host(ISOLATED);
    CALL("porter.hit");
    sem_init(&is_inside, 0, 0);
    sem_init(&is_loading, 0, 0);
    ASSERT_OK(tenon_register("test.loading", callback_of(post, &is_loading), 0));
    install("-DSTATE=2 -DTELLS_OF_LOADING");
    pthread_t caller;
    pthread_create(&caller, NULL, call_and_register, NULL);
    sem_wait(&is_inside);
    ASSERT_OK(_i ? tenon_rescan() : tenon_reload("porter"));
    pthread_join(caller, NULL);
    ck_assert_int_eq(CALL_INT("porter.hit"), 2);
    ck_assert_int_eq(int_of(plugin_field("porter", "generation")), 2);
    ck_assert_ptr_null(strstr(logged(), "refused"));
}

START_TEST(state_waits_in_its_worker_for_a_file_that_has_gone)
{
    install("-DSTATE=1");
    start_host(EITHER_WAY(""));
    CALL("porter.hit");
    shell("mv plugins/porter.so .");
    ASSERT_OK(tenon_rescan());
    CALL_FAILS("porter.hit");
    shell("mv porter.so plugins");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("porter.hit"), 2);
}

START_TEST(isolation_is_switched_live_unless_something_would_be_lost)
{
    const char *first = _i ? ISOLATED : "", *second = _i ? "" : ISOLATED;
    install("");
    start_host(first);
    CALL("porter.pack", tenon_int(1));
    ASSERT_REFUSED(edit_config(second), "its state and live objects cannot follow");
    release_kept();
    callers c;
    callers_start(&c, 2, ask_for_build);
    ASSERT_OK(edit_config(second));
    callers_stop(&c);
    ck_assert_int_eq(CALL_INT("porter.process") == getpid(), _i);
    install("-DSTATE=1");
    ASSERT_OK(tenon_reload("porter"));
    CALL("porter.hit");
    ASSERT_REFUSED(edit_config(first), "its state and live objects cannot follow");
    ASSERT_HAS(tenon_error_message(), "unload it, rescan, and then reload it");
    ck_assert_int_eq(CALL_INT("porter.hit"), 2);
    ASSERT_OK(tenon_unload("porter"));
    ASSERT_OK(tenon_rescan());
    ASSERT_OK(tenon_load("plugins/porter.so"));
    ck_assert_int_eq(CALL_INT("porter.process") == getpid(), !_i);
    ck_assert_int_eq(CALL_INT("porter.hit"), 1);
}

START_TEST(an_object_that_died_with_its_worker_does_not_prevent_a_switch)
{
    install("");
    start_host(ISOLATED);
    CALL("porter.pack", tenon_int(1));
    int64_t process = CALL_INT("porter.process");
    kill((pid_t)process, SIGKILL);
    EVENTUALLY(has_ended(process));
    ck_assert_int_ne(CALL_INT("porter.process"), process);
    ASSERT_OK(edit_config(""));
    ck_assert_int_eq(CALL_INT("porter.process"), getpid());
}

START_TEST(each_edit_that_a_standing_refusal_holds_up_is_logged)
{
    install("-DSTATE=1");
    start_host("");
    const char *first = _i ? "isolate\n" : ISOLATED;
    const char *second = _i ? "isolate\nprobe = no\n" : ISOLATED "probe = no\n";
    ck_assert_int_ne(edit_config(first), TENON_OK);
    size_t said = strlen(logged());
    ck_assert_int_ne(tenon_rescan(), TENON_OK);
    ck_assert_str_eq(logged() + said, "");
    ck_assert_int_ne(edit_config(second), TENON_OK);
    ASSERT_HAS(logged() + said, "refused the changed configuration");
}

START_TEST(a_switch_leaves_behind_no_object_that_a_call_in_flight_makes)
{
    const char *first = _i ? ISOLATED : "", *second = _i ? "" : ISOLATED;
    install("-DTELLS_OF_LOADING");
    start_host(first);
    parked p;
    park_in(&p, "porter.pack_after");
    ASSERT_REFUSED(
        edit_config(_i ? "upgrade_timeout = 20ms\n" : "upgrade_timeout = 20ms\n" ISOLATED),
        "moves it to another process, and a call was still inside it");
    ASSERT_OK(tenon_register("test.loading", callback_of(post, &p.may_leave), 0));
    ASSERT_REFUSED(edit_config(second), "its state and live objects cannot follow");
    ck_assert_int_eq(CALL_INT("porter.box.open", unpark(&p)), 1);
    release_kept();
    tenon_value adder = CALL("porter.adder");
    ASSERT_OK(edit_config(second));
    ck_assert_int_eq(CALL_INT("porter.process") == getpid(), _i);
    ck_assert_int_eq(CALL_INT("porter.apply", adder, tenon_int(5)), 6);
}

START_TEST(a_host_that_only_looks_creates_no_state_in_a_worker)
{
    install("-DSTATE=1");
    write_config(ISOLATED);
    ASSERT_OK(
        tenon_start_with(&(tenon_options){sizeof(tenon_options), "tenon.ini", .only_looks = true}));
    ASSERT_HAS(CALL_FAILS("porter.hit"), "does not have its state");
    tenon_stop();
    ck_assert_ptr_null(strstr(logged(), "tally"));
}

static unsigned seed;

static int below(int limit)
{
    return rand_r(&seed) % limit;
}

static tenon_value random_bytes(bool is_text)
{
    static char room[200000];
    size_t size = (size_t)below(below(8) ? 20 : (int)sizeof room);
    for (size_t i = 0; i < size; i += 1 + i / 16)
        room[i] = (char)below(256);
    return is_text ? tenon_string_sized(room, size) : tenon_bytes_value(room, size);
}

static tenon_value random_value(int depth)
{
    static const char *const words[] = {"a", "b", "x", "long name", "é"};
    tenon_kind kind = (tenon_kind)below(depth ? TENON_KIND_OBJECT : TENON_KIND_LIST);
    tenon_value made = kind == TENON_KIND_MAP ? tenon_map() : tenon_nil();
    switch (kind) {
    case TENON_KIND_BOOL:
        return tenon_bool(below(2));
    case TENON_KIND_INT:
        return tenon_int(below(2) ? below(9) : INT64_MIN + below(9));
    case TENON_KIND_FLOAT:
        return tenon_float(below(9) / (below(2) ? 1.0 : -7e300));
    case TENON_KIND_SYMBOL:
        return tenon_symbol_value(tenon_intern(words[below(COUNT(words))]));
    case TENON_KIND_STRING:
    case TENON_KIND_BYTES:
        return random_bytes(kind == TENON_KIND_STRING);
    case TENON_KIND_FUNCTION:
        return function_named("tenon.config_file");
    case TENON_KIND_TENSOR:
        return tenon_tensor_value(tenon_tensor_new(below(2) ? TENON_FLOAT64 : TENON_INT8, below(3),
                                                   (int64_t[]){below(4), below(4)}));
    case TENON_KIND_LIST:
        made = tenon_list(NULL, 0);
        for (int i = below(5); i > 0; i--)
            tenon_list_push(made, below(3) ? random_value(depth - 1)
                                           : tenon_named(words[below(3)], random_value(depth - 1)));
        return made;
    default:
        for (int i = made.kind ? below(5) : 0; i > 0; i--)
            tenon_map_set(made, words[below(COUNT(words))], random_value(depth - 1));
        return made;
    }
}

/* The result, or all that the error says. The plugins' names are of one length. */
static tenon_value outcome_of(const char *plugin, const char *function, const tenon_value *args,
                              size_t count)
{
    tenon_value result, name = tenon_format("%s.%s", plugin, function);
    if (tenon_call(tenon_find(tenon_as_string(name)), args, count, &result) != TENON_OK)
        result = tenon_format("%d %s %s %s", tenon_error_kind(), tenon_error_field("reason"),
                              tenon_error_field("parameter"),
                              tenon_error_trace() + strlen(tenon_error_trace()) - strlen(function));
    tenon_release(name);
    return result;
}

START_TEST(any_call_gives_the_same_answer_isolated_or_not)
{
    static const char *const functions[] = {"echo", "show", "same",  "listed", "add",
                                            "pick", "sum",  "apply", "refuse"};
    install("");
    start_host("[plugin carter]\nfrom = porter\n" ISOLATED);
    ck_assert_int_ne(CALL_INT("carter.process"), CALL_INT("porter.process"));
    for (unsigned round = 0; round < 1500; round++) {
        seed = round;
        const char *function = functions[below(COUNT(functions))];
        tenon_value args[3];
        size_t count = (size_t)(below(4) ? 1 + below(2) : below(4));
        for (size_t i = 0; i < count; i++)
            args[i] =
                below(6) ? random_value(3) : tenon_named(below(2) ? "b" : "v", random_value(3));
        tenon_value here = outcome_of("porter", function, args, count),
                    there = outcome_of("carter", function, args, count);
        if (!tenon_equal(here, there))
            ck_abort_msg("seed %u, %s: %.300s, but %.300s", round, function, text_of(here),
                         text_of(there));
        tenon_release(here);
        tenon_release(there);
        for (size_t i = 0; i < count; i++)
            tenon_release(args[i]);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_a_worker_maps_an_isolated_plugin);
    tcase_add_loop_test(tests, arguments_are_bound_as_in_the_host, 0, 2);
    tcase_add_loop_test(tests, errors_keep_their_kind_fields_and_trace, 0, 2);
    tcase_add_loop_test(tests, the_cause_of_a_callbacks_error_comes_back_as_itself, 0, 2);
    tcase_add_loop_test(tests, a_types_layout_is_listed, 0, 2);
    tcase_add_loop_test(tests, objects_and_closures_cross_as_references, 0, 2);
    tcase_add_loop_test(tests, a_plugin_keeps_the_hosts_closure_until_it_lets_go, 0, 2);
    tcase_add_loop_test(tests, arrays_and_structs_are_changed_in_place, 0, 2);
    tcase_add_loop_test(tests, overlapping_arguments_see_each_others_writes, 0, 2);
    tcase_add_loop_test(tests, overlapping_arrays_in_a_list_see_each_others_writes, 0, 2);
    tcase_add_loop_test(tests, what_others_write_during_a_call_is_kept, 0, 2);
    tcase_add_loop_test(tests, a_list_that_is_inside_many_times_crosses_once, 0, 2);
    tcase_add_test(tests, a_failed_call_leaves_an_array_as_it_was);
    tcase_add_test(tests, a_shared_array_is_not_copied_and_goes_with_its_last_view);
    tcase_add_test(tests, more_shared_arrays_than_a_socket_has_room_for_come_and_go);
    tcase_add_loop_test(tests, scopes_and_settings_are_the_hosts, 0, 2);
    tcase_add_loop_test(tests, an_override_reaches_the_original_in_another_worker, 0, 2);
    tcase_add_loop_test(tests, a_plugin_rolls_back_and_promotes_the_hosts_plugins, 0, 2);
    tcase_add_loop_test(tests, implementations_and_instances_are_called_from_both_sides, 0, 2);
    tcase_add_loop_test(tests, calls_nest_and_a_plugins_threads_call_the_registry, 0, 2);
    tcase_add_test(tests, sixty_four_threads_are_inside_at_once_and_leave_nothing);
    tcase_add_test(tests, what_cannot_cross_is_refused_with_the_reason);
    tcase_add_loop_test(tests, plugins_that_use_each_others_fields_share_a_worker, 0, 2);
    tcase_add_loop_test(tests, an_edit_that_would_part_them_is_refused_for_that_reason, 0, 2);
    tcase_add_loop_test(tests, a_type_that_is_only_named_may_be_anywhere, 0, 3);
    tcase_add_loop_test(tests, with_nothing_to_lose_each_build_has_a_fresh_worker, 0, 2);
    tcase_add_test(tests, what_was_in_flight_finishes_in_the_worker_that_it_began_in);
    tcase_add_loop_test(tests, state_and_objects_are_upgraded_inside_the_worker, 0, 2);
    tcase_add_loop_test(
        tests, an_upgrade_in_a_worker_gives_way_to_a_call_that_waits_for_it_in_the_host, 0, 2);
    tcase_add_loop_test(tests, state_waits_in_its_worker_for_a_file_that_has_gone, 0, 2);
    tcase_add_loop_test(tests, isolation_is_switched_live_unless_something_would_be_lost, 0, 2);
    tcase_add_test(tests, an_object_that_died_with_its_worker_does_not_prevent_a_switch);
    tcase_add_loop_test(tests, each_edit_that_a_standing_refusal_holds_up_is_logged, 0, 2);
    tcase_add_loop_test(tests, a_switch_leaves_behind_no_object_that_a_call_in_flight_makes, 0, 2);
    tcase_add_test(tests, a_host_that_only_looks_creates_no_state_in_a_worker);
    tcase_add_test(tests, any_call_gives_the_same_answer_isolated_or_not);
}
