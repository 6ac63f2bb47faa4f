/* Bringing a running host up to date with the ini file and the directories. Changes are tried
 * together first, since plugins rebuilt together may only work together; then whatever can go alone
 * does. */
#include "api/first_error.h"
#include "api/host.h"
#include "api/screening.h"
#include "base/error.h"
#include "change/departures.h"
#include "change/events.h"
#include "change/problems.h"
#include "change/refusals.h"
#include "change/retire.h"
#include "config/keys.h"

#include <stdlib.h>

/* Each try loads the good files again, and keeps those builds mapped until the rescan ends. */
enum { MOST_TRIES_WITH_ALL = 4 };

typedef struct rescan {
    edit_list pending;
    examination examination;
    error_record *first_refusal;
    bool has_given_way; /* so a file is left for the next rescan */
} rescan;

/* The catalogue has new entries after every transaction. */
static void find_entries(edit *edits, size_t count)
{
    catalogue *known = catalogue_current();
    for (size_t i = 0; i < count; i++) {
        const entry *e = catalogue_entry_for(known, edits[i].file);
        edits[i].index = e ? e - known->entries.items : -1;
    }
}

static void drop_edit(edit_list *edits, edit *done)
{
    plugin_file_set_aside(done->file);
    plugin_file_release(done->file);
    *done = edits->items[--edits->count];
}

static void refuse(rescan *r, edit *refused)
{
    if (tenon_error_kind() == TENON_WOULD_WAIT) {
        r->has_given_way = true;
    } else {
        refusal_record(refused->file, refused->origin, TENON_LOG_ERROR);
        first_error_note(&r->first_refusal);
    }
    drop_edit(&r->pending, refused);
}

/* A broken file over a serving plugin changes nothing but that plugin's reason. */
static void refuse_broken(rescan *r)
{
    for (size_t i = r->pending.count; i-- > 0;) {
        edit *change = &r->pending.items[i];
        const plugin_file *file = change->file;
        if (file->plugin || file->verdict == FILE_DISABLED || change->kind != EDIT_NOTICE ||
            change->index < 0 ||
            !entry_is_in_use(&catalogue_current()->entries.items[change->index]))
            continue;
        error_set(TENON_ERROR_LOAD, "%s", file->reason);
        error_place(file->path);
        refuse(r, change);
    }
}

static bool apply_singly(rescan *r, bool last_chance)
{
    bool progress = false;
    for (size_t i = r->pending.count; i-- > 0;) {
        edit *change = &r->pending.items[i];
        find_entries(change, 1);
        if (request_run(&(request){catalogue_current()->config, &r->examination, change,
                                   .count = 1}) == TENON_OK) {
            drop_edit(&r->pending, change);
            progress = true;
        } else if (last_chance || change->file->has_held_callers) {
            refuse(r, change);
        }
    }
    return progress;
}

/* Leaves out each edit that is to blame until the rest go through, and keeps those pending. */
static tenon_status apply_together(rescan *r, config *c)
{
    edit_list *edits = &r->pending;
    request together = {c, &r->examination, edits->items, .count = edits->count};
    together.may_be_split = c == catalogue_current()->config;
    tenon_status status;
    for (int tries = 1;; tries++) {
        find_entries(edits->items, together.count);
        status = request_run(&together);
        if (together.wants_split) {
            together.may_be_split = together.wants_split = false;
            apply_singly(r, false);
            if (!(together.count = edits->count))
                return TENON_OK;
            continue;
        }
        if (status == TENON_OK || !together.culprit)
            break;
        edit *culprit = &edits->items[together.culprit - edits->items], blamed = *culprit;
        bool is_final = blamed.file->has_held_callers ||
                        (edits->count == 1 && c == catalogue_current()->config);
        *culprit = edits->items[--together.count];
        edits->items[together.count] = blamed;
        if (is_final)
            refuse(r, &edits->items[together.count]);
        if (!together.count && c == catalogue_current()->config)
            return TENON_OK;
        if (tries == MOST_TRIES_WITH_ALL && c == catalogue_current()->config) {
            apply_singly(r, false);
            together.count = edits->count;
        }
    }
    for (size_t i = together.count; status == TENON_OK && i-- > 0;)
        drop_edit(edits, &edits->items[i]);
    return status;
}

static bool has_news(const edit_list *edits)
{
    EACH (change, *edits)
        if (!change->retried)
            return true;
    return false;
}

