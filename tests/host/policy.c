/* Who serves a name, and which plugins load, when and in what order. */
#include "shorthand.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define NEEDS(text) " '-DNEEDS=\"" text "\"'"
#define SIGNATURE(text) " '-DSIGNATURE=\"" text "\"'"
#define ASSERT_SERVED(name, providers) ck_assert_str_eq(tenon_as_string(CALL(name)), providers)

static void plugin_at(const char *path, const char *name, const char *flags)
{
    char all[200];
    snprintf(all, sizeof all, "-DNAME=%s %s", name, flags);
    build_plugin("policy_plugin.c", all, path);
}

static void plugin(const char *name, const char *flags)
{
    char path[100];
    snprintf(path, sizeof path, "plugins/%s.so", name);
    plugin_at(path, name, flags);
}

/* All claim home.f, which is in the first one's namespace. */
static void three_claimants(void)
{
    plugin("home", "-DCLAIMS=home.f");
    plugin("a", "-DCLAIMS=home.f");
    plugin("z", "-DCLAIMS=home.f");
}

static char notes[200];

TENON_FUNCTION(void, note, (const char *what))
{
    snprintf(strchr(notes, '\0'), sizeof notes - strlen(notes), "%s", what);
}

static void start_noting(const char *ini)
{
    *notes = '\0';
    ASSERT_OK(tenon_register("note", TENON_FUNCTION_VALUE(note), TENON_OVERRIDE));
    start_host(ini);
}

TENON_PACKED(application, "(n: int = 0) -> string")
{
    tenon_value rest;
    tenon_status status = tenon_call_next(args, count, &rest);
    *result = tenon_format("app %s", status == TENON_OK ? tenon_as_string(rest) : "alone");
    tenon_release(rest);
    return TENON_OK;
}

START_TEST(without_a_rule_the_home_serves_and_claimants_are_told_the_line)
{
    three_claimants();
    start_host("load_order = z, home, a\n");
    ASSERT_SERVED("home.f", "home");
    ASSERT_HAS(logged(), "[overrides]");
    ASSERT_HAS(logged(), "home.f = a");
    ASSERT_HAS(logged(), "home.f = z");
}
END_TEST

static const char *const rankings[][2] = {
    {"home.f = a", "a home"},
    {"home.f = z, a", "z a home"},
    {"home.f = a, z", "a z home"},
    {"home.f = home, z", "home z"},
    {"home.* = z", "z home"},
    {"* = a\nhome.f = z", "z home"},
    {"h*.? = z\nhome.* = a", "z home"},
    {"home.f = z, a\n[plugin z]\nenabled = no", "a home"},
    {"home.f = z, a\n[host]\nload = lazy", "z a home"},
};

START_TEST(a_rule_ranks_the_providers_and_each_can_call_the_next)
{
    three_claimants();
    char ini[200];
    snprintf(ini, sizeof ini, "[overrides]\n%s\n", rankings[_i][0]);
    start_host(ini);
    ASSERT_SERVED("home.f", rankings[_i][1]);
    ck_assert_int_eq(CALL_INT("home.build"), 0);
    ck_assert_msg(!strstr(logged(), "shadowed"), "%s", logged());
}
END_TEST

START_TEST(the_next_provider_serves_when_an_override_goes)
{
    three_claimants();
    start_host("[overrides]\nhome.f = z, a\n");
    ASSERT_OK(tenon_unload("z"));
    ASSERT_SERVED("home.f", "a home");
    ASSERT_OK(tenon_load("plugins/z.so"));
    write_config("[overrides]\nhome.f = a, z\n");
    ASSERT_OK(tenon_rescan());
    ASSERT_SERVED("home.f", "a z home");
    write_config("[overrides]\nhome.f = z\n[host]\nprobe = perhaps\n");
    ck_assert_int_eq(tenon_rescan(), TENON_ERROR_CONFIG);
    ASSERT_SERVED("home.f", "a z home");
    write_config("");
    ASSERT_OK(tenon_rescan());
    ASSERT_SERVED("home.f", "home");
}
END_TEST

