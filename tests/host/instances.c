/* One file under several names, and plugins that the ini file requires. */
#define FLAT_REQUEST
#include "../fixtures/filter.h"
#include "callers.h"
#include "shorthand.h"

#include <stdio.h>
#include <unistd.h>

TENON_APPLICATION(.name = "server");

#define ADMIN "[plugin admin]\nfrom = auth\n"
#define DISABLED "[plugin auth]\nenabled = no\n"
#define REQUIRED "[plugin auth]\nrequired = yes\n"

static void install(const char *flags)
{
    build_plugin("instanced.c", flags, "plugins/auth.so");
}

static const char *order(void)
{
    static request r;
    r = (request){.path = "/"};
    TENON_EACH (filter, each)
        if (TENON_CALL(each, filter, admit, NULL, &r) != TENON_OK)
            return tenon_error_message();
    return r.seen_by;
}

static const char *text_of(const char *plugin, const char *field)
{
    return tenon_as_string(plugin_field(plugin, field));
}

static const char *problems(void)
{
    return tenon_as_string(kept(tenon_text(CALL("tenon.problems"))));
}

static tenon_status edit_config(const char *text)
{
    write_config(text);
    return tenon_rescan();
}

#define ASSERT_REFUSED(status, part)             \
    do {                                         \
        ck_assert_int_ne(status, TENON_OK);      \
        ASSERT_HAS(tenon_error_message(), part); \
    } while (0)

START_TEST(an_instance_has_its_own_names_settings_statics_state_and_types)
{
    install("");
    start_host(_i ? "load = lazy\n" ADMIN "[settings admin]\nlevel = 7\n"
                  : "probe = no\n" ADMIN "[settings admin]\nlevel = 7\n");
    ck_assert_str_eq(order(), "admin;auth;");
    ck_assert_str_eq(text_of("admin", "from"), "auth");
    ck_assert_int_eq(CALL_INT("level"), 1);
    ck_assert_int_eq(CALL_INT("admin.level"), 7);
    ck_assert_int_eq(CALL_INT("admin.rung"), 7);
    ck_assert_int_eq(CALL_INT("admin.registered"), 1);
    CALL("auth.count");
    ck_assert_int_eq(CALL_INT("auth.count"), 202);
    ck_assert_int_eq(CALL_INT("admin.count"), 101);
    tenon_value session = CALL("admin.log_in");
    ck_assert_str_eq(tenon_type_name(session), "admin.session");
    ck_assert_int_eq(CALL_INT("admin.knows", session), 1);
    ck_assert_int_eq(CALL_INT("admin.session.user", session), 0);
    ASSERT_HAS(CALL_FAILS("auth.knows", session), "got admin.session");
    ck_assert_str_eq(problems(), "[]");
}
END_TEST

START_TEST(a_rule_gives_an_instance_a_name_outside_its_namespace)
{
    install("");
    start_host(ADMIN "[settings admin]\nlevel = 7\n");
    ASSERT_OK(edit_config(ADMIN "[settings admin]\nlevel = 7\n[overrides]\nlevel = admin\n"));
    ck_assert_int_eq(CALL_INT("level"), 7);
    ASSERT_OK(edit_config(ADMIN "[settings admin]\nlevel = 7\n"));
    ck_assert_int_eq(CALL_INT("level"), 1);
}
END_TEST

START_TEST(a_rebuild_reaches_all_or_none)
{
    install("");
    start_host(_i & 1 ? ADMIN DISABLED "[settings admin]\nlevel = -3\n"
                      : ADMIN "[settings admin]\nlevel = -3\n");
    const char *asked = (const char *[]){NULL, "auth", "admin"}[_i / 2];
    CALL("admin.count");
    install("-DBUILD=2");
    ASSERT_OK(asked ? tenon_reload(asked) : tenon_rescan());
    ck_assert_int_eq(CALL_INT("admin.count"), 201);
    install("-DBUILD=3");
    ASSERT_REFUSED(asked ? tenon_reload(asked) : tenon_rescan(), "instance 'admin': its load hook");
    ASSERT_HAS(problems(), "an earlier build serves");
    shell("rm plugins/auth.so && echo broken > plugins/auth.so");
    ASSERT_REFUSED(asked ? tenon_reload(asked) : tenon_rescan(), "auth.so");
    ck_assert_int_eq(CALL_INT("admin.build"), 2);
    ck_assert_str_eq(order(), _i & 1 ? "admin;" : "admin;auth;");
    if (!(_i & 1))
        ck_assert_int_eq(CALL_INT("auth.build"), 2);
    install("-DBUILD=4");
    ASSERT_OK(asked ? tenon_reload(asked) : tenon_rescan());
    ck_assert_int_eq(CALL_INT("admin.build"), 4);
    ck_assert_str_eq(problems(), "[]");
}
END_TEST

