/* Going back to a plugin's previous build, and the state folder that remembers it. */
#include "meter.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const char *const placements[] = {"", ISOLATED};

static void start_on_second_build(const char *flags, const char *config)
{
    install_meter(1, flags);
    start_host(config);
    deploy_meter(2, flags);
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
}

static tenon_status force_rollback(void)
{
    return tenon_apply(&(tenon_change){TENON_FORCE_ROLLBACK, "meter"}, 1);
}

START_TEST(the_previous_build_serves_again_with_the_state)
{
    start_on_second_build("-DNARROW", placements[_i]);
    follow_events();
    tenon_value taken = CALL("meter.take", tenon_int(7));
    ck_assert_int_eq(CALL_INT("meter.add"), 1);
    ASSERT_OK(tenon_rollback("meter"));
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    ck_assert_int_eq(CALL_INT("meter.add"), 2);
    ck_assert_int_eq(CALL_INT("meter.value_of", taken), 7);
    ASSERT_HAS(meter_text("reason"), "was rolled back, because that was asked for");
    ck_assert(has_had_event("rolled_back meter"));
    shell("touch plugins/meter.so");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    ck_assert(!strstr(logged(), "will not be remembered"));
}
END_TEST

START_TEST(a_restart_keeps_the_rejected_bytes_out_and_others_get_their_chance)
{
    const char *config = _i == 2 ? "load = lazy\n" : placements[_i];
    start_on_second_build("", placements[_i % 2]);
    ASSERT_OK(tenon_rollback("meter"));
    shell("rm -r cache");
    restart_host(config);
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    ASSERT_HAS(logged(), "an earlier build serves, since its newest build was rolled back");
    deploy_meter(3, "");
    ck_assert_int_eq(CALL_INT("meter.build"), 3);
    deploy_meter(2, "");
    ck_assert_int_eq(CALL_INT("meter.build"), 3);
    ASSERT_OK(tenon_reload("meter"));
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
    restart_host(config);
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
}
END_TEST

START_TEST(the_build_that_has_used_up_the_budget_can_be_taken_back)
{
    install_meter(1, "-DSTAYS_MAPPED");
    start_host("[plugin copy]\nfrom = meter\n[plugin other]\nfrom = meter\n");
    int build = 2;
    do
        install_meter(build++, "-DSTAYS_MAPPED");
    while (tenon_rescan() == TENON_OK && build < 9);
    ASSERT_HAS(tenon_error_message(), "would pass the limit");
    ck_assert_int_eq(CALL_INT("copy.build"), build - 2);
    ASSERT_OK(tenon_rollback("meter"));
    ck_assert_int_eq(CALL_INT("copy.build"), build - 3);
}
END_TEST

START_TEST(it_goes_back_several_builds_even_after_a_restart)
{
    start_on_second_build("", "");
    tenon_stop();
    install_meter(3, "");
    start_host("");
    for (int build = 2; build > 0; build--) {
        ASSERT_OK(tenon_rollback("meter"));
        ck_assert_int_eq(CALL_INT("meter.build"), build);
    }
    ck_assert_int_eq(tenon_rollback("meter"), TENON_ERROR_NOT_FOUND);
    ASSERT_HAS(tenon_error_message(), "no earlier build of 'meter' is known");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    restart_host("");
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
}
END_TEST

START_TEST(a_file_that_changed_its_name_or_does_not_load_can_be_gone_back_from)
{
    start_on_second_build("", "");
    shell("rm plugins/meter.so");
    build_plugin("meter.c", "-DBUILD=3", "plugins/meter-3.so");
    ASSERT_OK(tenon_rescan());
    ASSERT_OK(tenon_rollback("meter"));
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
    tenon_stop();
    shell("rm plugins/meter-3.so; echo broken > plugins/meter.so");
    start_host("");
    ASSERT_OK(tenon_rollback("meter"));
    restart_host("");
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
}
END_TEST