START_TEST(the_applications_override_ranks_between_the_rule_and_the_home)
{
    three_claimants();
    if (_i)
        ASSERT_OK(tenon_register("home.f", TENON_FUNCTION_VALUE(application), TENON_OVERRIDE));
    start_host("[overrides]\nhome.f = z\n");
    ck_assert_int_eq(tenon_register("home.f", TENON_FUNCTION_VALUE(application), 0),
                     TENON_ERROR_EXISTS);
    if (!_i)
        ASSERT_OK(tenon_register("home.f", TENON_FUNCTION_VALUE(application), TENON_OVERRIDE));
    ASSERT_SERVED("home.f", "z app home");
    tenon_stop();
    ASSERT_SERVED("home.f", "app alone");
}
END_TEST

START_TEST(a_name_that_nothing_decides_fails_and_names_both_plugins)
{
    plugin("left", "-DCLAIMS=shared");
    plugin("right", "-DCLAIMS=shared");
    start_host("");
    const char *message = CALL_FAILS("shared");
    ASSERT_HAS(message, "left");
    ASSERT_HAS(message, "right");
    ASSERT_HAS(message, "[overrides]");
    ck_assert_int_eq(CALL_INT("right.build"), 0);
}
END_TEST

START_TEST(a_running_host_refuses_a_second_claimant_that_nothing_ranks)
{
    plugin("left", "-DCLAIMS=shared");
    plugin_at("right.so", "right", "-DCLAIMS=shared");
    start_host("");
    ck_assert_int_ne(tenon_load("right.so"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "left");
    ASSERT_SERVED("shared", "left");
    ck_assert_ptr_null(tenon_find("right.build"));
}
END_TEST

START_TEST(a_bundled_plugin_is_the_home_of_its_names)
{
    plugin("a", "-DCLAIMS=sqrt" SIGNATURE("(x: float)"));
    start_host("bundled = yes\n");
    ck_assert(tenon_equal(CALL("sqrt", tenon_float(4)), tenon_float(2)));
    ASSERT_HAS(logged(), "sqrt = a");
}
END_TEST

START_TEST(the_locale_changes_neither_order_nor_winners_nor_numbers)
{
    /* Turkish sorts Z after a, has a decimal comma, and does not pair I with i. */
    shell("mkdir locales && localedef -i tr_TR -f ISO-8859-9 locales/tr");
    setenv("LOCPATH", "locales", 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "tr"));
    plugin("home", "-DCLAIMS=home.f");
    plugin("a", "-DCLAIMS=home.f");
    plugin("Z", "");
    build_plugin("sdk_settings.c", "", "plugins/tuned.so");
    start_noting("PROBE_TIMEOUT = 60.5s\n[OVERRIDES]\nh[A-Z]me.f = a\n"
                 "[SETTINGS tuned]\nRATIO = 0.25\n");
    ck_assert_str_eq(notes, "+Z+a+home");
    ASSERT_SERVED("home.f", "home");
    ck_assert(tenon_equal(CALL("tuned.variable", STRING("ratio")), tenon_float(0.25)));
}
END_TEST

START_TEST(no_plugin_gets_a_name_of_the_hosts)
{
    plugin("a", "-DCLAIMS=tenon.names");
    plugin("z", "-DCLAIMS=tenon.fresh");
    start_host("[overrides]\n* = a, z\n");
    ck_assert_int_eq(CALL("tenon.names").kind, TENON_KIND_LIST);
    ck_assert_ptr_null(tenon_find("tenon.fresh"));
    ASSERT_HAS(logged(), "reserved");
}
END_TEST

/* The original is (n: int = 0) -> string. */
static const struct {
    const char *flags;
    bool serves;
} replacements[] = {
    {SIGNATURE("(n: int = 1, more: bool = true) -> string"), true},
    {SIGNATURE("(n: any = 0) -> string"), true},
    {SIGNATURE("(renamed: int) -> string"), true}, /* it gets the original's default */
    {SIGNATURE("(rest: named...) -> string"), true},
    {SIGNATURE("(n: string = nil) -> string"), false},
    {SIGNATURE("() -> string"), false},
    {SIGNATURE("(n: int = 0, more: bool) -> string"), false},
    {SIGNATURE("(n: int = 0) -> int"), false},
};