START_TEST(an_instance_is_reloaded_and_unloaded_alone_and_forced_with_its_source)
{
    install("");
    start_host(ADMIN);
    ASSERT_OK(tenon_reload("admin"));
    ck_assert_int_eq(int_of(plugin_field("admin", "generation")), 2);
    ck_assert_int_eq(int_of(plugin_field("auth", "generation")), 1);
    ASSERT_OK(tenon_unload("admin"));
    ASSERT_OK(tenon_reload("auth"));
    ck_assert_str_eq(order(), "auth;");
    ASSERT_OK(tenon_unload("auth"));
    ASSERT_OK(tenon_reload("admin"));
    ck_assert_str_eq(order(), "admin;");
    ASSERT_OK(tenon_reload("auth"));
    CALL("admin.count");
    install("-DWIDER");
    ASSERT_REFUSED(tenon_reload("auth"), "state 'tally' changed");
    ck_assert_int_eq(tenon_size(CALL("tenon.force_reload", STRING("auth"))), 2);
    ck_assert_int_eq(CALL_INT("admin.count"), 101);
}
END_TEST

START_TEST(state_waits_for_a_vanished_file_but_goes_with_the_section)
{
    install("");
    start_host(DISABLED);
    ASSERT_OK(edit_config(ADMIN DISABLED));
    ck_assert_int_eq(CALL_INT("admin.count"), 101);
    unlink("plugins/auth.so");
    ASSERT_OK(tenon_rescan());
    ASSERT_HAS(CALL_FAILS("admin.count"), "tenon.ini:4: 'admin' is from 'auth', but no plugin");
    install("");
    ASSERT_REFUSED(tenon_reload("admin"), "the last scan found no file for it; a rescan loads it");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("admin.count"), 201);
    ASSERT_OK(edit_config(""));
    ck_assert_str_eq(order(), "auth;");
    ASSERT_OK(edit_config(ADMIN));
    ck_assert_int_eq(CALL_INT("admin.count"), 101);
    ASSERT_REFUSED(edit_config("[plugin admin]\nfrom = atuh\n"), "did you mean 'auth'");
    ck_assert_str_eq(order(), "admin;auth;");
}
END_TEST

START_TEST(an_instance_can_be_added_while_the_sources_newest_file_is_refused)
{
    install("");
    start_host("probe = no\n");
    build_plugin("instanced.c", "-O1", "plugins/auth.so");
    ASSERT_OK(tenon_reload("auth"));
    if (_i) {
        shell("cp plugins/auth.so same && mv same plugins/auth.so");
        ASSERT_OK(tenon_rescan());
    }
    shell("echo junk >junk && mv junk plugins/auth.so");
    ASSERT_REFUSED(edit_config("probe = no\n" ADMIN), "auth.so");
    ck_assert_str_eq(order(), "admin;auth;");
}
END_TEST

START_TEST(a_stop_unloads_instances_in_reverse_order_and_before_what_they_need)
{
    install("-DLOGS_AT_UNLOAD -DNEEDS='\"zone\"'");
    build_plugin("instanced.c", "-DLOGS_AT_UNLOAD -DNAME=zone", "plugins/zone.so");
    start_host(ADMIN "[plugin guest]\nfrom = auth\n[overrides]\nlevel = auth\n");
    tenon_stop();
    ASSERT_HAS(logged(), "guest: goes\nauth: goes\nadmin: goes\nzone: goes\n");
}
END_TEST

START_TEST(each_instance_is_probed_with_its_own_settings)
{
    install("");
    start_host(ADMIN "[settings admin]\nlevel = 13\n");
    ASSERT_HAS(text_of("admin", "reason"), "when it was loaded in the probe");
    ck_assert_str_eq(order(), "auth;");
    ASSERT_OK(edit_config(ADMIN));
    ck_assert_str_eq(order(), "admin;auth;");
}
END_TEST