START_TEST(neither_loading_by_path_nor_a_first_call_pardons)
{
    start_on_second_build("", "");
    ASSERT_OK(tenon_rollback("meter"));
    if (_i) {
        install_meter(1, "");
        restart_host("load = lazy\n");
        install_meter(2, "");
    } else {
        tenon_stop();
        ASSERT_OK(tenon_start(NULL));
        ASSERT_OK(tenon_load("plugins/meter.so"));
    }
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    restart_host("");
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
}
END_TEST

START_TEST(a_verdict_holds_by_whichever_path_the_directory_is_reached)
{
    const char *const ways[] = {"tenon.ini", "current/tenon.ini", "plugins/../tenon.ini"};
    shell("ln -s . current");
    write_config("");
    install_meter(1, "");
    ASSERT_OK(tenon_start(ways[_i]));
    deploy_meter(2, "");
    ASSERT_OK(tenon_rollback("meter"));
    for (int i = 0; i < COUNT(ways); i++) {
        tenon_stop();
        ASSERT_OK(tenon_start(ways[i]));
        ck_assert_int_eq(CALL_INT("meter.build"), 1);
    }
    tenon_stop();
}
END_TEST

START_TEST(instances_go_back_with_their_file)
{
    const char *config = "[plugin meter]\nenabled = no\n[plugin a]\nfrom = meter\n"
                         "[plugin b]\nfrom = meter\n";
    install_meter(1, "");
    start_host(config);
    deploy_meter(2, "");
    ASSERT_OK(tenon_rollback("a"));
    ck_assert_int_eq(CALL_INT("a.build") + CALL_INT("b.build"), 2);
    restart_host(config);
    ck_assert_int_eq(CALL_INT("a.build") + CALL_INT("b.build"), 2);
}
END_TEST

START_TEST(a_script_goes_back_too)
{
    write_file("plugins/greet.lua", SCRIPT("1"));
    start_host("");
    write_file("plugins/greet.lua", SCRIPT("2"));
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("greet"), 2);
    CALL("tenon.rollback", STRING("greet"));
    ck_assert_int_eq(CALL_INT("greet"), 1);
    restart_host("");
    ck_assert_int_eq(CALL_INT("greet"), 1);
}
END_TEST

static bool add_one(void)
{
    return tenon_call(tenon_find("meter.add"), NULL, 0, NULL) == TENON_OK;
}

START_TEST(converted_data_is_converted_back_with_no_update_lost)
{
    install_meter(1, "-DNARROW");
    start_host(placements[_i]);
    tenon_value early = CALL("meter.take", tenon_int(5));
    callers c;
    callers_start(&c, 2, add_one);
    deploy_meter(2, "-DWIDE -DGOES_BACK=2");
    callers_wait_for_steps(&c);
    tenon_value late = CALL("meter.take", tenon_int(6));
    ck_assert_int_eq(CALL_INT("meter.value_of", early), 5);
    ASSERT_OK(tenon_rollback("meter"));
    callers_wait_for_steps(&c);
    long added = callers_stop(&c);
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    ck_assert_int_eq(CALL_INT("meter.add"), added + 1);
    ck_assert_int_eq(CALL_INT("meter.value_of", early), 5);
    deploy_meter(3, "-DNARROW");
    ck_assert_int_eq(CALL_INT("meter.value_of", late), 6);
}
END_TEST

START_TEST(a_class_is_converted_back)
{
    build_plugin("cpp_journal.cpp", "-g", "plugins/journal.so");
    start_host("");
    CALL("journal.add", STRING("too long to be kept inside the string, "));
    build_plugin("cpp_journal.cpp", "-g -DAS_LINES", "plugins/journal.so");
    ASSERT_OK(tenon_reload("journal"));
    CALL("journal.add", STRING("second, "));
    ASSERT_OK(tenon_rollback("journal"));
    ck_assert_str_eq(tenon_as_string(CALL("journal.add", STRING("third"))),
                     "too long to be kept inside the string, second, third");
}
END_TEST