START_TEST(an_override_must_be_able_to_serve_the_originals_callers)
{
    char flags[100];
    snprintf(flags, sizeof flags, "-DCLAIMS=home.f %s", replacements[_i].flags);
    plugin("home", "-DCLAIMS=home.f");
    plugin("other", flags);
    start_host("[overrides]\nhome.f = other\n");
    if (replacements[_i].serves) {
        ASSERT_HAS(tenon_as_string(CALL("home.f")), "other");
    } else {
        ASSERT_SERVED("home.f", "home");
        ASSERT_HAS(logged(), "(n: int = 0) -> string");
        ASSERT_HAS(logged(), "other");
    }
}
END_TEST

TENON_PACKED(pass_on, "(x: any)")
{
    return tenon_call_next(args, count, result);
}

START_TEST(an_override_is_held_to_the_overload_that_takes_its_list)
{
    plugin("home", "-DSHAPES=home.f");
    start_host("");
    ASSERT_OK(tenon_register("home.f", TENON_FUNCTION_VALUE(pass_on), TENON_OVERRIDE));
    tenon_value numbers[] = {tenon_float(0.1), tenon_float(0.2)};
    ck_assert_int_eq(CALL("home.f", kept(tenon_list(numbers, 1))).kind, TENON_KIND_INT);
    ck_assert_int_eq(CALL("home.f", kept(tenon_list(numbers, 2))).kind, TENON_KIND_FLOAT);
}
END_TEST

START_TEST(an_alias_follows_its_target_and_may_take_a_name)
{
    three_claimants();
    start_host("[aliases]\nshort = long\nlong = home.f\nls = tenon.names\na.build = home.f\n"
               "[overrides]\nhome.f = z\n");
    ASSERT_SERVED("short", "z home");
    ck_assert_int_eq(CALL("ls").kind, TENON_KIND_LIST);
    ASSERT_SERVED("a.build", "z home");
    ASSERT_OK(tenon_unload("z"));
    ASSERT_SERVED("short", "home");
    write_config("");
    ASSERT_OK(tenon_rescan());
    ck_assert_ptr_null(tenon_find("short"));
}
END_TEST

/* Each starts on line 3, and is wrong on its last line. */
static const char *const unmatched[][3] = {
    {"[overrides]\nhome.ff = a", "tenon.ini:4:", "'home.f'"},
    {"[overrides]\nnothing.* = a", "tenon.ini:4:", "nothing.*"},
    {"[overrides]\nhome.f = hmoe", "tenon.ini:4:", "'home'"},
    {"[overrides]\nhome.build = a", "tenon.ini:4:", "home.build"},
    {"[aliases]\nf = home.ff", "tenon.ini:4:", "'home.f'"},
    {"load_order = a, hmoe", "tenon.ini:3:", "'home'"},
    {"plugin_dir = nowhere", "tenon.ini:3:", "nowhere"},
    {"[plugin hmoe]", "tenon.ini:3:", "'home'"},
    {"[settings tuned]\ngreting = Hi", "tenon.ini:4:", "'greeting'"},
    {"[settings tuned]\nrepeats = many", "tenon.ini:4:", "many"},
    {"[settings tuned]\nrepeats = 1.5", "tenon.ini:4:", "1.5"},
    {"[settings tuned]\nrepeats = 9223372036854775808", "tenon.ini:4:", "repeats"},
    {"[settings tuned]\nrepeats = 1\nRepeats = 2", "tenon.ini:5:", "line 4"},
    {"[settings tuned]\nratio = 0,5", "tenon.ini:4:", "0,5"},
    {"load = lazy\n[settings tuned]\nloud = very", "tenon.ini:5:", "very"},
};

