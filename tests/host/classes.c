/* C++ classes as types and state: made, destroyed and reloaded. */
#include "shorthand.h"

static void build(const char *flags)
{
    build_plugin("cpp_classes.cpp", flags, "plugins/classes.so");
}

static void start_with(const char *flags)
{
    build(flags);
    start_host("");
}

static tenon_status reload_with(const char *flags)
{
    build(flags);
    return tenon_reload("classes");
}

static tenon_value variable(const char *name)
{
    tenon_value found;
    ck_assert(tenon_scope_find(tenon_root_scope(), tenon_intern(name), &found));
    return kept(found);
}

static int64_t live(void)
{
    return int_of(variable("live"));
}

static const char *text_of(tenon_value v)
{
    return tenon_as_string(kept(tenon_text(v)));
}

START_TEST(fields_get_their_initialisers_and_objects_pass_by_value)
{
    start_with("");
    tenon_value one = CALL("classes.plain_knob"), two = CALL("classes.doubled", one);
    ck_assert_str_eq(text_of(CALL("classes.knob.read", one)), "[1.0, 0]");
    ck_assert_str_eq(text_of(CALL("classes.knob.read", two)), "[2.0, 1]");
    tenon_value both = LIST(tenon_retain(one), tenon_retain(two));
    ck_assert(tenon_as_float(CALL("classes.total", both)) == 3);
    ck_assert(tenon_as_float(CALL("classes.total", both, two)) == 5);
    ASSERT_HAS(CALL_FAILS("classes.total", LIST(tenon_int(1))),
               "argument 1: item 1: expected classes.knob, got int");
}
END_TEST

START_TEST(each_object_and_the_state_are_destroyed_once)
{
    start_with("");
    tenon_value echo = CALL("classes.make", STRING("a"));
    CALL("classes.echo.say", echo, STRING(" word that is too long to be stored in place"));
    ck_assert_str_eq(text_of(echo), "a word that is too long to be stored in place");
    ck_assert_int_eq(live(), 2);
    release_kept();
    ck_assert_int_eq(live(), 1);
    ASSERT_OK(tenon_unload("classes"));
    ck_assert_int_eq(live(), 0);
    ck_assert_int_eq(int_of(variable("lines")), 2);
}
END_TEST

START_TEST(an_exception_releases_the_new_objects_that_nothing_holds)
{
    start_with("");
    ASSERT_HAS(CALL_FAILS("classes.make", STRING("bad")), "a bad start");
    ASSERT_HAS(CALL_FAILS("classes.make", STRING("late")), "too late");
    ck_assert_int_eq(live(), 1);
    ASSERT_HAS(CALL_FAILS("classes.keep_one"), "too late");
    ck_assert_int_eq(live(), 2);
    ck_assert_str_eq(text_of(variable("kept")), "kept");
    ASSERT_OK(tenon_scope_set(tenon_root_scope(), tenon_intern("kept"), tenon_nil()));
    release_kept();
    ck_assert_int_eq(live(), 1);
}
END_TEST

START_TEST(virtual_objects_and_state_outlive_the_build_that_made_them)
{
    start_with("");
    tenon_value echo = CALL("classes.make", STRING("a"));
    ck_assert_int_eq(CALL_INT("classes.note", STRING("a")), 2);
    ASSERT_OK(reload_with("-DBUILD=2"));
    ck_assert_int_eq(CALL_INT("classes.echo.build", echo), 2);
    ck_assert_int_eq(CALL_INT("classes.echo.virtual_build", echo), 1);
    ck_assert_int_ge(CALL_INT("classes.note", STRING("b")), 3);
    ck_assert_int_eq(live(), 2);
    ck_assert_int_ne(reload_with("-DREORDERED"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "TENON_ON_UPGRADE_FROM(echo, echo_v1 ");
}
END_TEST

START_TEST(an_upgrade_constructs_the_new_and_destroys_the_old)
{
    start_with("");
    tenon_value echo = CALL("classes.make", STRING("a"));
    ASSERT_OK(reload_with("-DGROWN"));
    ck_assert_str_eq(text_of(echo), "a7");
    ck_assert_int_eq(CALL_INT("classes.note", STRING("a")), 2);
    ck_assert_int_eq(live(), 2);
    release_kept();
    EVENTUALLY(strstr(logged(), "state 'ledger' of plugin 'classes' cannot be locked"));
    ASSERT_OK(tenon_unload("classes"));
    ck_assert_int_eq(live(), 0);
}
END_TEST

START_TEST(a_declined_upgrade_leaves_the_old_state_and_no_new_one)
{
    start_with("");
    CALL("classes.note", STRING("decline"));
    ck_assert_int_ne(reload_with("-DGROWN"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "not now");
    ck_assert_int_eq(live(), 1);
    ck_assert_int_eq(CALL_INT("classes.note", STRING("a")), 3);
}
END_TEST

START_TEST(without_debug_information_a_class_is_not_trusted)
{
    build("");
    shell("strip -g plugins/classes.so");
    start_host("");
    ck_assert_int_ne(reload_with("-DBUILD=2"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "'members_of_ledger', whose layout Tenon cannot see");
}
END_TEST

START_TEST(state_that_is_not_constructed_is_never_used)
{
    ASSERT_OK(tenon_scope_set(tenon_root_scope(), tenon_intern("lock early"), tenon_bool(true)));
    start_with("");
    ASSERT_HAS(logged(), "state 'ledger' of plugin 'classes' cannot be locked");
    ASSERT_OK(tenon_scope_set(tenon_root_scope(), tenon_intern("lock early"), tenon_nil()));
    ASSERT_OK(
        tenon_scope_set(tenon_root_scope(), tenon_intern("fail to create"), tenon_bool(true)));
    ck_assert_int_ne(tenon_load("plugins/classes.so"), TENON_OK);
    ASSERT_HAS(tenon_error_message(), "no room");
    ck_assert_int_eq(live(), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fields_get_their_initialisers_and_objects_pass_by_value);
    tcase_add_test(tests, each_object_and_the_state_are_destroyed_once);
    tcase_add_test(tests, an_exception_releases_the_new_objects_that_nothing_holds);
    tcase_add_test(tests, virtual_objects_and_state_outlive_the_build_that_made_them);
    tcase_add_test(tests, an_upgrade_constructs_the_new_and_destroys_the_old);
    tcase_add_test(tests, a_declined_upgrade_leaves_the_old_state_and_no_new_one);
    tcase_add_test(tests, without_debug_information_a_class_is_not_trusted);
    tcase_add_test(tests, state_that_is_not_constructed_is_never_used);
}
