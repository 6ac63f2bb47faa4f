#include "change/trial.h"

#include "backend/remote.h"
#include "base/clock.h"
#include "base/error.h"
#include "change/retire.h"
#include "registry/call.h"
#include "registry/handle.h"
#include "registry/interface.h"
#include "registry/routing.h"
#include "runtime/descriptors.h"
#include "worker/worker.h"

#include <stdlib.h>
#include <utlist.h>

static trial *trials;

trial *trials_first(void)
{
    return trials;
}

trial *trial_of(const plugin *p)
{
    trial *t = trials;
    while (t && t->file->plugin != p)
        t = t->next;
    return t;
}

static trial_mark take_mark(trial *t)
{
    ASSERT(lock_is_mine(LOCK_REGISTRY));
    trial_mark mark = t->mark;
    t->mark = (trial_mark){0};
    return mark;
}

/* A program need not stop the host, but one that a call ends has died of it. */
static void unmark_at_exit(void)
{
    if (pins_any())
        return;
    lock(LOCK_REGISTRY);
    for (trial *t = trials; t; t = t->next) {
        trial_mark mark = take_mark(t);
        store_unmark_trial(&mark);
    }
    unlock(LOCK_REGISTRY);
}

static void remove_mark(trial *t)
{
    lock(LOCK_REGISTRY);
    trial_mark mark = take_mark(t);
    unlock(LOCK_REGISTRY);
    store_unmark_trial(&mark);
}

void trial_leave_mark(trial *t)
{
    static bool unmarks_at_exit;
    trial_mark mark;
    if (t->mark.path || t->announced == TRIAL_RUNNING)
        return;
    unmarks_at_exit = unmarks_at_exit || atexit(unmark_at_exit) == 0;
    if (!store_mark_trial(t->file, &mark))
        tenon_log(TENON_LOG_WARNING,
                  "the trial of '%s' will not be remembered after a restart, because %s",
                  t->file->name, store_trouble());
    lock(LOCK_REGISTRY);
    t->mark = mark;
    unlock(LOCK_REGISTRY);
}

static bool adds_state(const pairing *pair)
{
    if (pair->tried->module.is_remote)
        return remote_of(pair->tried)->has_state && !pair->tried->plugin->has_state_at_home;
    const tenon_plugin_info *tried = pair->tried->declared, *serving = pair->serving->declared;
    if (!tried || !serving)
        return false;
    EACH_DECLARED (tenon_layout_info, info, tried, TENON_DECLARES_STATE_)
        if (!descriptors_find(serving, TENON_DECLARES_STATE_, info->source.id_))
            return true;
    return false;
}

/* State that only its builds have may hold a port that the next trial wants. */
static void end_predecessor(trial *t)
{
    EACH (pair, t->pairings)
        if (adds_state(pair))
            build_await(pair->tried);
    trial_end(t);
}

trial *trial_new(plugin_file *file)
{
    provider *own = &file->plugin->provider;
    if (trial_of(file->plugin))
        end_predecessor(trial_of(file->plugin));
    if (!own->contest)
        __atomic_store_n(&own->contest, contest_new(), __ATOMIC_RELEASE);
    if (!own->contest || !contest_reset(own->contest))
        return NULL;
    trial *t = calloc(1, sizeof *t);
    if (!t) {
        error_no_memory();
        return NULL;
    }
    t->file = plugin_file_retain(file);
    t->contest = own->contest;
    lock(LOCK_REGISTRY);
    LL_APPEND(trials, t);
    unlock(LOCK_REGISTRY);
    return t;
}

void trial_end(trial *t)
{
    trial_interrupt(t);
    remove_mark(t);
    lock(LOCK_REGISTRY);
    LL_DELETE(trials, t);
    unlock(LOCK_REGISTRY);
    plugin_file_release(t->file);
    free(t->pairings.items);
    free(t->crash);
    free(t);
}

void trial_follow_file(trial *t, plugin_file *file)
{
    plugin_file *earlier = t->file;
    trial_interrupt(t);
    lock(LOCK_REGISTRY);
    t->file = plugin_file_retain(file);
    unlock(LOCK_REGISTRY);
    plugin_file_release(earlier);
}

bool trial_pair(trial *t, draft *d, build *serving, build *tried)
{
    if (!ARRAY_PUSH(t->pairings, (pairing){serving, tried}))
        return false;
    __atomic_store_n(&serving->plugin->provider.contest, t->contest, __ATOMIC_RELEASE);
    __atomic_store_n(&tried->module.staged, false, __ATOMIC_RELEASE);
    bindings_abandon(&tried->bindings);
    build_review_gate(tried);
    draft_make_rivals(d, &tried->offers, &serving->offers);
    interfaces_withdraw_all(d, &tried->offers);
    return true;
}