START_TEST(without_a_hook_going_back_is_refused_by_naming_it)
{
    install_meter(1, "-DNARROW");
    start_host(placements[_i % 2]);
    deploy_meter(2, _i < 2 ? "-DWIDE" : "-DWIDE -DGOES_BACK=1");
    tenon_value taken = CALL("meter.take", tenon_int(6));
    ck_assert_int_eq(CALL_INT("meter.add"), 1);
    ck_assert_int_eq(tenon_rollback("meter"), TENON_ERROR_LOAD);
    ASSERT_HAS(tenon_error_message(), _i < 2
                                          ? "needs TENON_ON_DOWNGRADE(tally, (int32_t count;))"
                                          : "needs TENON_ON_DOWNGRADE(reading, (int32_t value;))");
    ASSERT_HAS(tenon_error_message(), "roll back with --force");
    ck_assert_int_eq(CALL_INT("meter.add"), 2);
    ck_assert_int_eq(CALL_INT("meter.value_of", taken), 6);
    shell("test -z \"$(ls " STORE "/verdicts)\"");
    ASSERT_OK(force_rollback());
    ck_assert_int_eq(CALL_INT("meter.add"), _i < 2 ? 1 : 3);
    ASSERT_HAS(logged(), "forced rollback of meter");
}
END_TEST

START_TEST(force_reaches_the_instances_of_a_source_that_stays_unloaded)
{
    install_meter(1, "-DNARROW");
    start_host("[plugin other]\nfrom = meter\n");
    deploy_meter(2, "-DWIDE");
    ASSERT_OK(tenon_unload("meter"));
    ck_assert_int_eq(tenon_rollback("other"), TENON_ERROR_LOAD);
    CALL("tenon.force_rollback", STRING("other"));
    ck_assert_int_eq(CALL_INT("other.build"), 1);
    ck_assert_str_eq(tenon_as_string(plugin_field("meter", "state")), "unloaded");
}
END_TEST

static const struct mishap {
    const char *before, *after;
} mishaps[] = {
    {"rm -rf state; touch state", "true"},
    {"mkdir -p " STORE " && chmod 777 " STORE, "true"},
    {"true", "rm -r state cache; touch state"},
    {"rm -rf state cache; touch state cache", "true"},
};

START_TEST(a_useless_state_folder_stops_only_the_remembering)
{
    shell("%s", mishaps[_i].before);
    start_on_second_build("", "");
    shell("%s", mishaps[_i].after);
    tenon_value warnings = CALL("tenon.rollback", STRING("meter"));
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    ASSERT_HAS(tenon_as_string(tenon_item(warnings, 0)), "will not be remembered after a restart");
    ASSERT_HAS(logged(), "will not be remembered after a restart");
    shell("touch plugins/meter.so");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
}
END_TEST

static const char *const losses[] = {
    "rm -r state cache",
    "for f in " STORE "/builds/*/*; do printf X | dd of=$f conv=notrunc status=none; done"};

START_TEST(a_build_that_the_state_folder_has_lost_is_written_again)
{
    write_file("plugins/greet.lua", SCRIPT("1"));
    install_meter(1, "");
    start_host(placements[_i / 2]);
    const char *hash = meter_text("build");
    write_file("plugins/greet.lua", SCRIPT("2"));
    deploy_meter(2, "");
    shell("%s", losses[_i % 2]);
    ck_assert_int_eq(tenon_size(CALL("tenon.rollback", STRING("meter"), STRING("greet"))), 0);
    restart_host(placements[_i / 2]);
    ck_assert_int_eq(CALL_INT("meter.build") + CALL_INT("greet"), 2);
    ck_assert_str_eq(meter_text("build"), hash);
}
END_TEST

