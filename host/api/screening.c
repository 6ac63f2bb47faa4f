#include "api/screening.h"

#include "api/first_error.h"
#include "api/verdicts.h"
#include "base/error.h"
#include "change/history.h"
#include "change/refusals.h"

#include <stdlib.h>

/* The entry from which the edit's plugin serves, if it is the one at the edit's path. */
static const entry *entry_in_use(const edit *change)
{
    const entry *e = change->index < 0 ? NULL : &catalogue_current()->entries.items[change->index];
    return e && entry_is_in_use(e) && strcmp(e->file->name, change->file->name) == 0 ? e : NULL;
}

static bool is_screened(const edit *change)
{
    const plugin_file *file = change->file;
    const entry *e = entry_in_use(change);
    return change->kind <= EDIT_LOAD && !change->accepts_losses && !file->source &&
           !file->backend->is_permanent &&
           (file->verdict == FILE_USABLE || (file->verdict == FILE_REFUSED && !e)) &&
           !(e && digest_equal(e->file->content, file->content));
}

static bool needs_a_trial(const screening *s, const edit *change)
{
    bool stays_unloaded = change->kind == EDIT_NOTICE && change->index >= 0 &&
                          catalogue_current()->entries.items[change->index].unloaded &&
                          !config_has_instances_of(s->examination->config, change->file->name);
    const plugin_file *file = change->file;
    return !stays_unloaded && !s->only_looks &&
           config_trial(s->examination->config, file->name, !change->origin.bundled).millionths &&
           !(file->plugin && history_vouches_for(file));
}

/* The rejected bytes must not serve even if nothing else can. */
static void refuse_for_good(plugin_file *file, const char *verdict)
{
    if (file->verdict != FILE_USABLE)
        return;
    error_prefix("it was rolled back, because %s, and ", verdict);
    error_append("; replace the file, or reload the plugin to try it again");
    plugin_file_judge(file, FILE_REFUSED);
    manifest *m = file->manifest;
    file->name = file->plugin->provider.name;
    file->manifest = NULL;
    file->plugin = NULL;
    manifest_release(m);
}

/* False, with an error, if there may be one that cannot be had now. */
static bool find_stand_in(const screening *s, held_file *held)
{
    const entry *e = entry_in_use(&held->edit);
    /* A lazy plugin has no build to keep, and its file has other bytes now. */
    if (e && history_secure_file(e->file))
        return true;
    held->stand_in = history_recall_before(held->edit.file, s->examination);
    return held->stand_in || tenon_error_kind() == TENON_ERROR_NOT_FOUND ||
           tenon_error_kind() == TENON_ERROR_LOAD;
}

/* Leaves the edit with the file that it is to apply, or with none. False with an error. */
static bool screen_one(screening *s, edit *change)
{
    plugin_file *file = change->file;
    bool is_kept_out = !change->pardons && history_keeps_out(file);
    if (!is_kept_out && !needs_a_trial(s, change))
        return true;
    held_file held = {*change, .verdict = is_kept_out ? history_verdict(file) : NULL};
    bool ok = (held.verdict || !is_kept_out) && ARRAY_RESERVE(s->held, s->held.count + 1) &&
              find_stand_in(s, &held);
    if (ok && (held.stand_in || entry_in_use(change))) {
        s->held.items[s->held.count++] = held;
        history_note_held(file);
        change->file = held.stand_in;
        return true;
    }
    if (ok && is_kept_out)
        refuse_for_good(file, held.verdict);
    free(held.verdict);
    return ok;
}

tenon_status screen(screening *s, edit_list *edits)
{
    bool ok = true;
    size_t kept = 0;
    EACH (change, *edits) {
        ok = ok && (!is_screened(change) || screen_one(s, change));
        if (change->file)
            edits->items[kept++] = *change;
    }
    edits->count = kept;
    return ok ? TENON_OK : tenon_error_kind();
}

bool screening_relent(screening *s, edit_list *edits)
{
    if (!error_is_a_refusal())
        return false;
    size_t before = s->held.count;
    for (size_t i = before; i-- > 0;) {
        held_file *held = &s->held.items[i];
        if (held->verdict || !held->stand_in)
            continue;
        EACH (change, *edits)
            if (change->file == held->stand_in)
                change->file = held->edit.file;
        plugin_file_release(held->stand_in);
        *held = s->held.items[--s->held.count];
    }
    return s->held.count < before;
}

static void keep_out(const held_file *held)
{
    plugin_file *file = held->edit.file;
    char *reason = rollback_reason(held->verdict);
    file->is_held_back = true;
    if (reason && refusal_record_quietly(file, reason))
        tenon_log(TENON_LOG_WARNING, "plugin '%s': an earlier build serves, since %s", file->name,
                  reason);
    free(reason);
}

/* With no build to try it against, as when the last good one no longer loads. */
static tenon_status serve_untried(const screening *s, edit change)
{
    const catalogue *c = catalogue_current();
    const entry *e = catalogue_entry_for(c, change.file);
    change.index = e ? e - c->entries.items : -1;
    return request_run(&(request){c->config, s->examination, &change, .count = 1});
}

/* What was said of the same bytes stands meanwhile, so that one refusal is not reported twice. */
static const char *reason_until_tried(const entry *e, const plugin_file *file)
{
    bool is_known = e->rejected && plugin_files_are_same(e->rejected, file);
    return is_known ? entry_reason(e) : "its new build is about to be tried";
}

static tenon_status put_on_trial(const screening *s, const held_file *held)
{
    plugin_file *file = held->edit.file;
    if (!file->plugin) {
        error_set(TENON_ERROR_LOAD, "%s", file->reason);
        error_place(file->path);
        refusal_record(file, held->edit.origin, TENON_LOG_ERROR);
        return tenon_error_kind();
    }
    trial *running = trial_of(file->plugin);
    bool is_news = !running || !plugin_files_are_same(running->file, file);
    const entry *e = catalogue_entry_for(catalogue_current(), file);
    if (!e || !entry_is_in_use(e))
        return serve_untried(s, held->edit);
    if (!refusal_record_quietly(file, reason_until_tried(e, file)) ||
        (is_news && !trial_new(file))) {
        tenon_log(TENON_LOG_ERROR, "plugin '%s': its new build cannot be tried now: %s", file->name,
                  tenon_error_message());
        return tenon_error_kind();
    }
    file->is_held_back = true;
    if (!is_news) {
        trial_follow_file(running, file);
        running->is_in_doubt &= !held->edit.pardons;
    } else if (held->edit.pardons) {
        store_discard(file); /* having served before it was rolled back is no proof */
        history_pardon(file);
    }
    return TENON_OK;
}

tenon_status screening_settle(screening *s)
{
    error_record *first = NULL;
    EACH (held, s->held) {
        if (held->verdict)
            keep_out(held);
        else if (put_on_trial(s, held) != TENON_OK)
            first_error_note(&first);
    }
    if (trials_review(s->examination) != TENON_OK)
        first_error_note(&first);
    return first_error_raise(first);
}

void screening_end(screening *s)
{
    EACH (held, s->held) {
        plugin_file_set_aside(held->edit.file);
        plugin_file_release(held->edit.file);
        free(held->verdict);
    }
    free(s->held.items);
    s->held = (__typeof__(s->held)){0};
}
