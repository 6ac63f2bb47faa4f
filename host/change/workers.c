#include "change/workers.h"

#include "backend/remote.h"
#include "backend/residence.h"
#include "base/clock.h"
#include "base/error.h"
#include "change/events.h"
#include "change/trial.h"
#include "worker/monitor.h"

/* A worker that has lived this long, or has answered a call, does not count as dying over and over.
 */
static const int64_t USEFUL_LIFE = SECONDS(10);

#define EACH_CHANGING(w) for (worker *w = workers_changing(); w; w = w->next_changing)

const char *entry_worker(const config *c, const entry *e)
{
    return config_isolation(c, e->file->name, e->file->path,
                            e->file->backend->isolated && !e->origin.bundled)
        .worker;
}

static bool is_named(const worker *w, const char *name)
{
    return w && name ? strcmp(w->name, name) == 0 : !w && !name;
}

bool entry_is_placed_as(const config *c, const entry *e, const build *b)
{
    return is_named(b->worker, entry_worker(c, e));
}

static bool has_data_here(const plugin *p)
{
    EACH (l, p->data.usable)
        if (__atomic_load_n(&(*l)->live, __ATOMIC_RELAXED))
            return true;
    return p->data.states.count > 0;
}

static bool has_data_at_home(const plugin *p)
{
    if (!p->home || worker_is_gone(p->home))
        return false;
    const build *b = p->serving;
    if (!build_is_loaded(b))
        return true; /* or it would have left */
    /* A layout also counts the objects that died with an earlier worker. */
    bool has_objects = __atomic_load_n(&p->home->peer.objects, __ATOMIC_RELAXED);
    EACH (each, b->bindings.remote)
        if (has_objects && each->declared && __atomic_load_n(&each->layout->live, __ATOMIC_RELAXED))
            return true;
    return p->has_state_at_home;
}

static tenon_status check_has_no_data(const plugin *p)
{
    if (!(p->home ? has_data_at_home(p) : has_data_here(p)))
        return TENON_OK;
    return error_set(TENON_ERROR_LOAD,
                     "changing `isolate` moves it to another process, where its state and live "
                     "objects cannot follow; unload it, rescan, and then reload it, or restart");
}

tenon_status workers_check_move(const transaction *t, const entry *e, bool is_forced)
{
    const plugin *p = e->file->plugin;
    const char *wanted = entry_worker(t->config, e);
    if (wanted && !e->file->backend->isolated)
        return error_set(
            TENON_ERROR_LOAD, "only a shared object can run in a worker; remove `isolate` at %s:%d",
            CONFIG_PLACE(t->config,
                         config_isolation(t->config, e->file->name, e->file->path, false).line));
    return is_forced || is_named(p->home, wanted) ? TENON_OK : check_has_no_data(p);
}

bool note_moves_a_maker(const note *n)
{
    const build *old = n->plugin->serving, *b = n->build;
    if (n->accepts_losses || !note_has_new_build(n) || !build_is_loaded(b) || !build_is_loaded(old))
        return false;
    return old->module.gate && !is_named(old->worker, b->worker ? b->worker->name : NULL);
}

tenon_status workers_check_makers(transaction *t)
{
    for (const note *n = t->staged; n; n = n->next) {
        if (note_moves_a_maker(n) && check_has_no_data(n->plugin) != TENON_OK) {
            t->blamed = n->plugin;
            return tenon_error_kind();
        }
    }
    return TENON_OK;
}

static tenon_value name_of(const plugin *p)
{
    return tenon_symbol_value(tenon_symbol_find(p->provider.name));
}

/* For a step that the host's transaction goes on without: the worker's would then differ from it.
 * Leaves this thread's error as it was. [takes saved] */
static void kill_unless_done(worker *w, tenon_status status, error_record *saved)
{
    if (status != TENON_OK && !worker_is_gone(w)) {
        monitor_kill(w, "it missed a step of a change: %s", tenon_error_message());
        monitor_await_end(w, w->hook_timeout_ns);
    }
    error_restore(saved);
}

static tenon_status stage_removal_in(worker *w, const plugin *p, bool is_dismissed, bool moves_out)
{
    tenon_value args[] = {name_of(p), tenon_bool(is_dismissed), tenon_bool(moves_out)};
    return worker_change(w, (question){ASKS_STAGE_REMOVAL, .args = args, 3}, NULL);
}

static void force_removal_in(worker *w, const plugin *p, bool is_dismissed)
{
    error_record *saved = error_save();
    kill_unless_done(w, stage_removal_in(w, p, is_dismissed, false), saved);
}

void workers_discard_build(const build *b)
{
    if (b->worker && b->worker->is_changing && exchange_has_channel(&b->worker->peer))
        force_removal_in(b->worker, b->plugin, false);
}

