#include "api/verdicts.h"

#include "api/first_error.h"
#include "base/clock.h"
#include "base/error.h"
#include "change/events.h"
#include "change/history.h"
#include "change/probe_loads.h"
#include "change/refusals.h"
#include "change/workers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_DETAIL = 200 };

/* The entry in which the trial's file is held back, or NULL. */
static const entry *entry_of(const trial *t)
{
    const catalogue *c = catalogue_current();
    const entry *e = catalogue_first_named(c, t->file->name);
    while (e && !(e->rejected == t->file && entry_is_in_use(e)))
        e = catalogue_next_named(c, e);
    return e;
}

static edit edit_to_serve(const trial *t)
{
    const entry *e = entry_of(t);
    return (edit){EDIT_NOTICE, t->file, e->origin, .index = e - catalogue_current()->entries.items};
}

static void announce(const char *what, tenon_log_level level, const char *name, const char *news,
                     const char *detail)
{
    events_post(what, name, detail);
    tenon_log(level, "plugin '%s': %s%s", name, news, detail);
}

char *rollback_reason(const char *why)
{
    return format_text("its newest build was rolled back, because %s; replace the file, or reload "
                       "the plugin to try it again",
                       why);
}

void rollback_announce(plugin_file *file, const char *why, char *warning, tenon_value remarks)
{
    char hash[DIGEST_TEXT_SIZE];
    digest_text(file->content, hash);
    events_post("rolled_back", file->name, why);
    tenon_log(TENON_LOG_WARNING, "plugin '%s': build %.12s was rolled back, because %s", file->name,
              hash, why);
    if (warning)
        tenon_log(TENON_LOG_WARNING, "%s", warning);
    if (warning && remarks.kind == TENON_KIND_LIST)
        tenon_list_push(remarks, tenon_string(warning));
    free(warning);
}

void trial_reject(trial *t, const char *why, tenon_value remarks)
{
    trial_interrupt(t);
    const entry *e = entry_of(t);
    char *warning = history_reject(t->file, why, e ? e->file : NULL),
         *reason = rollback_reason(why);
    if (reason)
        refusal_record_quietly(t->file, reason);
    free(reason);
    rollback_announce(t->file, why, warning, remarks);
    trial_end(t);
}

/* A rescan may take the file up again. */
static void let_go(trial *t)
{
    t->file->is_held_back = false;
    trial_end(t);
}

static tenon_status refuse(trial *t)
{
    if (tenon_error_kind() == TENON_WOULD_WAIT)
        return TENON_WOULD_WAIT;
    const entry *e = entry_of(t);
    /* A restart alone would load the earlier build first, to try this one against it. */
    if (t->file->object.has_clashed)
        error_append(". To have it serve from the next start with no trial, run `tenon promote %s` "
                     "without --connect",
                     t->file->name);
    if (e)
        refusal_record(t->file, e->origin, TENON_LOG_ERROR);
    error_record *saved = error_save();
    let_go(t);
    error_restore(saved);
    return tenon_error_kind();
}

tenon_status trials_promote(trial *const *won, size_t count, const char *why, examination *x)
{
    edit *edits = calloc(count, sizeof *edits);
    if (!edits)
        return error_no_memory();
    for (size_t i = 0; i < count; i++)
        edits[i] = edit_to_serve(won[i]);
    tenon_status status =
        request_run(&(request){catalogue_current()->config, x, edits, .count = count});
    free(edits);
    for (size_t i = 0; i < count && status == TENON_OK; i++) {
        announce("promoted", TENON_LOG_INFO, won[i]->file->name,
                 "its new build was promoted, because ", why);
        store_forget_deaths(won[i]->file);
        let_go(won[i]);
    }
    /* They may have been waiting for these. */
    for (trial *t = trials_first(); t && status == TENON_OK; t = t->next)
        if (t->stage == TRIAL_WAITING)
            trial_interrupt(t);
    return status;
}

static void announce_start(trial *t, const char *obstacle)
{
    char detail[LONGEST_DETAIL];
    if (!obstacle)
        snprintf(detail, sizeof detail, "its new build is on trial, with %g%% of the calls",
                 (double)t->terms.millionths * 100 / WHOLE_SHARE);
    else
        snprintf(detail, sizeof detail,
                 "its new build cannot be tried beside the old one, since %s", obstacle);
    if (t->announced != t->stage)
        announce("trial", t->stage == TRIAL_RUNNING ? TENON_LOG_INFO : TENON_LOG_WARNING,
                 t->file->name, "", detail);
    t->announced = t->stage;
    refusal_record_quietly(t->file, detail);
}

/* Whether all the builds that are held back could serve if they came at once. Keeps the error. */
static bool all_pass_together(examination *x)
{
    edit_list edits = {0};
    error_record *saved = error_save();
    bool ok = true;
    for (const trial *t = trials_first(); t && ok; t = t->next)
        ok = !entry_of(t) || ARRAY_PUSH(edits, edit_to_serve(t));
    ok = ok && edits.count > 1 &&
         request_run(&(request){catalogue_current()->config, x, edits.items, edits.count,
                                .is_dry_run = true}) == TENON_OK;
    free(edits.items);
    error_restore(saved);
    return ok;
}

