/* Starting and stopping, and the way in for every request to a running host. */
#include "api/host.h"

#include "api/restart.h"
#include "api/screening.h"
#include "api/verdicts.h"
#include "api/watch.h"
#include "backend/helper_threads.h"
#include "base/error.h"
#include "change/departures.h"
#include "change/history.h"
#include "change/janitor.h"
#include "change/problems.h"
#include "change/required.h"
#include "change/retire.h"
#include "files/links.h"
#include "os/dynamic.h"
#include "os/signals.h"
#include "runtime/upcalls.h"

#include <stdio.h>
#include <stdlib.h>

enum { LEAST_PATIENCE = MILLISECONDS(200) };

/* For the changing thread. */
static size_t starts;
static const thread_identity *stopper; /* the thread that is stopping the host */

/* A package that is installed in /usr keeps its ini file in /etc. NULL with an error. */
static char *installed_ini(void)
{
    char path[PATH_MAX + 32], tree[PATH_MAX];
    snprintf(path, sizeof path, "%s/../..", library_folder());
    if (realpath(path, tree) && strcmp(path_name(tree), "usr") == 0) {
        snprintf(path, sizeof path, "%.*s/etc/tenon/tenon.ini", (int)(strrchr(tree, '/') - tree),
                 tree);
        if (lstat(path, &(struct stat){0}) == 0)
            return format_text("%s", path);
    }
    return format_text("%s/../../share/tenon/tenon.ini", library_folder());
}

static tenon_status read_config(const tenon_options *options, config **c)
{
    char *installed = installed_ini();
    tenon_status status = installed ? config_read(options, installed, c) : TENON_ERROR_MEMORY;
    free(installed);
    return status;
}

/* A library that was opened since the start may have a TENON_APPLICATION. */
static tenon_status add_new_applications(void)
{
    config *c = catalogue_current()->config;
    edit_list edits = {0};
    examination x;
    examination_begin_for(&x, c);
    tenon_status status = scan_applications(&x, &edits);
    if (status == TENON_OK && edits.count)
        status = request_run(&(request){c, &x, edits.items, .count = edits.count});
    edits_free(&edits);
    examination_end(&x);
    return status;
}

static tenon_status join(const tenon_options *options)
{
    if (catalogue_current()->only_looks && !options->only_looks)
        return error_set(
            TENON_ERROR_USAGE,
            "the host was started with `only_looks`, so its plugins have no state; stop it first");
    config *wanted = NULL;
    const config *running = catalogue_current()->config;
    bool asks = options->config_path || options->config_text ||
                (options->plugin_dirs && *options->plugin_dirs);
    tenon_status status = asks ? read_config(options, &wanted) : TENON_OK;
    if (wanted && !config_same(wanted, running))
        status = error_set(TENON_ERROR_CONFIG,
                           "the host is already running with another configuration (%s); start "
                           "with the same or none, or stop it first",
                           running->source);
    config_release(wanted);
    return status == TENON_OK ? add_new_applications() : status;
}

static tenon_status prepare_watch(const tenon_options *options, const config *c)
{
    return options->one_shot && options->watch == TENON_WATCH_AS_CONFIGURED
               ? TENON_OK
               : watch_prepare(options->watch, c);
}

static tenon_status load_found(const tenon_options *options, config *c, examination *x,
                               edit_list *edits)
{
    screening s = {x, .only_looks = options->only_looks};
    tenon_status status = screen(&s, edits);
    request first = {c,
                     x,
                     edits->items,
                     edits->count,
                     .only_looks = options->only_looks,
                     .needs_services = options->needs_control};
    if (status == TENON_OK && (status = request_run(&first)) != TENON_OK &&
        screening_relent(&s, edits))
        status = request_run(&first);
    /* A refused plugin is logged, and does not fail the start. */
    if (status == TENON_OK)
        screening_settle(&s);
    screening_end(&s);
    return status;
}

static tenon_status load_everything(const tenon_options *options)
{
    config *c = NULL;
    if (read_config(options, &c) != TENON_OK)
        return tenon_error_kind();
    EACH (file, c->files)
        if (file->writers == WRITERS_SOME)
            tenon_log(TENON_LOG_WARNING, "%s is open for writing, and is taken as it stands",
                      file->path);
    edit_list edits = {0};
    examination x;
    tenon_status status = prepare_watch(options, c);
    examination_begin_for(&x, c);
    if (status == TENON_OK)
        status = scan_directories(c, (scan_options){0}, &x, &edits);
    if (status == TENON_OK)
        status = load_found(options, c, &x, &edits);
    error_record *saved = error_save();
    edits_free(&edits);
    examination_end(&x);
    config_release(c);
    if (status == TENON_OK)
        problems_log_config();
    error_restore(saved);
    return status;
}

