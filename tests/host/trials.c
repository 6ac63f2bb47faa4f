/* Trying a new build on a share of the calls. */
#include "meter.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRIED "[plugin meter]\ntrial = 25%\ntrial_time = 1h\n"
#define BRIEFLY_TRIED "[plugin meter]\ntrial = 50%\ntrial_time = 1ms\n"
#define ALWAYS_FAILS "-DFAILS_IF=1"

static const char *const placements[] = {TRIED, TRIED "isolate = yes\n"};

static void begin_trial(const char *both, const char *flags, const char *config)
{
    char all[200];
    snprintf(all, sizeof all, "%s %s", both, flags);
    install_meter(1, both);
    start_host(config);
    follow_events();
    deploy_meter(2, all);
    ck_assert(has_had_event("trial meter"));
}

/* How many of that many calls a build answers. */
static int answers_of(int build, const char *function, int calls)
{
    int count = 0;
    tenon_function *f = tenon_find(function);
    for (tenon_value result; calls-- > 0; count += tenon_as_int(result) == build)
        ASSERT_OK(tenon_call(f, NULL, 0, &result));
    return count;
}

/* A quarter of 2,000, within seven standard deviations. */
static void assert_has_a_quarter(int build, const char *function)
{
    int count = answers_of(build, function, 2000);
    ck_assert_msg(abs(count - 500) < 136, "build %d had %d of 2000 calls", build, count);
}

static bool measures(int64_t input)
{
    return tenon_call(tenon_find("meter.measure"), (tenon_value[]){tenon_int(input)}, 1, NULL) ==
           TENON_OK;
}

static int64_t scored(const char *which, const char *what)
{
    return int_of(tenon_get(tenon_get(plugin_field("meter", "trial"), which), what));
}

static bool is_on_trial(void)
{
    return plugin_field("meter", "trial").kind == TENON_KIND_MAP;
}