tenon_status workers_stage_settings(const build *b, const text_buffer *settings)
{
    if (!b->worker || worker_is_gone(b->worker))
        return TENON_OK;
    tenon_value args[] = {name_of(b->plugin), tenon_bytes_value(settings->items, settings->count)};
    question q = {ASKS_STAGE_SETTINGS, .args = args, 2};
    tenon_status status = args[1].kind ? worker_change(b->worker, q, NULL) : TENON_ERROR_MEMORY;
    tenon_release(args[1]);
    return status;
}

/* A worker that its only plugin has left for another goes on serving what is in flight there. */
static tenon_status stage_departures_from_homes(const transaction *t, bool may_fail)
{
    for (const note *n = t->staged; n; n = n->next) {
        worker *home = n->plugin->home;
        bool is_loaded = build_is_loaded(n->build);
        if (!home || (is_loaded && (n->build->worker == home || home->homes == 1)))
            continue;
        bool is_dismissed = is_loaded || n->is_dismissed;
        if (!may_fail || worker_is_gone(home))
            force_removal_in(home, n->plugin, is_dismissed);
        else if (stage_removal_in(home, n->plugin, is_dismissed, is_loaded) != TENON_OK &&
                 !worker_is_gone(home))
            return error_prefix("worker '%s': ", home->name);
    }
    return TENON_OK;
}

/* The first plugin that has a new build there, or NULL. */
static plugin *newcomer_in(const transaction *t, const worker *w)
{
    for (const note *n = t->staged; n; n = n->next)
        if (note_has_new_build(n) && n->build->worker == w)
            return n->plugin;
    return NULL;
}

static void take_outcome(transaction *t, worker *w, bool has_failed)
{
    tenon_value told = tenon_nil();
    if (exchange_has_channel(&w->peer)) { /* or it has had no step */
        error_record *saved = error_save();
        kill_unless_done(w, worker_change(w, (question){.asked = ASKS_OUTCOME}, &told), saved);
    }
    tenon_value name = tenon_item(told, 0);
    plugin *blamed = name.kind == TENON_KIND_STRING ? plugin_find(tenon_as_string(name)) : NULL;
    if (has_failed)
        t->blamed = blamed ? blamed : newcomer_in(t, w);
    t->has_held_callers |= tenon_as_bool(tenon_item(told, 1));
    t->past_return |= tenon_as_bool(tenon_item(told, 2));
    tenon_release(told);
}

static tenon_status take_step(transaction *t, worker *w, question q, bool is_strict)
{
    tenon_value gives_way;
    tenon_status status = worker_change(w, q, &gives_way);
    if (q.asked == ASKS_PREPARE && gives_way.kind == TENON_KIND_BOOL && tenon_as_bool(gives_way))
        status = error_set(TENON_WOULD_WAIT, "a call inside it is waiting for this change to end");
    tenon_release(gives_way);
    if (status != TENON_OK && worker_is_gone(w) && !(is_strict && newcomer_in(t, w)))
        return TENON_OK;
    take_outcome(t, w, status != TENON_OK);
    return status;
}

tenon_status workers_prepare(transaction *t, bool is_strict)
{
    if (stage_departures_from_homes(t, true) != TENON_OK)
        return tenon_error_kind();
    tenon_value patience = tenon_int(t->upgrade_timeout_ms);
    question q = {ASKS_PREPARE, .args = &patience, 1,
                  .timeout_ns = MILLISECONDS(t->upgrade_timeout_ms)};
    EACH_CHANGING (w)
        if (take_step(t, w, q, is_strict) != TENON_OK)
            return tenon_error_kind();
    return TENON_OK;
}

tenon_status workers_list_losses(tenon_value list)
{
    tenon_status status = TENON_OK;
    EACH_CHANGING (w) {
        tenon_value losses = tenon_nil();
        if (list.kind && status == TENON_OK && !worker_is_gone(w))
            status = worker_change(w, (question){.asked = ASKS_LOSSES}, &losses);
        for (size_t i = 0; i < tenon_size(losses) && status == TENON_OK; i++)
            if (tenon_item(losses, i).kind == TENON_KIND_STRING)
                status = tenon_list_push(list, tenon_retain(tenon_item(losses, i)));
        tenon_release(losses);
    }
    return status;
}

/* Once any hook has used up data, the rest must be converted whatever fails. */
tenon_status workers_convert(transaction *t, bool is_strict)
{
    error_record *first = NULL;
    plugin *blamed = NULL;
    EACH_CHANGING (w) {
        if ((first && !t->past_return) ||
            take_step(t, w, (question){.asked = ASKS_CONVERT}, is_strict) == TENON_OK)
            continue;
        if (first) {
            tenon_log(TENON_LOG_ERROR, "worker '%s': %s", w->name, tenon_error_message());
        } else {
            first = error_save();
            blamed = t->blamed;
        }
    }
    if (!first)
        return TENON_OK;
    t->blamed = blamed;
    error_restore(first);
    return tenon_error_kind();
}