START_TEST(an_instance_stays_with_a_file_whose_own_plugin_has_failed)
{
    install("");
    shell("mkdir spare");
    build_plugin("instanced.c", "-DBUILD=2", "spare/auth.so");
    start_host("plugin_dir = spare\n" ADMIN "[settings auth]\nlevel = -1\n");
    ck_assert_int_eq(CALL_INT("auth.build"), 2);
    build_plugin("hello.c", "", "hello.so");
    ASSERT_OK(tenon_load("hello.so"));
    ck_assert_int_eq(CALL_INT("admin.build"), 1);
}
END_TEST

static const struct mistake {
    const char *ini, *message;
    bool starts;
} mistakes[] = {
    {"[plugin a]\nfrom = a\n", "tenon.ini:4: 'a' cannot be an instance of itself", false},
    {ADMIN "[plugin b]\nfrom = admin\n", "tenon.ini:6: 'b' cannot be from 'admin'", false},
    {"[plugin a]\nfrom = b\n[plugin b]\nfrom = a\n", "tenon.ini:4: 'a' cannot be from 'b'", false},
    {"[plugin tenon]\nfrom = auth\n", "tenon.ini:4: the plugin name 'tenon' is reserved", false},
    {"[plugin a]\nfrom =\n", "tenon.ini:4: from names no plugin", false},
    {"[plugin a]\nfrom = atuh\n", "tenon.ini:4: 'a' is from 'atuh', but no plugin file", true},
    {"[plugin a]\nfrom = server\n", "tenon.ini:4: 'a' is from 'server', but that is the", true},
    {"[plugin a]\nfrom = lua\n", "tenon.ini:4: 'a' is from 'lua', but that is a service", true},
};

START_TEST(a_mistake_is_placed_by_file_and_line)
{
    install("");
    write_config(mistakes[_i].ini);
    tenon_status status = tenon_start("tenon.ini");
    ck_assert_int_eq(status == TENON_OK, mistakes[_i].starts);
    ASSERT_HAS(status == TENON_OK ? problems() : tenon_error_message(), mistakes[_i].message);
}
END_TEST

START_TEST(a_plugin_and_an_instance_cannot_share_a_name)
{
    const char *clash = "tenon.ini:4: the instance 'admin' has the name of the plugin in";
    install("");
    start_host(ADMIN);
    build_plugin("instanced.c", "-DNAME=admin -DBUILD=2", "plugins/admin.so");
    ASSERT_REFUSED(tenon_rescan(), clash);
    ASSERT_OK(tenon_reload("admin"));
    ck_assert_int_eq(CALL_INT("admin.build"), 1);
    tenon_stop();
    start_host(ADMIN);
    ASSERT_HAS(problems(), clash);
    ck_assert_str_eq(order(), "auth;");
}
END_TEST

START_TEST(a_script_has_instances)
{
    const char *script =
        "--- tick() -> int\nlocal n = 0\nreturn function() n = n + 1 return n end\n";
    write_file("plugins/tick.lua", script);
    start_host("[plugin tock]\nfrom = tick\n");
    CALL("tick");
    ck_assert_int_eq(CALL_INT("tick"), 2);
    ck_assert_int_eq(CALL_INT("tock"), 1);
    write_file("plugins/tick.lua", "--- tick() -> int\nreturn function() return 9 end\n");
    ASSERT_OK(tenon_rescan());
    ck_assert_int_eq(CALL_INT("tock"), 9);
    write_file("plugins/open.lua",
               "--- @implements filter\nreturn {admit = function() return true end}\n");
    ASSERT_OK(edit_config("[plugin ajar]\nfrom = open\n"));
    tenon_value verdicts = CALL("filter.admit", TENON_BORROW(request, &(request){.status = 0}));
    ck_assert(tenon_as_bool(tenon_get(verdicts, "ajar")) && tenon_size(verdicts) == 2);
}
END_TEST

static const struct lack {
    const char *flags, *ini, *reason;
} lacks[] = {
    {"-DNAME=other", "", "no file in the plugin directories declares it"},
    {"", "enabled = no\n", "is disabled"},
    {"", "[settings auth]\nlevel = -1\n", "not at this level"},
    {"", "load = lazy\n[settings auth]\nlevel = 99\n", "no room for a tally"},
    {"-DNEEDS='\"hello\"'", "", "it needs 'hello'"},
    {"-DNAME=other", "from = nothing\n", "'auth' is from 'nothing'"},
};