/* The caller's header may be older or newer than this library. */
static tenon_status read_options(const tenon_options *given, tenon_options *options)
{
    *options = (tenon_options){0};
    if (!given)
        return TENON_OK;
    if (given->size < offsetof(tenon_options, one_shot))
        return error_set(TENON_ERROR_ARGUMENT, "set the options' size to sizeof(tenon_options)");
    for (size_t at = offsetof(tenon_options, reserved_); at < given->size; at++)
        if (((const char *)given)[at]) /* NOLINT: the analyzer misses that initialisers zero it */
            return error_set(TENON_ERROR_ARGUMENT,
                             "an option is set that this library, Tenon " TENON_VERSION
                             ", does not know; install a newer one");
    memcpy(options, given, given->size < sizeof *options ? given->size : sizeof *options);
    if ((unsigned)options->watch > TENON_WATCH_DESCRIPTOR)
        return error_set(TENON_ERROR_ARGUMENT,
                         "the option `watch` is %d, which this library, Tenon " TENON_VERSION
                         ", does not know; use a TENON_WATCH_ constant, or install a newer one",
                         (int)options->watch);
    return TENON_OK;
}

/* A stop lets go of the lock while hooks run, and no other thread may start in between. */
static tenon_status begin_after_any_stop(void)
{
    while (change_begin() == TENON_OK) {
        if (!stopper || stopper == &this_thread || change_lock.depth > 1)
            return TENON_OK;
        change_end();
        sleep_ns(MILLISECONDS(1));
    }
    return tenon_error_kind();
}

static tenon_status start(const tenon_options *options)
{
    if (starts > 0)
        return join(options) == TENON_OK ? prepare_watch(options, catalogue_current()->config)
                                         : tenon_error_kind();
    reclaim_set_stopped(false);
    signals_note_starting_thread();
    return load_everything(options);
}

tenon_status tenon_start_with(const tenon_options *given)
{
    tenon_options options;
    if (read_options(given, &options) != TENON_OK || begin_after_any_stop() != TENON_OK)
        return tenon_error_kind();
    tenon_status status =
        stopper ? error_set(TENON_ERROR_USAGE, "the host cannot be started in the middle of a "
                                               "stop, as by a hook or a forked child")
                : transaction_check_none("start the host");
    bool is_first = status == TENON_OK && starts == 0;
    if (status == TENON_OK)
        status = start(&options);
    if (status == TENON_OK) {
        starts++;
        watch_follow_catalogue();
    }
    ended_watch unused = status != TENON_OK && is_first ? watch_detach() : (ended_watch){0};
    change_end();
    watch_end(unused);
    return status;
}

tenon_status tenon_start(const char *config_path)
{
    return tenon_start_with(
        &(tenon_options){.size = sizeof(tenon_options), .config_path = config_path});
}

tenon_status host_begin(const char *wish)
{
    if (change_begin() != TENON_OK)
        return tenon_error_kind();
    tenon_status status = transaction_check_none(wish);
    if (status == TENON_OK && starts == 0)
        status = error_set(TENON_ERROR_USAGE,
                           "cannot %s: the host is not running; call tenon_start first", wish);
    if (status != TENON_OK)
        change_end();
    return status;
}

/* Each plugin is finished before those it needs go, so its hooks can still call them. */
static size_t remove_last(plugin **plugins, size_t count, int64_t *patience_ns)
{
    const plugin *last = plugins[count - 1];
    if (!last || (last->serving && last->serving->backend->is_permanent))
        return count - 1;
    size_t left = dismiss_last(plugins, count);
    /* One endless call must not cost the other plugins their hooks. */
    if (*patience_ns < LEAST_PATIENCE)
        *patience_ns = LEAST_PATIENCE;
    change_end_after_clean_up(patience_ns);
    long_lock_take(&change_lock);
    return left;
}

static void shut_required_interfaces(void)
{
    transaction t;
    transaction_open(&t, catalogue_current()->config);
    required_shut_interfaces(&t);
    transaction_publish(&t);
}

static void remove_plugins(void)
{
    const catalogue *c = catalogue_current();
    int64_t patience_ns = CLEAN_UP_PATIENCE;
    plugin **order = calloc(c->entries.count + 1, sizeof *order);
    EACH (e, c->entries)
        if (order && entry_is_active(e))
            order[e->outcome.position] = e->file->plugin;
    for (size_t left = order ? c->entries.count : 0; left > 0;)
        left = remove_last(order, left, &patience_ns);
    free(order);
    /* Those whose state outlived their file, or all if there was no memory to put them in order. */
    for (plugin *p = plugins_first(); p; p = p->hh.next)
        if (p->serving || p->keeps_data)
            remove_last(&p, 1, &patience_ns);
}

static void forget_configuration(void)
{
    lock(LOCK_REGISTRY);
    catalogue *last = catalogue_swap(NULL);
    unlock(LOCK_REGISTRY);
    transaction t;
    transaction_open(&t, NULL);
    stage_policy(&t);
    transaction_publish(&t);
    catalogue_release(last);
    for (plugin *p = plugins_first(); p; p = p->hh.next)
        history_clear(p);
    config_problem_set("", 0);
}