START_TEST(a_later_rollback_writes_the_verdicts_that_are_missing)
{
    start_on_second_build("", "");
    deploy_meter(3, "");
    ASSERT_OK(tenon_rollback("meter"));
    shell("rm " STORE "/verdicts/*");
    ASSERT_OK(tenon_rollback("meter"));
    restart_host("");
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
}
END_TEST

START_TEST(removing_the_rejected_file_leaves_the_earlier_build_serving)
{
    start_on_second_build("", placements[_i]);
    ASSERT_OK(tenon_rollback("meter"));
    shell("mv plugins/meter.so rejected");
    ck_assert_int_ne(tenon_rescan(), TENON_OK);
    ASSERT_HAS(meter_text("reason"), "serves only until the host stops");
    ck_assert_int_eq(tenon_size(CALL("tenon.problems")), 1);
    ck_assert_int_eq(tenon_reload("meter"), TENON_ERROR_NOT_FOUND);
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("meter.build"), 1);
    shell("mv rejected plugins/meter.so");
    ASSERT_OK(tenon_rescan());
    ASSERT_HAS(meter_text("reason"), "was rolled back");
    shell("rm plugins/meter.so");
    tenon_rescan();
    deploy_meter(3, "");
    ck_assert_int_eq(CALL_INT("meter.build"), 3);
    shell("rm plugins/meter.so");
    ASSERT_OK(tenon_rescan());
    ck_assert_ptr_null(tenon_find("meter.build"));
}
END_TEST

START_TEST(rejected_bytes_stay_out_even_if_the_earlier_build_is_lost)
{
    start_on_second_build("", "");
    ASSERT_OK(tenon_rollback("meter"));
    shell("for f in " STORE "/*/*/* " STORE "/verdicts/*; do printf '\\1' > $f; done");
    restart_host("");
    ck_assert_str_eq(meter_text("state"), "refused");
    ASSERT_HAS(meter_text("reason"), "it was rolled back");
    ASSERT_OK(tenon_reload("meter"));
    ck_assert_int_eq(CALL_INT("meter.build"), 2);
}
END_TEST

static int pause_before_kill_us;

static void *kill_soon(void *unused)
{
    usleep((useconds_t)pause_before_kill_us);
    kill(getpid(), SIGKILL);
    return unused;
}

static void roll_back_and_be_killed(void)
{
    pthread_t killer;
    if (tenon_start("tenon.ini") || tenon_reload("meter"))
        _exit(1);
    pthread_create(&killer, NULL, kill_soon, NULL);
    if (tenon_rollback("meter") == TENON_OK)
        write_file("went_back", "");
    pthread_join(killer, NULL);
}

START_TEST(a_kill_at_any_moment_leaves_a_build_serving_and_no_rollback_undone)
{
    start_on_second_build("", "probe = no\n");
    tenon_stop();
    for (pause_before_kill_us = 50; pause_before_kill_us < 200000; pause_before_kill_us *= 2) {
        ck_assert(WIFSIGNALED(in_another_process(roll_back_and_be_killed)));
        start_host("probe = no\n");
        int64_t build = CALL_INT("meter.build");
        ck_assert(build == 1 || (build == 2 && access("went_back", F_OK) != 0));
        remove("went_back");
        tenon_stop();
    }
}
END_TEST

START_TEST(the_folder_is_where_the_ini_file_says_and_keeps_four_builds)
{
    write_file("plugins/greet.lua", SCRIPT("1"));
    start_host("state_dir = kept\n");
    for (int i = 0; i < 8; i++) {
        shell("echo ' -- %d' >> plugins/greet.lua", i);
        ASSERT_OK(tenon_reload("greet"));
    }
    shell("test $(ls kept/format-1/builds/greet-*/ | wc -l) = 4 && test ! -e " STORE);
}
END_TEST