START_TEST(no_start_without_a_required_plugin_except_to_look)
{
    const struct lack *lack = &lacks[_i];
    install(lack->flags);
    write_config(tenon_as_string(kept(tenon_format(REQUIRED "%s", lack->ini))));
    ASSERT_REFUSED(tenon_start("tenon.ini"), "tenon.ini:4: plugin 'auth' is required, but");
    ASSERT_HAS(tenon_error_message(), lack->reason);
    ck_assert_str_eq(order(), "");
    ASSERT_OK(
        tenon_start_with(&(tenon_options){sizeof(tenon_options), "tenon.ini", .only_looks = true}));
    if (!strstr(lack->reason, "tally")) /* looking runs no create hook */
        ASSERT_HAS(problems(), "plugin 'auth' is required, but");
}
END_TEST

START_TEST(no_change_takes_a_required_plugin_away)
{
    const char *why = "tenon.ini:4: plugin 'auth' is required";
    build_plugin("hello.c", "", "plugins/hello.so");
    install("-DNEEDS='\"hello\"'");
    start_host(REQUIRED);
    ASSERT_REFUSED(tenon_unload("auth"), why);
    ASSERT_REFUSED(tenon_unload("hello"), why);
    ASSERT_REFUSED(edit_config(REQUIRED "enabled = no\n"), why);
    ASSERT_REFUSED(edit_config(REQUIRED "[plugin hello]\nenabled = no\n"), why);
    ASSERT_REFUSED(edit_config(REQUIRED "[plugin absent]\nrequired = yes\n"),
                   "'absent' is required");
    write_config(REQUIRED);
    rename("plugins/hello.so", "hello.so");
    ASSERT_REFUSED(tenon_rescan(), why);
    rename("hello.so", "plugins/hello.so");
    unlink("plugins/auth.so");
    ASSERT_REFUSED(tenon_rescan(), why);
    install("-DNAME=other");
    ASSERT_REFUSED(tenon_rescan(), why);
    ASSERT_REFUSED(tenon_load("plugins/auth.so"), why);
    ck_assert_str_eq(order(), "auth;");
    ASSERT_OK(edit_config(""));
    ck_assert_str_eq(order(), "other;");
}
END_TEST

static int gaps_seen;

TENON_FUNCTION(void, look, (void))
{
    gaps_seen += strstr(order(), "the host is stopping") == NULL;
    tenon_log(TENON_LOG_WARNING, "has looked");
}

START_TEST(nothing_gets_past_a_required_implementation_from_a_stop_to_the_next_start)
{
    install("-DCALLS_AT_UNLOAD='\"server.look\"'");
    start_host(ADMIN "required = yes\n");
    tenon_stop();
    ASSERT_HAS(logged(), "has looked");
    ck_assert_int_eq(gaps_seen, 0);
    ASSERT_HAS(order(), "'filter' cannot be called without its required implementation");
    ASSERT_HAS(CALL_FAILS("filter.build"), "the host is stopping or has stopped");
    write_config("[plugin absent]\nrequired = yes\n");
    ck_assert_int_ne(tenon_start("tenon.ini"), TENON_OK);
    ASSERT_HAS(order(), "cannot be called");
    start_host("");
    ck_assert_str_eq(order(), "auth;");
    tenon_stop();
    ck_assert_str_eq(order(), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_instance_has_its_own_names_settings_statics_state_and_types, 0,
                        2);
    tcase_add_loop_test(tests, an_instance_can_be_added_while_the_sources_newest_file_is_refused, 0,
                        2);
    tcase_add_test(tests, a_rule_gives_an_instance_a_name_outside_its_namespace);
    tcase_add_loop_test(tests, a_rebuild_reaches_all_or_none, 0, 6);
    tcase_add_test(tests, an_instance_is_reloaded_and_unloaded_alone_and_forced_with_its_source);
    tcase_add_test(tests, state_waits_for_a_vanished_file_but_goes_with_the_section);
    tcase_add_test(tests, a_stop_unloads_instances_in_reverse_order_and_before_what_they_need);
    tcase_add_test(tests, each_instance_is_probed_with_its_own_settings);
    tcase_add_loop_test(tests, a_mistake_is_placed_by_file_and_line, 0, COUNT(mistakes));
    tcase_add_test(tests, a_plugin_and_an_instance_cannot_share_a_name);
    tcase_add_test(tests, an_instance_stays_with_a_file_whose_own_plugin_has_failed);
    tcase_add_test(tests, a_script_has_instances);
    tcase_add_loop_test(tests, no_start_without_a_required_plugin_except_to_look, 0, COUNT(lacks));
    tcase_add_test(tests, no_change_takes_a_required_plugin_away);
    tcase_add_test(tests,
                   nothing_gets_past_a_required_implementation_from_a_stop_to_the_next_start);
}