START_TEST(a_line_that_fits_no_plugin_is_reported)
{
    plugin("home", "-DCLAIMS=home.f");
    plugin("a", "-DCLAIMS=home.f");
    build_plugin("sdk_settings.c", "", "plugins/tuned.so");
    write_config(unmatched[_i][0]);
    const char *report = tenon_start("tenon.ini") == TENON_OK ? logged() : tenon_error_message();
    const char *line = strstr(report, unmatched[_i][1]);
    ck_assert_msg(line, "%s is not in: %.1500s", unmatched[_i][1], report);
    ASSERT_HAS(line, unmatched[_i][2]);
}
END_TEST

START_TEST(a_bad_ini_starts_nothing)
{
    plugin("a", "");
    write_config("[aliases]\nf = f\n");
    ck_assert_int_eq(tenon_start("tenon.ini"), TENON_ERROR_CONFIG);
    ASSERT_HAS(tenon_error_message(), "tenon.ini:4:");
    ck_assert_ptr_null(tenon_find("a.build"));
    start_host("");
    ck_assert_int_eq(CALL_INT("a.build"), 0);
}
END_TEST

START_TEST(a_changed_setting_reaches_a_running_plugin_unless_it_is_wrong)
{
    build_plugin("sdk_settings.c", "", "plugins/tuned.so");
    start_host("[settings tuned]\ngreeting = One\n");
    write_config("[settings tuned]\nrepeats = 2\n");
    ASSERT_OK(tenon_rescan());
    ASSERT_SERVED("tuned.all", "Hello|2|0.5|0");
    write_config("[settings tuned]\ngreeting = Two\nrepeats = many\n");
    ck_assert_int_ne(tenon_rescan(), TENON_OK);
    ASSERT_SERVED("tuned.all", "Hello|2|0.5|0");
}
END_TEST

START_TEST(a_disabled_plugin_is_not_loaded_until_enabled)
{
    plugin("a", "");
    start_noting("[plugin a]\nenabled = no\n");
    ck_assert_ptr_null(tenon_find("a.build"));
    ck_assert_int_ne(tenon_reload("a"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "tenon.ini:4 says enabled = no");
    write_config("");
    ASSERT_OK(tenon_rescan());
    write_config("[plugin a]\nenabled = no\n");
    ASSERT_OK(tenon_rescan());
    ck_assert_str_eq(notes, "+a-a");
}
END_TEST

START_TEST(a_lazy_plugin_loads_at_its_first_call_after_those_it_needs)
{
    plugin("a", NEEDS("c"));
    plugin("b", "");
    plugin("c", "");
    start_noting("load = lazy\n[plugin b]\nload = eager\n");
    ck_assert_ptr_nonnull(tenon_find("a.build"));
    ck_assert_int_eq(tenon_size(CALL("tenon.names", STRING("?.build"))), 3);
    ck_assert_str_eq(notes, "+b");
    CALL("a.build");
    CALL("c.build");
    ck_assert_str_eq(notes, "+b+c+a");
}
END_TEST

static const char *const orders[][2] = {
    {"", "+Z+c+a+b-b-a-c-Z"},
    {"load_order = b, c", "+b+c+Z+a-a-Z-c-b"},
    {"load_order = a", "+c+a+Z+b-b-Z-a-c"},
    {"[plugin c]\nload = lazy\n[plugin b]\nload = lazy", "+Z+c+a-a-c-Z"},
};

START_TEST(plugins_load_in_order_whatever_their_files_are_called_and_stop_in_reverse)
{
    const char *names[] = {"a", "b", "c", "Z"};
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < COUNT(names); i++) {
            char path[32];
            sprintf(path, "plugins/%d.so", turn ? i : COUNT(names) - 1 - i);
            plugin_at(path, names[i], i == 0 ? NEEDS("c") : "");
        }
        start_noting(orders[_i][0]);
        tenon_stop();
        ck_assert_str_eq(notes, orders[_i][1]);
    }
}
END_TEST

static const struct {
    const char *flags;
    bool met;
} needs_of_1_10[] = {
    {NEEDS("base >= 1.9"), true},     {NEEDS("base>=1.10.0"), true}, {NEEDS("base >= 1"), true},
    {NEEDS("base >= 1.10.1"), false}, {NEEDS("base >= 2"), false},
};