void tenon_stop(void)
{
    int cancellation = cancellation_postpone();
    error_record *saved = error_save();
    bool begun = host_begin("stop the host") == TENON_OK, last = begun && --starts == 0;
    ended_watch watching = last ? watch_detach() : (ended_watch){0};
    if (last) {
        stopper = &this_thread;
        while (trials_first())
            trial_end(trials_first());
        shut_required_interfaces();
        remove_plugins();
        forget_configuration();
        builds_finish_by_exit();
        links_report_strays();
        stopper = NULL;
    }
    if (begun)
        change_end();
    watch_end(watching);
    if (last && !is_changing_thread())
        reclaim_set_stopped(true);
    exchange_forget_the_departed(); /* the janitor may have been the one to stop a worker */
    error_restore(saved);
    cancellation_resume(cancellation);
}

/* Ends a change, and says whether it has given way to another thread and is to be made again. */
static bool end_and_try_again(tenon_status status)
{
    int cancellation = cancellation_postpone();
    watch_follow_catalogue();
    change_end_after_clean_up(&(int64_t){CLEAN_UP_PATIENCE});
    if (status == TENON_WOULD_WAIT)
        sleep_ns(TIME_GIVEN_WAY);
    cancellation_resume(cancellation);
    return status == TENON_WOULD_WAIT;
}

tenon_status host_change(const tenon_change *changes, size_t count, tenon_value *remarks)
{
    tenon_status status;
    do {
        if (host_begin("load or unload a plugin") != TENON_OK)
            return tenon_error_kind();
        status = host_apply(changes, count, remarks);
    } while (end_and_try_again(status));
    return status;
}

tenon_status tenon_apply(const tenon_change *changes, size_t count)
{
    return host_change(changes, count, NULL);
}

tenon_status tenon_rescan(void)
{
    int64_t waiting_since = 0;
    catalogue *before_first_try = NULL;
    tenon_status status;
    while ((status = host_begin("rescan")) == TENON_OK) {
        status = watch_rescan_now(&waiting_since, &before_first_try);
        if (!end_and_try_again(status))
            break;
    }
    catalogue_release(before_first_try);
    return status;
}

tenon_status tenon_watch_step(void)
{
    if (host_begin("apply watched changes") != TENON_OK)
        return tenon_error_kind();
    tenon_status status = watch_step();
    change_end_after_clean_up(&(int64_t){CLEAN_UP_PATIENCE});
    return status;
}

static tenon_status restart_for_call(worker *dead)
{
    if (!transaction_current() && !stopper)
        return worker_is_left_to_its_monitor(dead) ? TENON_OK : restart_if_due(dead);
    error_set(TENON_ERROR_UNAVAILABLE,
              "its worker cannot be restarted in the middle of a change; it ");
    return death_explain(&dead->death, 0);
}

tenon_status host_bring_up_plugin(provider *unready)
{
    plugin *p = CONTAINER_OF(unready, plugin, provider);
    if (change_begin() != TENON_OK)
        return tenon_error_kind();
    tenon_status status = TENON_OK;
    bool is_still_lazy = p->serving && !build_is_loaded(p->serving);
    const build *b = transaction_current() ? future_build(transaction_current(), p) : p->serving;
    if (b && b->worker && worker_is_gone(b->worker))
        status = restart_for_call(b->worker);
    else if (transaction_current())
        status = request_load_within(transaction_current(), p);
    else if (is_still_lazy && stopper)
        status = error_set(TENON_ERROR_UNAVAILABLE,
                           "plugin '%s' cannot be loaded: the host is stopping", unready->name);
    else if (is_still_lazy)
        status = host_demand(p);
    change_end();
    return status;
}

static void judge_trials(void)
{
    if (change_begin() != TENON_OK)
        return;
    if (trials_first() && !stopper) {
        examination x;
        examination_begin_for(&x, catalogue_current()->config);
        trials_review(&x);
        examination_end(&x);
    }
    change_end();
}

/* It is never given up, for as long as it is the home of a plugin that serves. */
static void keep_restarting(worker *dead)
{
    const int64_t longest_nap = MILLISECONDS(100);
    reclaim_soon(); /* it may have had a build on trial */
    for (bool is_needed = true; is_needed;) {
        /* A restart whose hook hangs keeps the lock for seconds, so all else goes first. */
        while (!change_lock_take_if_idle())
            sleep_ns(dead->restarts_slowly ? longest_nap : MILLISECONDS(1));
        if (catalogue_current() && !stopper)
            restart_if_due(dead);
        is_needed = restart_is_needed(dead);
        change_end();
        int64_t left = dead->retry_at_ns - clock_ns();
        if (is_needed)
            sleep_ns(left > 0 && left < longest_nap ? left : longest_nap);
    }
}

/* Nobody will end it there, so a start must fail instead of waiting. */
static void inherit_stop(void)
{
    stopper = stopper ? &this_thread : NULL;
}

AT_LIBRARY_LOAD static void connect_layers(void)
{
    on_fork_in_child(inherit_stop);
    upcalls.module_is_idle = upcalls.trial_needs_a_look = reclaim_soon;
    upcalls.judge_trials = judge_trials;
    upcalls.bring_up_plugin = host_bring_up_plugin;
    upcalls.worker_has_ended = keep_restarting;
    upcalls.explain_missing_name = problems_explain_missing;
    upcalls.failed_outside_call = helper_thread_failed;
}