static void set_stage(trial *t, trial_stage stage, trial_terms terms)
{
    size_t routed = routed_trials + (stage == TRIAL_RUNNING) - (t->stage == TRIAL_RUNNING);
    bool moves_calls = stage == TRIAL_RUNNING || t->stage == TRIAL_RUNNING;
    lock(LOCK_REGISTRY);
    t->stage = stage;
    t->terms = terms;
    if (stage == TRIAL_RUNNING && !t->began_ns)
        t->began_ns = clock_ns();
    else if (stage == TRIAL_WAITING)
        t->began_ns = 0;
    unlock(LOCK_REGISTRY);
    __atomic_store_n(&routed_trials, routed, __ATOMIC_SEQ_CST);
    if (moves_calls)
        entry_points_review();
}

void trial_run(trial *t, trial_terms terms)
{
    set_stage(t, TRIAL_RUNNING, terms);
    contest_set_share(t->contest, (double)terms.millionths / WHOLE_SHARE);
}

void trial_wait(trial *t, trial_terms terms)
{
    remove_mark(t);
    set_stage(t, TRIAL_WAITING, terms);
}

bool trial_has_functions(const trial *t)
{
    EACH (pair, t->pairings)
        for (const body *b = pair->serving->offers.first; b; b = b->next_offer)
            if (b->rival)
                return true;
    return false;
}

/* A call in a rival has the body that serves pinned too. */
bool trial_has_calls_stuck(const trial *t)
{
    pin_snapshot pins = {0};
    double in_all = 0, in_new = 0, share = (double)t->terms.millionths / WHOLE_SHARE;
    bool ok = pins_collect(&pins);
    EACH (pair, t->pairings) {
        for (const body *b = pair->serving->offers.first; b; b = b->next_offer) {
            EACH (pin, pins) {
                in_all += *pin == (uintptr_t)b;
                in_new += b->rival != &no_body && *pin == (uintptr_t)b->rival;
            }
        }
    }
    free(pins.items);
    return !ok || in_new * (1 - share) > 2 * share * (in_all - in_new);
}

/* In a shared worker the new build may have damaged what another then dies of, so such a death
 * proves nothing either way. Nor does one in no call, if the old build had lost a worker before. */
static bool is_to_blame(const trial *t, const pairing *pair, const worker *dead)
{
    EACH (each, t->pairings)
        if (each->tried->worker && dead->death.owner == remote_of(each->tried))
            return true;
    return !dead->death.owner && !(pair->serving->worker == dead &&
                                   plugin_file_origin(pair->serving->file)->has_lost_a_worker);
}

bool trial_look_at_workers(trial *t)
{
    bool is_cut_short = false;
    EACH (pair, t->pairings) {
        const worker *w = pair->tried->worker;
        if (t->crash || !w || !worker_is_gone(w) || w->peer.is_inherited)
            continue;
        if (w->was_interrupted || !is_to_blame(t, pair, w)) {
            t->is_in_doubt |= !w->was_interrupted;
            is_cut_short = true;
            continue;
        }
        error_record *saved = error_save();
        error_set(TENON_ERROR_CRASHED, "its worker ");
        death_explain(&w->death, 0);
        t->crash = strdup(tenon_error_message());
        error_restore(saved);
    }
    return is_cut_short && !t->crash;
}

void trial_interrupt(trial *t)
{
    contest_set_share(t->contest, 0);
    if (trial_look_at_workers(t))
        contest_reset(t->contest); /* the worker's other calls failed with it */
    EACH (pair, t->pairings) {
        rivals_dismiss(&pair->serving->offers);
        build_retire(pair->tried);
    }
    t->pairings.count = 0;
    set_stage(t, TRIAL_DUE, t->terms);
}

static bool has_a_part(const trial *t, const plugin *p)
{
    EACH (pair, t->pairings)
        if (pair->serving->plugin == p)
            return true;
    return t->file->plugin == p;
}

void trials_interrupt(const plugin *p)
{
    for (trial *t = trials; t; t = t->next)
        if (!p || has_a_part(t, p))
            trial_interrupt(t);
}

bool trials_need_watching(void)
{
    for (const trial *t = trials; t; t = t->next)
        if (t->stage != TRIAL_WAITING)
            return true;
    return false;
}