static tenon_status apply_changes(rescan *r, config *c, scan_options options)
{
    bool same_config = c == catalogue_current()->config;
    examination_begin_for(&r->examination, c);
    tenon_status status = scan_directories(c, options, &r->examination, &r->pending);
    bool has_work = options.retry || has_news(&r->pending) || !same_config;
    screening held = {&r->examination, .only_looks = catalogue_current()->only_looks};
    if (status == TENON_OK && has_work && (status = screen(&held, &r->pending)) == TENON_OK) {
        refuse_broken(r);
        if (r->pending.count || !same_config)
            status = apply_together(r, c);
        if (status == TENON_OK || same_config) {
            while (r->pending.count > 1 && apply_singly(r, false))
                ;
            apply_singly(r, true);
            status = TENON_OK;
            if (screening_settle(&held) != TENON_OK && tenon_error_kind() != TENON_WOULD_WAIT)
                first_error_note(&r->first_refusal);
        }
    }
    screening_end(&held);
    edits_free(&r->pending);
    examination_end(&r->examination);
    return status;
}

static void refuse_config(rescan *r, const config *attempt)
{
    /* The watcher comes by for every change, and the ini file may stay broken meanwhile. */
    if (config_problem_set(tenon_error_message(), attempt ? attempt->text_hash : 0)) {
        events_post("refused", "", tenon_error_message());
        tenon_log(TENON_LOG_ERROR, "refused the changed configuration: %s", tenon_error_message());
    }
    first_error_note(&r->first_refusal);
}

static void give_up(rescan *r)
{
    tenon_log(TENON_LOG_ERROR, "cannot look for changed plugins: %s", tenon_error_message());
    first_error_note(&r->first_refusal);
}

static void accept_config(const config *old, const config *c)
{
    if (config_same(old, c))
        return;
    events_post("reloaded", "", c->source);
    problems_log_config();
    for (const config_key *key = config_host_keys; key->name; key++)
        if (key->needs_restart && !config_key_is_same(key, old, c))
            tenon_log(TENON_LOG_WARNING,
                      "%s: a changed `%s` may need a restart to take full effect", c->source,
                      key->name);
}

static bool same_lines(const config *a, const config *b)
{
    return config_same(a, b) && a->text_hash == b->text_hash;
}

static void refuse_new_entries(rescan *r, const catalogue *before)
{
    EACH (e, catalogue_current()->entries) {
        if (e->outcome.state != ENTRY_REFUSED || r->first_refusal)
            continue;
        const entry *old = catalogue_entry_for(before, e->file);
        if (old && old->outcome.state == ENTRY_REFUSED &&
            strcmp(entry_reason(old), entry_reason(e)) == 0)
            continue;
        error_set(TENON_ERROR_LOAD, "%s", entry_reason(e));
        error_place_at(e);
        first_error_note(&r->first_refusal);
    }
}

tenon_status host_rescan(scan_options options, catalogue **before_first_try)
{
    rescan r = {0};
    bool is_second_try = *before_first_try != NULL;
    options.retry |= is_second_try;
    catalogue *before = catalogue_acquire();
    config *old = before->config, *fresh = NULL;
    tenon_status status = options.read_config(options.data, old, &fresh);
    if (status == TENON_WOULD_WAIT) {
        catalogue_release(before);
        return status;
    }
    bool applied = false;
    if (status == TENON_OK && fresh && !same_lines(old, fresh))
        applied = (status = apply_changes(&r, fresh, options)) == TENON_OK;
    if (status != TENON_OK)
        refuse_config(&r, fresh);
    else if (fresh)
        config_problem_set("", 0);
    if (applied)
        accept_config(old, fresh);
    else if (apply_changes(&r, old, options) != TENON_OK)
        give_up(&r);
    refuse_new_entries(&r, is_second_try ? *before_first_try : before);
    config_release(fresh);
    status = first_error_raise(r.first_refusal);
    /* A newcomer may have failed for want of a port that an unloaded plugin has yet to give up. */
    bool wants_second_try = status != TENON_OK && !is_second_try && builds_are_awaited();
    catalogue_release(*before_first_try);
    catalogue_release(wants_second_try ? NULL : before);
    *before_first_try = wants_second_try ? before : NULL;
    return r.has_given_way || wants_second_try ? TENON_WOULD_WAIT : status;
}
