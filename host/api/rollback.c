#include "api/rollback.h"

#include "api/verdicts.h"
#include "base/error.h"
#include "change/history.h"
#include "change/refusals.h"

#include <stdlib.h>

#define WHY "that was asked for"

/* One plugin's way back. */
typedef struct retreat {
    entry from;   /* as it is in the catalogue before */
    trial *trial; /* if that is all there is to end */
    plugin_file *to;
    bool is_new_verdict;
    char *warning;
} retreat;
typedef ARRAY(retreat) retreat_list;

/* That of the file which the plugin or instance is from; NULL with an error. */
static const entry *entry_to_change(const char *name)
{
    const entry *e = catalogue_entry_named(catalogue_current(), name);
    if (e && e->file->backend->is_permanent) {
        error_set(TENON_ERROR_USAGE, "'%s' is the application, which has no other build", name);
        return NULL;
    }
    return e && e->file->source ? catalogue_entry_at(catalogue_current(), e->file->path) : e;
}

static bool is_listed(const retreat_list *all, const entry *e)
{
    EACH (each, *all)
        if (each->from.file == e->file)
            return true;
    return false;
}

static tenon_status plan_retreat(const tenon_change *change, examination *x, retreat_list *all,
                                 edit_list *edits)
{
    const entry *e = entry_to_change(change->subject);
    if (!e || is_listed(all, e))
        return e ? TENON_OK : tenon_error_kind();
    if (!entry_is_in_use(e) && e->outcome.state != ENTRY_REFUSED)
        return error_set(TENON_ERROR_NOT_FOUND, "plugin '%s' cannot be rolled back: it is %s",
                         change->subject, entry_state_name(e->outcome.state));
    retreat made = {*e, .trial = trial_of(e->file->plugin)};
    if (!made.trial && !(made.to = history_recall_before(e->file, x)))
        return error_prefix("plugin '%s' cannot be rolled back: ", change->subject);
    all->items[all->count++] = made;
    if (made.to)
        edits->items[edits->count++] =
            (edit){EDIT_LOAD,
                   made.to,
                   e->origin,
                   e - catalogue_current()->entries.items,
                   .accepts_losses = change->action == TENON_FORCE_ROLLBACK,
                   .is_for_instances = e->unloaded};
    return TENON_OK;
}

/* The catalogue must go on knowing the file that is at the path, or a rescan would find it new. */
static void conclude(retreat *r, tenon_value remarks)
{
    plugin_file *rejected = r->from.file;
    char *reason = rollback_reason(WHY);
    rejected->is_held_back = true;
    if (r->from.rejected)
        refusal_record_quietly(r->from.rejected, entry_reason(&r->from));
    else if (reason)
        refusal_record_quietly(rejected, reason);
    free(reason);
    rollback_announce(rejected, WHY, r->warning, remarks);
    r->warning = NULL;
}

static bool has_clashed(const retreat_list *all)
{
    EACH (r, *all)
        if (r->to && r->to->object.has_clashed)
            return true;
    return false;
}

/* The verdicts are written first, so that a kill cannot undo a rollback that has taken effect. */
static tenon_status go_back(retreat_list *all, const edit_list *edits, examination *x,
                            tenon_value remarks)
{
    catalogue *before = catalogue_acquire();
    EACH (r, *all) {
        r->is_new_verdict = r->to && !history_keeps_out(r->from.file);
        if (r->to)
            r->warning = history_reject(r->from.file, WHY, r->to);
    }
    request back = {before->config,   x, edits->items, edits->count, .purpose = PURPOSE_ROLLBACK,
                    .losses = remarks};
    tenon_status status = edits->count ? request_run(&back) : TENON_OK;
    for (size_t i = 0; status == TENON_OK && i < tenon_size(remarks); i++)
        tenon_log(TENON_LOG_WARNING, "forced rollback of %s",
                  tenon_as_string(tenon_item(remarks, i)));
    if (status != TENON_OK && has_clashed(all))
        error_append(
            ". To go back at the next start instead, run `tenon rollback` without --connect");
    error_record *saved = error_save();
    EACH (r, *all) {
        /* A hook that fails too late leaves the earlier build in the registry all the same. */
        const entry *now = r->to ? catalogue_entry_for(catalogue_current(), r->to) : NULL;
        if (now && now->file == r->to)
            conclude(r, remarks);
        else if (r->is_new_verdict)
            history_pardon(r->from.file);
        else if (r->trial && status == TENON_OK)
            trial_reject(r->trial, WHY, remarks);
        free(r->warning);
    }
    error_restore(saved);
    catalogue_release(before);
    return status;
}

/* For a process that only looks: no build is loaded, so none can be in another's way. */
static tenon_status go_back_at_next_start(const retreat_list *all)
{
    EACH (r, *all) {
        char *warning = history_reject(r->from.file, WHY, r->to);
        if (!warning)
            continue;
        error_set(TENON_ERROR_SYSTEM, "%s", warning);
        free(warning);
        return TENON_ERROR_SYSTEM;
    }
    return TENON_OK;
}

tenon_status rollback_apply(const tenon_change *changes, size_t count, examination *x,
                            tenon_value remarks)
{
    retreat_list all = {0};
    edit_list edits = {0};
    tenon_status status =
        ARRAY_RESERVE(all, count) && ARRAY_RESERVE(edits, count) ? TENON_OK : TENON_ERROR_MEMORY;
    for (size_t i = 0; i < count && status == TENON_OK; i++)
        status = plan_retreat(&changes[i], x, &all, &edits);
    if (status == TENON_OK)
        status = catalogue_current()->only_looks ? go_back_at_next_start(&all)
                                                 : go_back(&all, &edits, x, remarks);
    edits_free(&edits);
    free(all.items);
    return status;
}

static tenon_status explain_no_trial(const char *name, const entry *e)
{
    return error_set(TENON_ERROR_NOT_FOUND, "plugin '%s' has no build on trial%s%s", name,
                     *entry_reason(e) ? ": " : "", entry_reason(e));
}

/* A build that the state folder has is not tried. */
static tenon_status promote_at_next_start(const tenon_change *changes, size_t count)
{
    for (const tenon_change *change = changes; change < changes + count; change++) {
        const entry *e = entry_to_change(change->subject);
        if (!e)
            return tenon_error_kind();
        if (!entry_is_in_use(e) || e->rejected)
            return explain_no_trial(change->subject, e);
        if (!store_keep(e->file))
            return error_set(TENON_ERROR_SYSTEM, "'%s' cannot be promoted, because %s",
                             change->subject, store_trouble());
    }
    return TENON_OK;
}

tenon_status promotion_apply(const tenon_change *changes, size_t count, examination *x)
{
    if (catalogue_current()->only_looks)
        return promote_at_next_start(changes, count);
    ARRAY(trial *) won = {0};
    tenon_status status = ARRAY_RESERVE(won, count) ? TENON_OK : TENON_ERROR_MEMORY;
    for (size_t i = 0; i < count && status == TENON_OK; i++) {
        const entry *e = entry_to_change(changes[i].subject);
        trial *t = e ? trial_of(e->file->plugin) : NULL;
        bool is_new = t != NULL;
        EACH (other, won)
            is_new &= *other != t;
        if (is_new)
            won.items[won.count++] = t;
        if (!t)
            status = e ? explain_no_trial(changes[i].subject, e) : tenon_error_kind();
    }
    if (status == TENON_OK)
        status = trials_promote(won.items, won.count, WHY, x);
    free(won.items);
    return status;
}