void workers_mourn(worker *dead)
{
    if (!dead->homes || dead->is_mourned)
        return;
    dead->is_mourned = true;
    if (dead->peer.is_inherited)
        return;
    error_set(TENON_ERROR_CRASHED, "%s", "");
    death_explain(&dead->death, 0);
    residence_note_death(dead, dead->has_answered || dead->death.lifetime_ns > USEFUL_LIFE);
    const char *how = dead->residence->last_death;
    EACH_RESIDENT (p, dead) {
        if (p->serving && !dead->was_interrupted &&
            !trial_of(plugin_file_origin(p->serving->file)->plugin))
            plugin_file_origin(p->serving->file)->has_lost_a_worker = true;
        events_post("died", p->provider.name, how);
        tenon_log(TENON_LOG_ERROR, "plugin '%s': its worker, process %d, %s%s", p->provider.name,
                  (int)dead->pid, how,
                  p->has_state_at_home ? "; its state is lost, and will be created afresh" : "");
    }
}

void workers_conclude(const transaction *t, bool is_published)
{
    for (const note *n = is_published ? t->staged : NULL; n; n = n->next) {
        const build *old = n->plugin->serving;
        if (old && old->worker && old != n->build)
            remote_of(old)->is_replaced = true;
        /* Its monitor is still waiting for the change lock, and will find that nobody lives there.
         */
        if (n->plugin->home && worker_is_gone(n->plugin->home))
            workers_mourn(n->plugin->home);
    }
    if (is_published && !t->request) /* a request has done this as it prepared */
        stage_departures_from_homes(t, false);
    tenon_value verdict = tenon_bool(is_published);
    for (worker *w; (w = workers_take_changing());) {
        if (exchange_has_channel(&w->peer)) {
            error_record *saved = error_save();
            question q = {ASKS_CONCLUDE, .args = &verdict, 1};
            kill_unless_done(w, worker_ask(w, q, NULL), saved);
        }
        worker_end_use(w);
    }
}

void workers_move_home(const note *n)
{
    plugin *p = n->plugin;
    const build *b = p->serving;
    if (build_is_loaded(b)) {
        bool is_new_code = n->previous && !plugin_files_are_one_build(n->previous->file, b->file);
        if (b->worker && is_new_code)
            b->worker->residence->deaths_in_a_row = 0;
        plugin_set_home(p, b->worker, b->worker && remote_of(b)->has_state);
        return;
    }
    /* Its data waits for the file to come back. */
    bool has_data = p->home && (p->has_state_at_home ||
                                __atomic_load_n(&p->home->peer.objects, __ATOMIC_RELAXED));
    if (n->is_dismissed || !has_data)
        plugin_set_home(p, NULL, false);
}

void workers_pass_on_libraries(const catalogue *c)
{
    EACH (e, c->entries) {
        const build *b = e->file->plugin ? e->file->plugin->serving : NULL;
        if (b && b->worker && b->file != e->file && plugin_files_are_one_build(b->file, e->file))
            private_libraries_share_kept(&b->file->object.libraries, &e->file->object.libraries);
    }
}

/* Of two limits, either of which may be 0 for none. */
static int64_t stricter(int64_t a, int64_t b)
{
    return !a || (b && b < a) ? b : a;
}

static bool is_serving(const remote *r)
{
    return r->build == r->build->plugin->serving;
}

/* A call may be hung in a build that has been replaced, so those follow too. They have no say in
 * the worker's limits while it has others that serve. */
static void apply_limits_to(worker *w, void *data)
{
    const config *c = data;
    int64_t memory_limit = 0, call_timeout = 0, hook_timeout = 0;
    bool has_unlimited_calls = false, has_serving = false;
    lock(LOCK_LEAF);
    for (const remote *r = w->builds; r; r = r->next)
        has_serving |= is_serving(r);
    for (remote *r = w->builds; r; r = r->next) {
        isolation wanted = config_isolation(c, r->build->file->name, r->build->file->path, true);
        int64_t own = MILLISECONDS(wanted.call_timeout_ms);
        r->call_timeout_ns = own;
        if (has_serving && !is_serving(r))
            continue;
        memory_limit = stricter(memory_limit, wanted.memory_limit);
        has_unlimited_calls |= !own;
        call_timeout = own > call_timeout ? own : call_timeout;
        own = remote_hook_timeout(c, wanted);
        hook_timeout = own > hook_timeout ? own : hook_timeout;
    }
    unlock(LOCK_LEAF);
    if (!hook_timeout)
        return;
    w->call_timeout_ns = has_unlimited_calls ? 0 : call_timeout;
    w->hook_timeout_ns = hook_timeout;
    worker_set_memory_limit(w, memory_limit);
}

void workers_apply_limits(const config *c)
{
    workers_visit(apply_limits_to, (void *)c);
}