START_TEST(versions_compare_number_by_number)
{
    plugin("base", "-DVERSION=1.10");
    plugin("user", needs_of_1_10[_i].flags);
    start_host("");
    ck_assert_int_eq(tenon_find("user.build") != NULL, needs_of_1_10[_i].met);
}
END_TEST

/* `top` needs `middle`, which needs `base >= 1.0`: base's flags, the ini, and the cause. */
static const char *const broken_chains[][3] = {
    {NULL, "", "base"},
    {"-DVERSION=0.9", "", "0.9"},
    {"", "[plugin base]\nenabled = no", "disabled"},
    {"-DFAILS", "", "out of cheese"},
    {"-DFAILS", "probe = no", "out of cheese"},
    {NEEDS("top"), "", "circle"},
    {"", "load_order = middle, base", "load_order"},
};

START_TEST(a_broken_dependency_names_the_chain_and_spares_the_rest)
{
    plugin("top", NEEDS("middle"));
    plugin("middle", NEEDS("base >= 1.0"));
    plugin("z", "");
    if (broken_chains[_i][0])
        plugin("base", broken_chains[_i][0]);
    start_host(broken_chains[_i][1]);
    ck_assert_int_eq(CALL_INT("z.build"), 0);
    CALL_FAILS("top.build");
    ck_assert_int_ne(tenon_reload("top"), TENON_OK);
    const char *parts[] = {"top", "middle", "base", broken_chains[_i][2]};
    for (int i = 0; i < COUNT(parts); i++) {
        ASSERT_HAS(tenon_error_message(), parts[i]);
        ASSERT_HAS(logged(), parts[i]);
    }
}
END_TEST