START_TEST(a_failing_build_goes_back_by_itself_after_fifteen_failures)
{
    begin_trial("", _i < 2 ? "'-DFAILS_IF=(input%100==0)'" : ALWAYS_FAILS, placements[_i % 2]);
    int failures = 0;
    for (int input = 0; input < 100000 && failures < 15 && !has_had_event("rolled_back"); input++)
        failures += !measures(input);
    for (int i = 0; i < 200; i++)
        failures += !measures(0);
    if (_i < 2)
        ck_assert_int_eq(failures, 15);
    ck_assert_int_le(failures, 15);
    EVENTUALLY(has_had_event("rolled_back meter"));
    ASSERT_HAS(meter_text("reason"), "of the old build's");
    ck_assert(!is_on_trial());
    EVENTUALLY(tenon_size(plugin_field("meter", "old_builds")) == 0);
    restart_host(placements[_i % 2]);
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

START_TEST(one_that_fails_only_where_the_old_one_does_is_promoted)
{
    begin_trial("-DNARROW", "", _i ? BRIEFLY_TRIED "isolate = yes\n" : BRIEFLY_TRIED);
    tenon_value taken = CALL("meter.take", tenon_int(4));
    while (scored("new", "failures") == 0 ||
           scored("new", "failures") > 2 * scored("old", "failures"))
        ck_assert(!measures(-1));
    for (int i = 1; i <= 2500; i++) {
        ck_assert_int_eq(CALL_INT("meter.add"), i);
        ck_assert_int_eq(CALL_INT("meter.value_of", taken), 4);
        ck_assert(measures(i));
    }
    EVENTUALLY(has_had_event("promoted meter"));
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
    ck_assert_int_eq(CALL_INT("meter.add"), 2501);
    ck_assert_str_eq(meter_text("reason"), "");
    restart_host(TRIED);
    ck_assert(!is_on_trial());
    ASSERT_OK(tenon_rollback("meter"));
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

START_TEST(it_is_undecided_without_traffic_or_before_its_time)
{
    begin_trial("", "", placements[_i]);
    ASSERT_HAS(meter_text("reason"), "with 25% of the calls, and undecided");
    ck_assert_int_eq(scored("new", "calls"), 0);
    int count = answers_of(2, "meter.build", 16000);
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(scored("new", "calls"), count);
    ck_assert_int_lt(labs(scored("old", "calls") - 4000), 400);
    ck_assert_int_eq(tenon_size(CALL("tenon.problems")), 0);
    ASSERT_OK(tenon_promote("meter"));
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
    ck_assert_int_eq(tenon_promote("meter"), TENON_ERROR_NOT_FOUND);
}
END_TEST

START_TEST(nested_calls_stay_with_the_draw_unless_they_are_a_main_loop)
{
    build_plugin("meter.c", "'-DNAME=\"outer\"'", "plugins/outer.so");
    begin_trial(_i == 2 ? "-DNARROW" : "", "", placements[_i > 0]);
    int seen[2] = {0};
    for (int i = 0; i < 200; i++) {
        int64_t sum =
            CALL_INT(i % 2 ? "outer.repeat" : "meter.repeat", STRING("meter.build"), tenon_int(5));
        ck_assert(sum == 5 || sum == 10);
        seen[sum == 10]++;
    }
    ck_assert_int_gt(seen[1], 10);
    ck_assert_int_eq(scored("new", "calls"), seen[1]);
    int64_t sum = CALL_INT("outer.repeat", STRING("meter.build"), tenon_int(2000));
    ck_assert(sum > 2300 && sum < 2750);
}
END_TEST

static void measure_with_conversions(void *answers)
{
    for (int i = 0; i < 1000; i++)
        *(int64_t *)answers += CALL_INT("meter.measure", tenon_float(1)) == 2;
}

START_TEST(a_main_loop_is_scored_for_the_calls_that_ran)
{
    int64_t answers = 0;
    build_plugin("meter.c", "'-DNAME=\"outer\"'", "plugins/outer.so");
    begin_trial("", "", TRIED);
    CALL("outer.ask", kept(callback_of(measure_with_conversions, &answers)));
    int64_t calls = scored("new", "calls");
    ck_assert(calls == answers || calls == answers - 99); /* the first hundred are one call */
    ck_assert_int_lt(labs(calls - 225), 95);
}
END_TEST

START_TEST(a_call_that_must_be_made_again_keeps_its_draw)
{
    install_meter(1, "-DIS_QUICK");
    start_host(TRIED);
    deploy_meter(2, "");
    int count = 0;
    for (int i = 0; i < 2000; i++) {
        tenon_value result;
        if (tenon_call_quick(tenon_find("meter.glance"), NULL, 0, &result) == TENON_WOULD_WAIT)
            result = CALL("meter.glance");
        count += tenon_as_int(result) == 2;
    }
    ck_assert_int_lt(abs(count - 500), 136);
}
END_TEST

START_TEST(each_build_has_its_own_settings_and_the_ini_file_can_change)
{
    begin_trial("", "", placements[_i]);
    assert_has_a_quarter(2, "meter.scaled");
    int64_t calls = scored("new", "calls");
    write_config(_i ? TRIED "isolate = yes\n[settings meter]\nfactor = 9\n"
                    : TRIED "[settings meter]\nfactor = 9\n");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(scored("new", "calls"), calls);
    ck_assert_int_eq(answers_of(9, "meter.scaled", 200), 200);
    assert_has_a_quarter(2, "meter.build");
    write_config(_i ? ISOLATED : "");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
}
END_TEST

static bool gets_an_answer(void)
{
    return measures(1);
}

START_TEST(the_newest_is_tried_against_the_last_good_one_and_nothing_is_left)
{
    begin_trial("-DNARROW", "", TRIED);
    callers c;
    callers_start(&c, 2, gets_an_answer);
    for (int build = 3; build > 1; build--) {
        deploy_meter(build, "-DNARROW");
        ck_assert_int_eq(answers_of(5 - build, "meter.build", 200), 0);
        assert_has_a_quarter(build, "meter.build");
    }
    callers_stop(&c);
    ASSERT_OK(tenon_unload("meter"));
    EVENTUALLY(mapped_files("meter") == 0);
    shell("test -z \"$(ls " STORE "/verdicts)\"");
    ASSERT_OK(tenon_reload("meter"));
    assert_has_a_quarter(2, "meter.build");
    ASSERT_OK(tenon_rollback("meter"));
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
    ASSERT_OK(tenon_reload("meter"));
    assert_has_a_quarter(2, "meter.build");
    deploy_meter(1, "-DNARROW");
    ck_assert(!is_on_trial());
}
END_TEST

START_TEST(calls_in_the_new_build_outlast_its_trial)
{
    parked calls[8];
    begin_trial("-DNARROW", "", "[plugin meter]\ntrial = 50%\n");
    for (int i = 0; i < COUNT(calls); i++)
        park_in(&calls[i], "meter.ask");
    tenon_value row = tenon_item(CALL("tenon.stats", STRING("meter.ask")), 0);
    ck_assert_int_eq(int_of(tenon_get(row, "in_flight")), COUNT(calls));
    ASSERT_OK(tenon_rollback("meter"));
    tenon_value old_builds = plugin_field("meter", "old_builds"); /* none if no call drew it */
    for (size_t i = 0; i < tenon_size(old_builds); i++)
        ck_assert_int_eq(tenon_get(tenon_item(old_builds, i), "generation").kind, TENON_KIND_NIL);
    for (int i = 0; i < COUNT(calls); i++)
        ck_assert_int_ge(int_of(unpark(&calls[i])), 1);
    EVENTUALLY(mapped_files("meter") == 1);
}
END_TEST

START_TEST(a_changed_layout_waits_for_promotion)
{
    install_meter(1, "-DNARROW");
    start_host(placements[_i]);
    ck_assert_int_eq(CALL_INT("meter.add"), 1);
    deploy_meter(2, "-DWIDE");
    ASSERT_HAS(meter_text("reason"), "changes a layout");
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
    ck_assert_int_eq(CALL_INT("meter.add"), 2);
    ASSERT_OK(tenon_promote("meter"));
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
    ck_assert_int_eq(CALL_INT("meter.add"), 3);
}
END_TEST

START_TEST(a_build_that_would_be_refused_is_refused_before_its_trial)
{
    install_meter(1, "-DNARROW");
    start_host(TRIED);
    install_meter(2, "");
    ck_assert_int_eq(_i ? tenon_rescan() : tenon_reload("meter"), TENON_ERROR_LOAD);
    ASSERT_HAS(tenon_error_message(), "no longer declares state 'tally'");
    ck_assert(!strstr(tenon_error_message(), "tenon promote"));
    ck_assert(!is_on_trial());
    CALL("tenon.force_reload", STRING("meter"));
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
}
END_TEST

START_TEST(one_refusal_is_logged_once_however_often_the_file_is_looked_at)
{
    install_meter(1, "-DNARROW");
    start_host(_i ? TRIED : "");
    install_meter(2, "");
    ck_assert_int_eq(tenon_rescan(), TENON_ERROR_LOAD);
    ck_assert_int_eq(tenon_reload("meter"), TENON_ERROR_LOAD);
    ASSERT_HAS(tenon_error_message(), "no longer declares state 'tally'");
    tenon_rescan();
    const char *first = strstr(logged(), "refused ");
    ck_assert_msg(first && !strstr(first + 1, "refused "), "%s", logged());
}
END_TEST

START_TEST(one_crash_of_its_worker_is_enough)
{
    ck_assert(freopen("printed", "w", stderr));
    begin_trial(_i ? "-DNARROW" : "", "-DCRASHES", placements[1]);
    int failures = 0;
    for (int i = 0; i < 500; i++)
        failures += !measures(1);
    ck_assert_int_eq(failures, 1);
    EVENTUALLY(has_had_event("rolled_back meter"));
    ASSERT_HAS(meter_text("reason"), "because its worker crashed with SIGABRT");
}
END_TEST

static void install_with_a_library(const char *name, const char *flags)
{
    char all[200], path[100];
    snprintf(all, sizeof all, "'-DNAME=\"%s\"' %s -Wl,--no-as-needed -lz", name, flags);
    snprintf(path, sizeof path, "plugins/%s.so", name);
    build_plugin("meter.c", all, path);
}

START_TEST(builds_that_are_probed_together_are_judged_one_by_one)
{
    const char *names[] = {"a", "b", "c"};
    for (int i = 0; i < 3; i++)
        install_with_a_library(names[i], "");
    start_host("trial = 25%\ntrial_time = 1h\n");
    for (int i = 0; i < 3; i++)
        install_with_a_library(names[i], i == 1 ? "-DCRASHES_IN_LOAD" : "-DBUILD=2");
    ck_assert_int_eq(tenon_rescan(), TENON_ERROR_LOAD);
    ASSERT_HAS(tenon_as_string(plugin_field("b", "reason")), "SIGABRT");
    assert_has_a_quarter(2, "a.build");
    assert_has_a_quarter(2, "c.build");
}
END_TEST

/* Each old build is loaded once more by the probe, and each new one by the probe and the host. */
START_TEST(builds_that_need_a_plugin_are_probed_together_too)
{
    const char *names[] = {"a", "b", "c", "d", "e"};
    build_plugin("versioned.c", "", "plugins/versioned.so");
    for (int i = 0; i < 5; i++)
        install_with_a_library(names[i], "-DNOTES_ITS_LOADS '-DNEEDS=\"versioned\"'");
    start_host("trial = 25%\ntrial_time = 1h\n");
    for (int i = 0; i < 5; i++)
        install_with_a_library(names[i], "-DNOTES_ITS_LOADS '-DNEEDS=\"versioned\"' -DBUILD=2");
    unlink("loads");
    ASSERT_OK(tenon_rescan());
    struct stat loads;
    ck_assert_int_eq(stat("loads", &loads), 0);
    ck_assert_int_eq(loads.st_size, 3 * 5);
}
END_TEST

START_TEST(builds_that_need_each_other_in_a_circle_are_refused)
{
    install_with_a_library("a", "");
    install_with_a_library("b", "'-DNEEDS=\"a\"'");
    start_host("trial = 25%\ntrial_time = 1h\n");
    install_with_a_library("a", "'-DNEEDS=\"b\"' -DBUILD=2");
    install_with_a_library("b", "'-DNEEDS=\"a\"' -DBUILD=2");
    ck_assert_int_ne(tenon_rescan(), TENON_OK);
    ASSERT_HAS(tenon_as_string(plugin_field("a", "reason")), "in a circle");
    ck_assert_int_eq(answers_of(1, "a.build", 100), 100);
    assert_has_a_quarter(2, "b.build");
}
END_TEST

START_TEST(a_circle_is_named_even_if_it_runs_through_a_plugin_on_trial)
{
    install_with_a_library("a", "'-DNEEDS=\"b\"'");
    install_with_a_library("b", "");
    start_host("trial = 25%\ntrial_time = 1h\n[plugin copy]\nfrom = a\n");
    install_with_a_library("a", "'-DNEEDS=\"b\"' -DBUILD=2");
    ASSERT_OK(tenon_rescan());
    install_with_a_library("b", "'-DNEEDS=\"a\"' -DBUILD=2");
    ck_assert_int_ne(tenon_rescan(), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "in a circle");
    assert_has_a_quarter(2, "a.build");
}
END_TEST

/* The worker dies in a call to the old build, or else in no call after the old one has crashed. */
START_TEST(a_death_that_may_be_the_old_builds_doing_is_left_to_the_operator)
{
    ck_assert(freopen("printed", "w", stderr));
    install_meter(1, "-DNARROW -DCRASHES");
    start_host(placements[1]);
    follow_events();
    ck_assert(!_i || !measures(1));
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    deploy_meter(2, "-DNARROW");
    if (_i)
        kill((pid_t)int_of(plugin_field("meter", "process")), SIGKILL);
    while (!_i && measures(1))
        continue;
    EVENTUALLY(strstr(meter_text("reason"), "perhaps of other code"));
    ck_assert(!measures(1));
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
    ck_assert(!has_had_event("rolled_back meter"));
    if (!_i)
        sleep(1);
    ASSERT_OK(tenon_reload("meter"));
    ck_assert_int_eq(int_of(tenon_get(plugin_field("meter", "trial"), "seconds")), 0);
    assert_has_a_quarter(2, "meter.build");
    ASSERT_OK(tenon_promote("meter"));
    ck_assert(measures(1));
}
END_TEST

START_TEST(the_first_death_of_a_shared_worker_in_no_call_is_the_new_builds)
{
    begin_trial("-DNARROW", "", placements[1]);
    kill((pid_t)int_of(plugin_field("meter", "process")), SIGKILL);
    EVENTUALLY(has_had_event("rolled_back meter"));
}
END_TEST

static void serve_until_it_crashes(void)
{
    if (tenon_start("tenon.ini") == TENON_OK)
        for (int i = 0; i < 500; i++)
            measures(1);
}

static void serve_and_leave(void)
{
    exit(tenon_start("tenon.ini") != TENON_OK);
}

START_TEST(after_the_host_has_died_twice_the_old_build_serves)
{
    install_meter(1, "");
    start_host(TRIED);
    tenon_stop();
    install_meter(2, "-DCRASHES");
    for (int i = 0; i < 2; i++) {
        start_host(TRIED);
        ck_assert(is_on_trial());
        tenon_stop();
        in_another_process(serve_and_leave);
        ck_assert(WIFSIGNALED(in_another_process(serve_until_it_crashes)));
    }
    start_host(TRIED);
    ASSERT_HAS(logged(), "because the host died twice while it was on trial");
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

START_TEST(a_crash_while_it_is_loaded_for_its_trial_counts_too)
{
    install_meter(1, "");
    start_host(TRIED);
    tenon_stop();
    install_meter(2, "-DNARROW -DCRASHES_IN_CREATE");
    for (int i = 0; i < 2; i++)
        ck_assert(WIFSIGNALED(in_another_process(serve_and_leave)));
    start_host(TRIED);
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

/* Each child starts a thread, which ThreadSanitizer does not allow. */
#ifndef __SANITIZE_THREAD__
static void serve_one_request(void)
{
    _exit(!measures(1));
}

START_TEST(forked_children_add_to_the_score)
{
    begin_trial("", ALWAYS_FAILS, "[plugin meter]\ntrial = 50%\n");
    for (int failures = 0; failures < 14 && is_on_trial();)
        failures += in_another_process(serve_one_request) != 0;
    int failures = 0;
    for (int i = 0; i < 200; i++)
        failures += !measures(1);
    ck_assert_int_le(failures, 1);
    EVENTUALLY(has_had_event("rolled_back meter"));
}
END_TEST

static tenon_value fatal_input;

static void die_if_the_new_build_is_drawn(void)
{
    static const struct rlimit no_core;
    setrlimit(RLIMIT_CORE, &no_core);
    tenon_call(tenon_find("meter.measure"), &fatal_input, 1, NULL);
}

START_TEST(a_child_that_dies_in_a_call_has_failed_it)
{
    begin_trial("", "-DCRASHES", "[plugin meter]\ntrial = 50%\n");
    fatal_input = _i ? tenon_float(1) : tenon_int(1); /* a conversion takes another path */
    answers_of(2, "meter.build", 1000);               /* or it would lose for want of successes */
    for (int deaths = 0; deaths < 15;) {
        ck_assert(is_on_trial());
        deaths += WIFSIGNALED(in_another_process(die_if_the_new_build_is_drawn));
    }
    ASSERT_OK(tenon_rescan());
    ASSERT_HAS(meter_text("reason"), "was rolled back, because 15 of its");
}
END_TEST
#endif

START_TEST(a_verdict_of_another_host_ends_the_trial)
{
    begin_trial("", "", TRIED);
    shell(BUILD_DIR "/bin/tenon --config tenon.ini rollback meter 2> /dev/null");
    EVENTUALLY(has_had_event("rolled_back meter"));
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

START_TEST(a_build_that_drops_a_name_in_use_is_rolled_back_without_a_failed_call)
{
    install_meter(1, _i ? "'-DALIASES=\"meter.extra\"'" : "-DHAS_EXTRA");
    start_host(TRIED);
    deploy_meter(2, "");
    ck_assert_int_ge(answers_of(1, "meter.extra", 400), _i ? 400 - 15 : 400);
    EVENTUALLY(!is_on_trial());
    ASSERT_HAS(meter_text("reason"), "was rolled back");
    ASSERT_HAS(meter_text("reason"), "(it drops 'meter.extra', which is still called)");
}
END_TEST

START_TEST(a_renamed_file_keeps_its_trial_and_a_removed_one_only_ends_it)
{
    begin_trial("", "", TRIED);
    restart_host("watch = yes\n" TRIED);
    int count = answers_of(2, "meter.build", 200);
    shell("mv plugins/meter.so plugins/other.so");
    EVENTUALLY(strstr(meter_text("file"), "other.so") && strstr(meter_text("reason"), "undecided"));
    ck_assert_int_eq(scored("new", "calls"), count);
    ck_assert_msg(!strstr(logged(), "refused"), "%s", logged());
    shell("rm plugins/other.so");
    tenon_rescan();
    ck_assert(!is_on_trial());
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
}
END_TEST

START_TEST(a_build_in_which_calls_are_stuck_is_not_promoted)
{
    /* Enough to outweigh this thread's own call, should a review find that in the old build. */
    parked stuck[3];
    begin_trial("", "", BRIEFLY_TRIED);
    for (parked *p = stuck; p < stuck + COUNT(stuck); p++)
        for (park_in(p, "meter.ask"); unlink("in_build_2") != 0; park_in(p, "meter.ask"))
            unpark(p);
    answers_of(2, "meter.build", 8000);
    ASSERT_OK(tenon_rescan());
    ck_assert(is_on_trial());
    for (parked *p = stuck; p < stuck + COUNT(stuck); p++)
        unpark(p);
    EVENTUALLY(has_had_event("promoted meter"));
}
END_TEST

START_TEST(builds_that_only_work_together_wait_for_each_other)
{
    build_plugin("meter.c", "'-DNAME=\"base\"'", "plugins/base.so");
    install_meter(1, "");
    start_host("trial = 25%\n");
    build_plugin("meter.c", "'-DNAME=\"base\"' -DBUILD=2", "plugins/base.so");
    deploy_meter(2, "'-DNEEDS=\"base>=2\"'");
    ASSERT_HAS(meter_text("reason"), "promote them together");
    if (_i) {
        ASSERT_OK(tenon_promote("base"));
        assert_has_a_quarter(2, "meter.build");
    } else {
        CALL("tenon.promote", STRING("meter"), STRING("base"));
        ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
    }
}
END_TEST

START_TEST(a_setting_can_arrive_with_the_build_that_has_it)
{
    install_meter(1, "");
    start_host(TRIED);
    write_config(TRIED "[settings meter]\ngain = 7\n");
    deploy_meter(2, "-DHAS_EXTRA");
    assert_has_a_quarter(14, "meter.scaled");
}
END_TEST

START_TEST(a_build_that_has_served_needs_no_trial_and_stands_in_for_a_broken_file)
{
    begin_trial("", "", TRIED);
    ASSERT_OK(tenon_promote("meter"));
    deploy_meter(1, "");
    ck_assert(!is_on_trial());
    write_file("plugins/meter.so", "junk");
    restart_host(TRIED);
    ck_assert_int_eq(answers_of(1, "meter.build", 200), 200);
    ASSERT_HAS(logged(), "refused");
    tenon_stop();
    install_meter(3, "");
    shell(BUILD_DIR "/bin/tenon --config tenon.ini promote meter 2> /dev/null");
    start_host(TRIED);
    ck_assert_int_eq(answers_of(3, "meter.build", 200), 200);
}
END_TEST

START_TEST(instances_and_scripts_are_tried_too)
{
    write_file("plugins/greet.lua", SCRIPT("1"));
    begin_trial("", "", "trial = 25%\n[plugin other]\nfrom = meter\n");
    write_file("plugins/greet.lua", SCRIPT("2"));
    ASSERT_OK(tenon_rescan());
    assert_has_a_quarter(2, "other.build");
    assert_has_a_quarter(2, "greet");
    CALL("tenon.promote", STRING("other"), STRING("greet"));
    ck_assert_int_eq(CALL_INT("meter.build") + CALL_INT("other.build") + CALL_INT("greet"), 6);
}
END_TEST

START_TEST(an_instance_is_tried_though_its_source_is_unloaded)
{
    install_meter(1, "");
    start_host(TRIED "[plugin other]\nfrom = meter\n");
    ASSERT_OK(tenon_unload("meter"));
    install_meter(2, "");
    ASSERT_OK(tenon_rescan());
    assert_has_a_quarter(2, "other.build");
    ASSERT_OK(tenon_promote("other"));
    ck_assert_int_eq(answers_of(2, "other.build", 200), 200);
    ck_assert_str_eq(tenon_as_string(plugin_field("meter", "state")), "unloaded");
    ASSERT_OK(tenon_rollback("other"));
    ck_assert_int_eq(answers_of(1, "other.build", 200), 200);
    ck_assert_str_eq(tenon_as_string(plugin_field("meter", "state")), "unloaded");
}
END_TEST

START_TEST(an_instance_keeps_its_build_after_the_same_bytes_were_written_again)
{
    begin_trial("", "", TRIED "enabled = no\n[plugin other]\nfrom = meter\n");
    ASSERT_OK(tenon_promote("meter"));
    shell("cp plugins/meter.so same && mv same plugins/meter.so");
    ASSERT_OK(tenon_rescan());
    shell("rm -r state");
    deploy_meter(3, "");
    assert_has_a_quarter(3, "other.build");
    ck_assert_int_eq(answers_of(1, "other.build", 200), 0);
}
END_TEST

static const char *script_named(const char *name, int build)
{
    return tenon_as_string(
        kept(tenon_format("--- %s() -> int\nreturn function() return %d end", name, build)));
}

static void try_five_scripts_in_turn(void *unused)
{
    (void)unused;
    for (char name[] = "a", path[] = "plugins/a.lua"; *name <= 'e'; path[8] = ++*name) {
        write_file(path, script_named(name, 2));
        ASSERT_OK(tenon_reload(name));
        ck_assert_int_gt(answers_of(2, name, 400), 0);
        ASSERT_OK(tenon_promote(name));
    }
}

START_TEST(a_main_loop_takes_part_in_one_trial_after_another)
{
    for (char name[] = "a", path[] = "plugins/a.lua"; *name <= 'e'; path[8] = ++*name)
        write_file(path, script_named(name, 1));
    build_plugin("meter.c", "'-DNAME=\"outer\"'", "plugins/outer.so");
    begin_trial("", "", "trial = 25%\n");
    CALL("outer.ask", kept(callback_of(try_five_scripts_in_turn, NULL)));
}
END_TEST

static int64_t observed_generation;

TENON_PACKED(note_generation, "(call: map, result: any, arguments: any...) -> nil")
{
    observed_generation = tenon_as_int(tenon_get(args[0], "generation"));
    return TENON_OK;
}

START_TEST(an_observer_is_told_which_build_took_the_call)
{
    begin_trial("", "", TRIED);
    ASSERT_OK(tenon_register("note_generation", TENON_FUNCTION_VALUE(note_generation), 0));
    CALL("tenon.observe", STRING("note_generation"), tenon_bool(true));
    for (int i = 0; i < 200; i++) {
        int64_t build = CALL_INT("meter.build");
        ck_assert_int_eq(observed_generation, build == 1 ? 1 : 0);
    }
}
END_TEST

START_TEST(with_no_earlier_build_that_loads_the_new_one_serves)
{
    write_file("licence", "");
    install_meter(1, "-DNEEDS_LICENCE");
    start_host(TRIED);
    remove("licence");
    install_meter(2, "");
    restart_host(_i ? TRIED "required = yes\n" : TRIED);
    ck_assert_int_eq(answers_of(2, "meter.build", 200), 200);
}
END_TEST

START_TEST(a_share_that_cannot_be_met_is_explained)
{
    const char *const cases[][2] = {
        {"trial = 80%\n", "between 0.001% and 50%"},
        {"trial = 0.1\n", "a share of calls, such as 10%"},
        {"[plugin a]\nfrom = b\ntrial = 5%\n", "move this line to [plugin b]"}};
    for (int i = 0; i < COUNT(cases); i++) {
        write_config(cases[i][0]);
        ck_assert_int_eq(tenon_start("tenon.ini"), TENON_ERROR_CONFIG);
        ASSERT_HAS(tenon_error_message(), cases[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_failing_build_goes_back_by_itself_after_fifteen_failures, 0, 3);
    tcase_add_loop_test(tests, one_that_fails_only_where_the_old_one_does_is_promoted, 0, 2);
    tcase_add_loop_test(tests, it_is_undecided_without_traffic_or_before_its_time, 0, 2);
    tcase_add_loop_test(tests, nested_calls_stay_with_the_draw_unless_they_are_a_main_loop, 0, 3);
    tcase_add_test(tests, a_main_loop_is_scored_for_the_calls_that_ran);
    tcase_add_test(tests, a_call_that_must_be_made_again_keeps_its_draw);
    tcase_add_loop_test(tests, each_build_has_its_own_settings_and_the_ini_file_can_change, 0, 2);
    tcase_add_test(tests, the_newest_is_tried_against_the_last_good_one_and_nothing_is_left);
    tcase_add_test(tests, calls_in_the_new_build_outlast_its_trial);
    tcase_add_loop_test(tests, a_changed_layout_waits_for_promotion, 0, 2);
    tcase_add_loop_test(tests, a_build_that_would_be_refused_is_refused_before_its_trial, 0, 2);
    tcase_add_loop_test(tests, one_refusal_is_logged_once_however_often_the_file_is_looked_at, 0,
                        2);
    tcase_add_loop_test(tests, one_crash_of_its_worker_is_enough, 0, 2);
    tcase_add_test(tests, builds_that_are_probed_together_are_judged_one_by_one);
    tcase_add_test(tests, builds_that_need_a_plugin_are_probed_together_too);
    tcase_add_test(tests, builds_that_need_each_other_in_a_circle_are_refused);
    tcase_add_test(tests, a_circle_is_named_even_if_it_runs_through_a_plugin_on_trial);
    tcase_add_loop_test(tests, a_death_that_may_be_the_old_builds_doing_is_left_to_the_operator, 0,
                        2);
    tcase_add_test(tests, the_first_death_of_a_shared_worker_in_no_call_is_the_new_builds);
    tcase_add_test(tests, after_the_host_has_died_twice_the_old_build_serves);
    tcase_add_test(tests, a_crash_while_it_is_loaded_for_its_trial_counts_too);
#ifndef __SANITIZE_THREAD__
    tcase_add_test(tests, forked_children_add_to_the_score);
    tcase_add_loop_test(tests, a_child_that_dies_in_a_call_has_failed_it, 0, 2);
#endif
    tcase_add_test(tests, a_verdict_of_another_host_ends_the_trial);
    tcase_add_loop_test(
        tests, a_build_that_drops_a_name_in_use_is_rolled_back_without_a_failed_call, 0, 2);
    tcase_add_test(tests, a_renamed_file_keeps_its_trial_and_a_removed_one_only_ends_it);
    tcase_add_test(tests, a_build_in_which_calls_are_stuck_is_not_promoted);
    tcase_add_loop_test(tests, builds_that_only_work_together_wait_for_each_other, 0, 2);
    tcase_add_test(tests, a_setting_can_arrive_with_the_build_that_has_it);
    tcase_add_test(tests, a_build_that_has_served_needs_no_trial_and_stands_in_for_a_broken_file);
    tcase_add_test(tests, instances_and_scripts_are_tried_too);
    tcase_add_test(tests, an_instance_keeps_its_build_after_the_same_bytes_were_written_again);
    tcase_add_test(tests, an_instance_is_tried_though_its_source_is_unloaded);
    tcase_add_test(tests, a_main_loop_takes_part_in_one_trial_after_another);
    tcase_add_test(tests, an_observer_is_told_which_build_took_the_call);
    tcase_add_loop_test(tests, with_no_earlier_build_that_loads_the_new_one_serves, 0, 2);
    tcase_add_test(tests, a_share_that_cannot_be_met_is_explained);
}