START_TEST(plugins_that_served_longest_ago_make_room_but_those_rolled_back_go_last)
{
    shell("mkdir -p " STORE "/verdicts && chmod -R go-w state && cd " STORE
          " && for p in 1 2 3; do "
          "mkdir -p builds/p$p && truncate -s 400M builds/p$p/b && touch -d 200$p-01-01 "
          "builds/p$p/b; "
          "done && touch verdicts/p1.b.rejected && chmod -R go-w .");
    install_meter(1, "");
    start_host("");
    shell("cd " STORE "/builds && test -e p1/b && test ! -e p2 && test -e p3/b && test -e meter-*");
}
END_TEST

static const char *hash_of(const char *text)
{
    XXH128_hash_t hash = XXH3_128bits(text, strlen(text));
    return tenon_as_string(
        kept(tenon_format("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64)));
}

/* The folder is made as the manual describes it, without the host. */
START_TEST(a_folder_in_format_1_is_read)
{
    const char *older = SCRIPT("1"), *newer = SCRIPT("2");
    char here[PATH_MAX], place[PATH_MAX + 100];
    snprintf(place, sizeof place, "%s/plugins\ngreet\nlua.load", getcwd(here, sizeof here));
    write_file("older", older);
    write_file("plugins/greet.lua", newer);
    shell("umask 077; key=greet-%.16s; mkdir -p " STORE "/builds/$key " STORE "/verdicts; "
          "cp older " STORE "/builds/$key/%s; "
          "printf 'it was slow' > " STORE "/verdicts/$key.%s.rejected",
          hash_of(place), hash_of(older), hash_of(newer));
    start_host("");
    ck_assert_int_eq(CALL_INT("greet"), 1);
    ASSERT_HAS(tenon_as_string(plugin_field("greet", "reason")), "because it was slow");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_previous_build_serves_again_with_the_state, 0, 2);
    tcase_add_loop_test(tests, a_restart_keeps_the_rejected_bytes_out_and_others_get_their_chance,
                        0, 3);
    tcase_add_test(tests, it_goes_back_several_builds_even_after_a_restart);
    tcase_add_test(tests, the_build_that_has_used_up_the_budget_can_be_taken_back);
    tcase_add_test(tests, a_file_that_changed_its_name_or_does_not_load_can_be_gone_back_from);
    tcase_add_loop_test(tests, neither_loading_by_path_nor_a_first_call_pardons, 0, 2);
    tcase_add_loop_test(tests, a_verdict_holds_by_whichever_path_the_directory_is_reached, 0, 3);
    tcase_add_test(tests, instances_go_back_with_their_file);
    tcase_add_test(tests, force_reaches_the_instances_of_a_source_that_stays_unloaded);
    tcase_add_test(tests, a_script_goes_back_too);
    tcase_add_loop_test(tests, converted_data_is_converted_back_with_no_update_lost, 0, 2);
    tcase_add_test(tests, a_class_is_converted_back);
    tcase_add_loop_test(tests, without_a_hook_going_back_is_refused_by_naming_it, 0, 3);
    tcase_add_loop_test(tests, a_useless_state_folder_stops_only_the_remembering, 0,
                        COUNT(mishaps));
    tcase_add_loop_test(tests, a_build_that_the_state_folder_has_lost_is_written_again, 0, 3);
    tcase_add_test(tests, a_later_rollback_writes_the_verdicts_that_are_missing);
    tcase_add_loop_test(tests, removing_the_rejected_file_leaves_the_earlier_build_serving, 0, 2);
    tcase_add_test(tests, rejected_bytes_stay_out_even_if_the_earlier_build_is_lost);
    tcase_add_test(tests, a_kill_at_any_moment_leaves_a_build_serving_and_no_rollback_undone);
    tcase_add_test(tests, the_folder_is_where_the_ini_file_says_and_keeps_four_builds);
    tcase_add_test(tests, plugins_that_served_longest_ago_make_room_but_those_rolled_back_go_last);
    tcase_add_test(tests, a_folder_in_format_1_is_read);
}