static tenon_status promote(trial *t, const char *why, examination *x)
{
    return trials_promote(&t, 1, why, x) == TENON_OK ? TENON_OK : refuse(t);
}

static tenon_status leave_to_operator(trial *t, trial_terms terms)
{
    t->is_in_doubt = true;
    trial_interrupt(t);
    trial_wait(t, terms);
    announce_start(t, "their worker has died, perhaps of other code; promote it, roll it back, or "
                      "reload the plugin to try again");
    return TENON_OK;
}

static tenon_status start(trial *t, trial_terms terms, examination *x)
{
    edit change = edit_to_serve(t);
    const worker *home = t->file->plugin->home;
    bool had_a_home = home && !worker_is_gone(home);
    trial_leave_mark(t);
    bool passes = request_run(&(request){catalogue_current()->config, x, &change, .count = 1,
                                         .purpose = PURPOSE_TRIAL, .trial = t}) == TENON_OK;
    if (!passes && had_a_home && worker_is_gone(home) && home->death.owner)
        return leave_to_operator(t, terms);
    if (!passes && (!error_is_a_refusal() || !all_pass_together(x)))
        return refuse(t);
    if (!t->pairings.count) {
        trial_wait(t, terms);
        announce_start(t, passes ? "it changes a layout; promote it, or roll it back"
                                 : "it needs other plugins' new builds; promote them together, or "
                                   "roll it back");
        return TENON_OK;
    }
    if (!trial_has_functions(t))
        return promote(t, "it has no function to try", x);
    trial_run(t, terms);
    announce_start(t, NULL);
    return TENON_OK;
}

/* That of another host, or of a forked child. */
static tenon_status accept_others_verdict(trial *t)
{
    char *why = history_verdict(t->file);
    if (!why)
        return tenon_error_kind();
    trial_reject(t, why, tenon_nil());
    free(why);
    return TENON_OK;
}

static tenon_status review(trial *t, examination *x)
{
    const entry *e = entry_of(t);
    if (!e) {
        let_go(t);
        return TENON_OK;
    }
    if (trial_look_at_workers(t))
        trial_interrupt(t);
    finding found = contest_judge(t->contest);
    char why[SCORE_TEXT_SIZE];
    contest_describe(t->contest, why);
    if (store_is_rejected(t->file, t->file->content))
        return accept_others_verdict(t);
    if (t->crash || (found && found != FINDING_IS_FIT)) {
        trial_reject(t, t->crash ? t->crash : why, tenon_nil());
        return TENON_OK;
    }
    trial_terms terms =
        config_trial(catalogue_current()->config, t->file->name, !e->origin.bundled);
    if (!terms.millionths)
        return promote(t, "the ini file no longer asks for a trial", x);
    if (t->is_in_doubt)
        return t->stage == TRIAL_WAITING ? TENON_OK : leave_to_operator(t, terms);
    bool has_had_its_time = t->began_ns && clock_ns() - t->began_ns >= MILLISECONDS(terms.least_ms);
    if (found == FINDING_IS_FIT && has_had_its_time && !trial_has_calls_stuck(t))
        return promote(t, why, x);
    return t->stage == TRIAL_DUE ? start(t, terms, x) : TENON_OK;
}

static bool have_same_needs(const manifest *a, const manifest *b)
{
    bool same = a->need_count == b->need_count;
    for (size_t i = 0; same && i < a->need_count; i++)
        same = strcmp(a->needs[i].plugin, b->needs[i].plugin) == 0;
    return same;
}

/* Builds that are probed together are not planned again, so one whose needs have changed might
 * close a circle. */
static bool can_be_probed_with_others(const catalogue *c, const trial *t, const entry *e)
{
    const plugin_file *file = t->file;
    return t->stage == TRIAL_DUE && !t->is_in_doubt && e && entry_is_active(e) &&
           file->object.traits.libraries && !entry_worker(c->config, e) &&
           have_same_needs(file->manifest, e->file->manifest);
}

/* A build that links a library is probed after all the others that do, so one probe for each trial
 * would take quadratic time. When its trial starts, a pass from here counts only if the same builds
 * have been loaded before it. */
static void probe_together(examination *x)
{
    const catalogue *c = catalogue_current();
    error_record *saved = error_save();
    catalogue *scratch = NULL;
    entry_list due = {0};
    bool ok = true;
    for (const trial *t = trials_first(); t && ok; t = t->next) {
        const entry *e = entry_of(t);
        if (can_be_probed_with_others(c, t, e))
            ok = (scratch || (scratch = catalogue_copy(c, c->config, 0))) &&
                 ARRAY_PUSH(due, &scratch->entries.items[e - c->entries.items]);
    }
    ok = ok && due.count > 1;
    for (size_t i = 0; ok && i < due.count; i++)
        entry_set_file(due.items[i], due.items[i]->rejected);
    if (ok)
        probe_loads(scratch, &due, x, PROBE_TO_LOAD);
    free(due.items);
    catalogue_release(scratch);
    error_restore(saved);
}

tenon_status trials_review(examination *x)
{
    probe_together(x);
    error_record *first = NULL;
    for (trial *t = trials_first(), *next; t; t = next) {
        next = t->next;
        if (review(t, x) != TENON_OK)
            first_error_note(&first);
    }
    return first_error_raise(first);
}