START_TEST(a_needed_plugin_cannot_be_unloaded_or_get_too_old)
{
    plugin("base", "");
    plugin("middle", NEEDS("base >= 1.0"));
    start_host("");
    ck_assert_int_ne(tenon_unload("base"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "middle");
    plugin("base", "-DVERSION=0.9");
    ck_assert_int_ne(tenon_reload("base"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "middle");
    ck_assert_int_eq(CALL_INT("middle.build"), 0);
    ASSERT_OK(tenon_apply((tenon_change[]){{TENON_UNLOAD, "base"}, {TENON_UNLOAD, "middle"}}, 2));
}
END_TEST

START_TEST(the_declared_name_counts_and_the_same_bytes_load_once)
{
    plugin_at("plugins/libother-2.so", "a", "");
    shell("cd plugins; cp libother-2.so copy.so; ln -s copy.so link.so; ln copy.so hard.so");
    start_noting("");
    ck_assert_str_eq(notes, "+a");
    ck_assert_ptr_null(strstr(logged(), ".so"));
    shell("cd plugins; rm copy.so link.so hard.so; mv libother-2.so renamed.so");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("a.build"), 0);
    ASSERT_OK(tenon_reload("a"));
}
END_TEST

START_TEST(of_two_builds_the_earlier_directory_wins_and_one_directory_is_an_error)
{
    shell("mkdir later");
    plugin_at("plugins/z.so", "a", "-DBUILD=1");
    plugin_at("later/a.so", "a", "");
    start_host("plugin_dir = later\n");
    ck_assert_int_eq(CALL_INT("a.build"), 1);
    tenon_stop();
    shell("mv later/a.so plugins");
    start_host("");
    CALL_FAILS("a.build");
    ASSERT_HAS(logged(), "plugins/a.so");
    ASSERT_HAS(logged(), "plugins/z.so");
}
END_TEST

START_TEST(starts_are_counted_and_must_agree)
{
    plugin("a", "");
    start_noting("");
    ASSERT_OK(tenon_start(NULL));
    ASSERT_OK(tenon_start_with(&(tenon_options){.size = sizeof(tenon_options),
                                                .config_text = "[host]\nplugin_dir=./plugins"}));
    write_file("other.ini", "[host]\nplugin_dir = plugins\nload = lazy\n");
    ck_assert_int_eq(tenon_start("other.ini"), TENON_ERROR_CONFIG);
    ASSERT_HAS(tenon_error_message(), "tenon.ini");
    tenon_function *handle = tenon_find("a.build");
    for (int starts = 3; starts > 0; starts--) {
        ASSERT_OK(tenon_call(handle, NULL, 0, NULL));
        tenon_stop();
    }
    ck_assert_int_ne(tenon_call(handle, NULL, 0, NULL), TENON_OK);
    tenon_stop();
    ASSERT_OK(tenon_start("other.ini"));
    ASSERT_OK(tenon_call(handle, NULL, 0, NULL));
    ck_assert_str_eq(notes, "+a-a+a");
}
END_TEST

START_TEST(an_application_gets_only_the_configuration_it_passes)
{
    plugin("a", "");
    write_config("");
    setenv("TENON_CONFIG", "tenon.ini", 1);
    ASSERT_OK(tenon_start(NULL));
    ck_assert_ptr_null(tenon_find("a.build"));
    ck_assert_ptr_null(tenon_find("sqrt"));
    tenon_stop();
    ASSERT_OK(tenon_start_with(&(tenon_options){sizeof(tenon_options), .as_front_end = true}));
    ck_assert_int_eq(CALL_INT("a.build"), 0);
    ck_assert_ptr_nonnull(tenon_find("sqrt"));
    tenon_stop();
    unsetenv("TENON_CONFIG");
    ASSERT_OK(tenon_start_with(&(tenon_options){sizeof(tenon_options), .as_front_end = true}));
    ck_assert_int_eq(tenon_start("tenon.ini"), TENON_ERROR_CONFIG);
    ASSERT_HAS(tenon_error_message(), "share/tenon/tenon.ini");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, without_a_rule_the_home_serves_and_claimants_are_told_the_line);
    tcase_add_loop_test(tests, a_rule_ranks_the_providers_and_each_can_call_the_next, 0,
                        COUNT(rankings));
    tcase_add_test(tests, the_next_provider_serves_when_an_override_goes);
    tcase_add_loop_test(tests, the_applications_override_ranks_between_the_rule_and_the_home, 0, 2);
    tcase_add_test(tests, a_name_that_nothing_decides_fails_and_names_both_plugins);
    tcase_add_test(tests, a_running_host_refuses_a_second_claimant_that_nothing_ranks);
    tcase_add_test(tests, a_bundled_plugin_is_the_home_of_its_names);
    tcase_add_test(tests, the_locale_changes_neither_order_nor_winners_nor_numbers);
    tcase_add_test(tests, no_plugin_gets_a_name_of_the_hosts);
    tcase_add_loop_test(tests, an_override_must_be_able_to_serve_the_originals_callers, 0,
                        COUNT(replacements));
    tcase_add_test(tests, an_override_is_held_to_the_overload_that_takes_its_list);
    tcase_add_test(tests, an_alias_follows_its_target_and_may_take_a_name);
    tcase_add_loop_test(tests, a_line_that_fits_no_plugin_is_reported, 0, COUNT(unmatched));
    tcase_add_test(tests, a_bad_ini_starts_nothing);
    tcase_add_test(tests, a_changed_setting_reaches_a_running_plugin_unless_it_is_wrong);
    tcase_add_test(tests, a_disabled_plugin_is_not_loaded_until_enabled);
    tcase_add_test(tests, a_lazy_plugin_loads_at_its_first_call_after_those_it_needs);
    tcase_add_loop_test(tests,
                        plugins_load_in_order_whatever_their_files_are_called_and_stop_in_reverse,
                        0, COUNT(orders));
    tcase_add_loop_test(tests, versions_compare_number_by_number, 0, COUNT(needs_of_1_10));
    tcase_add_loop_test(tests, a_broken_dependency_names_the_chain_and_spares_the_rest, 0,
                        COUNT(broken_chains));
    tcase_add_test(tests, a_needed_plugin_cannot_be_unloaded_or_get_too_old);
    tcase_add_test(tests, the_declared_name_counts_and_the_same_bytes_load_once);
    tcase_add_test(tests, of_two_builds_the_earlier_directory_wins_and_one_directory_is_an_error);
    tcase_add_test(tests, starts_are_counted_and_must_agree);
    tcase_add_test(tests, an_application_gets_only_the_configuration_it_passes);
}
