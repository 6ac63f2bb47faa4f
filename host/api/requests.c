/* Loading, unloading and reloading on request. */
#include "api/host.h"
#include "api/rollback.h"
#include "api/screening.h"
#include "api/verdicts.h"
#include "base/error.h"
#include "change/departures.h"
#include "change/history.h"
#include "change/refusals.h"

#include <stdlib.h>
#include <unistd.h>

/* The directory is resolved only to recognise a plugin directory; a link keeps being followed. */
static char *absolute_path(const char *file)
{
    char *directory = strndup(file, (size_t)(basename(file) - file));
    char *real = directory ? realpath(*directory ? directory : ".", NULL) : NULL, *path = NULL;
    EACH (known, catalogue_current()->config->directories) {
        char *other = real && !path ? realpath(known->text, NULL) : NULL;
        if (other && strcmp(other, real) == 0)
            path = format_text("%s/%s", known->text, basename(file));
        free(other);
    }
    char *here = path || *file == '/' ? NULL : getcwd(NULL, 0);
    if (!path && (here || *file == '/'))
        path = format_text("%s%s%s", here ? here : "", here ? "/" : "",
                           file + (strncmp(file, "./", 2) ? 0 : 2));
    else if (!path)
        error_set(TENON_ERROR_SYSTEM, "cannot tell where '%s' is: the current directory is unknown",
                  file);
    free(here);
    free(real);
    free(directory);
    return path;
}

static bool names_a_file(const tenon_change *change)
{
    return change->action == TENON_LOAD || change->action == TENON_REPLACE;
}

static edit edit_of_entry(edit_kind kind, const entry *e)
{
    return (edit){kind, plugin_file_retain(e->file), e->origin,
                  .index = e - catalogue_current()->entries.items};
}

static tenon_status edit_for(const tenon_change *change, examination *x, edit *out)
{
    catalogue *known = catalogue_current();
    if (names_a_file(change)) {
        char *path = absolute_path(change->subject);
        tenon_status status =
            path ? scan_file(path, catalogue_entry_at(known, path), x, out) : tenon_error_kind();
        free(path);
        return status;
    }
    const entry *e = catalogue_entry_named(known, change->subject);
    if (!e)
        return tenon_error_kind();
    if (e->file->backend->is_permanent)
        return error_set(TENON_ERROR_USAGE, "'%s' is the application; restart it instead",
                         change->subject);
    bool unloads = change->action == TENON_UNLOAD;
    if (!unloads && !e->file->source)
        return scan_file(e->file->path, e, x, out);
    if (unloads && !entry_is_active(e))
        return error_set(TENON_ERROR_NOT_FOUND, "plugin '%s' is not loaded: it is %s",
                         change->subject, entry_state_name(e->outcome.state));
    *out = edit_of_entry(unloads ? EDIT_UNLOAD : EDIT_RENEW, e);
    return TENON_OK;
}

static bool unloads(const edit_list *edits, const plugin *p)
{
    EACH (other, *edits)
        if (other->kind == EDIT_UNLOAD && other->file->plugin == p)
            return true;
    return false;
}

static tenon_status check_load(const edit_list *edits, const edit *load)
{
    const plugin_file *file = load->file;
    if (!file->plugin)
        return error_set(file->verdict == FILE_MISSING ? TENON_ERROR_NOT_FOUND : TENON_ERROR_LOAD,
                         "%s", file->reason);
    const entry *known = load->index < 0 ? NULL : &catalogue_current()->entries.items[load->index];
    bool is_same_plugin = known && known->file->plugin == file->plugin;
    if (load->keeps_its_plugin && known && entry_is_in_use(known) && !is_same_plugin)
        return error_set(TENON_ERROR_LOAD,
                         "it now declares plugin '%s', not '%s'; load it as a file to replace one "
                         "with the other",
                         file->name, known->file->name);
    const build *serving = file->plugin->serving;
    if (serving && !is_same_plugin && !unloads(edits, file->plugin))
        return error_set(TENON_ERROR_EXISTS,
                         "plugin '%s' is already loaded from %s; unload it first, or in the same "
                         "transaction",
                         file->name, serving->file->path);
    return TENON_OK;
}

static void record_refusal(const request *r)
{
    const edit *culprit = r->culprit ? r->culprit : r->count == 1 ? r->edits : NULL;
    if (!culprit || culprit->kind != EDIT_LOAD || culprit->file->is_recalled ||
        !error_is_a_refusal())
        return;
    bool is_known_or_there = culprit->index >= 0 || culprit->file->verdict != FILE_MISSING;
    if (is_known_or_there)
        refusal_record(culprit->file, culprit->origin, TENON_LOG_INFO);
}

static edit *load_of(const edit_list *edits, const char *path)
{
    EACH (other, *edits)
        if (other->kind == EDIT_LOAD && strcmp(other->file->path, path) == 0)
            return other;
    return NULL;
}

/* An instance is reloaded from its source's file as that is now, so a rebuild reaches them all. */
static tenon_status add_sources(examination *x, edit_list *edits)
{
    for (size_t i = 0, count = edits->count; i < count; i++) {
        const char *path = edits->items[i].file->path;
        if (edits->items[i].kind != EDIT_RENEW || load_of(edits, path))
            continue;
        edit *load = &edits->items[edits->count++];
        tenon_status status =
            scan_file(path, catalogue_entry_at(catalogue_current(), path), x, load);
        load->is_for_instances = load->keeps_its_plugin = true;
        if (status != TENON_OK)
            return status;
    }
    return TENON_OK;
}

/* Unloads the plugin that `file` declares, if it serves from another file. A bundled one stays,
 * since its name is more likely to have been chosen by accident. */
static void make_way_for(const plugin_file *file, edit_list *edits)
{
    const entry *e = file->plugin ? catalogue_chosen(catalogue_current(), file->name) : NULL;
    bool is_in_the_way = e && entry_is_active(e) && !e->file->backend->is_permanent &&
                         !e->origin.bundled && strcmp(e->file->path, file->path) != 0;
    if (is_in_the_way && !unloads(edits, file->plugin))
        edits->items[edits->count++] = edit_of_entry(EDIT_UNLOAD, e);
}

static tenon_status list_edits(const tenon_change *changes, size_t count, examination *x,
                               edit_list *edits)
{
    if (!ARRAY_RESERVE(*edits, 2 * count)) /* each may bring a source or an unload with it */
        return TENON_ERROR_MEMORY;
    for (const tenon_change *change = changes; change < changes + count; change++) {
        edit made = {0};
        tenon_status status = edit_for(change, x, &made);
        edit *same =
            status == TENON_OK && made.kind == EDIT_LOAD ? load_of(edits, made.file->path) : NULL;
        if (same)
            plugin_file_release(made.file);
        else
            *(same = &edits->items[edits->count++]) = made; /* NOLINT: there is room for each */
        same->accepts_losses |= change->action == TENON_FORCE_RELOAD;
        same->pardons |= change->action == TENON_REPLACE;
        same->keeps_its_plugin |= !names_a_file(change);
        if (status != TENON_OK)
            return status;
        if (change->action == TENON_REPLACE)
            make_way_for(same->file, edits);
    }
    return add_sources(x, edits);
}

static tenon_status check_loads(request *r, const edit_list *edits)
{
    EACH (load, *edits) {
        if (load->kind == EDIT_LOAD && check_load(edits, load) != TENON_OK) {
            r->culprit = load;
            return error_place(load->file->path);
        }
    }
    return TENON_OK;
}

static tenon_status run(request *r, const edit_list *edits)
{
    r->edits = edits->items;
    r->count = edits->count;
    return r->count ? request_run(r) : TENON_OK;
}

/* Trials start one by one, so what is to go all or not at all is first checked as a whole. */
static tenon_status rehearse(request *r, const edit_list *edits)
{
    bool has_trials = false;
    EACH (change, *edits)
        has_trials |= config_trial(r->config, change->file->name, true).millionths > 0;
    if (!has_trials || edits->count == 1)
        return TENON_OK;
    request dry = {r->config, r->examination, .is_dry_run = true};
    tenon_status status = run(&dry, edits);
    r->culprit = dry.culprit;
    return status;
}

static void conclude(const request *r)
{
    for (size_t i = 0; i < tenon_size(r->losses); i++)
        tenon_log(TENON_LOG_WARNING, "forced reload of %s",
                  tenon_as_string(tenon_item(r->losses, i)));
    EACH_EDIT (change, r)
        if (change->pardons && !config_is_one_shot(r->config))
            history_pardon(change->file);
}

static tenon_status screen_and_run(request *r, screening *s, edit_list *edits)
{
    r->edits = edits->items;
    r->count = edits->count;
    if (check_loads(r, edits) != TENON_OK || rehearse(r, edits) != TENON_OK)
        return tenon_error_kind();
    /* Screening may put other files in the edits, or refuse one. */
    if (screen(s, edits) != TENON_OK || check_loads(r, edits) != TENON_OK)
        return tenon_error_kind();
    if (run(r, edits) == TENON_OK)
        return TENON_OK;
    return screening_relent(s, edits) ? run(r, edits) : tenon_error_kind();
}

static tenon_status load_and_unload(const tenon_change *changes, size_t count, examination *x,
                                    tenon_value losses, bool is_by_hand)
{
    edit_list edits = {0};
    screening s = {x, .only_looks = catalogue_current()->only_looks};
    request r = {catalogue_current()->config, x, .losses = losses};
    tenon_status status = list_edits(changes, count, x, &edits);
    EACH (change, edits)
        change->pardons |= is_by_hand && change->kind == EDIT_LOAD && change->keeps_its_plugin;
    if (status == TENON_OK && (status = screen_and_run(&r, &s, &edits)) != TENON_OK)
        record_refusal(&r);
    if (status == TENON_OK) {
        conclude(&r);
        status = s.held.count ? screening_settle(&s) : TENON_OK;
    }
    screening_end(&s);
    edits_free(&edits);
    return status;
}

/* A plugin that no longer serves keeps its state, in case its file comes back. */
static bool drop_kept_data(const tenon_change *change)
{
    plugin *p = change->action == TENON_UNLOAD ? plugin_find(change->subject) : NULL;
    bool is_kept = p && p->keeps_data && !p->serving;
    if (is_kept)
        dismiss_last(&p, 1);
    return is_kept;
}

/* TENON_RELOAD stands for all that loads or unloads. */
static tenon_action family_of(tenon_action action)
{
    if (action == TENON_FORCE_ROLLBACK)
        return TENON_ROLLBACK;
    return action == TENON_ROLLBACK || action == TENON_PROMOTE ? action : TENON_RELOAD;
}

static tenon_status apply(const tenon_change *changes, size_t count, examination *x,
                          tenon_value remarks)
{
    tenon_action family = count ? family_of(changes->action) : TENON_RELOAD;
    for (const tenon_change *change = changes; change < changes + count; change++) {
        if (!change->subject || (unsigned)change->action > TENON_REPLACE)
            return error_set(TENON_ERROR_ARGUMENT,
                             "a change needs an action, and a plugin or file");
        if (family_of(change->action) != family)
            return error_set(TENON_ERROR_ARGUMENT,
                             "rollbacks go only with rollbacks, and promotions with promotions; "
                             "apply the other changes apart");
    }
    if (count == 1 && drop_kept_data(changes))
        return TENON_OK;
    if (family == TENON_RELOAD)
        return load_and_unload(changes, count, x, remarks, true);
    return family == TENON_PROMOTE ? promotion_apply(changes, count, x)
                                   : rollback_apply(changes, count, x, remarks);
}

/* What becomes of other plugins' trials is logged, and is no part of a request's outcome. */
static void review_trials_quietly(examination *x)
{
    error_record *saved = error_save();
    trials_review(x);
    error_restore(saved);
}

tenon_status host_apply(const tenon_change *changes, size_t count, tenon_value *remarks)
{
    examination x;
    tenon_value list = tenon_list(NULL, 0);
    if (list.kind != TENON_KIND_LIST)
        return TENON_ERROR_MEMORY;
    examination_begin_for(&x, catalogue_current()->config);
    review_trials_quietly(&x);
    tenon_status status = apply(changes, count, &x, list);
    review_trials_quietly(&x);
    if (status == TENON_OK && remarks)
        *remarks = list;
    else
        tenon_release(list);
    examination_end(&x);
    return status;
}

static bool has_been_rebuilt(const plugin_file *examined)
{
    struct stat now;
    return !examined->is_recalled && stat(examined->path, &now) == 0 &&
           !identity_equal(identity_of(&now), examined->identity);
}

tenon_status host_demand(plugin *p)
{
    examination x;
    config *c = catalogue_current()->config;
    examination_begin_for(&x, c);
    /* A file that was rebuilt since the scan is the one that its author expects to run. */
    if (has_been_rebuilt(plugin_file_origin(p->serving->file)))
        load_and_unload(&(tenon_change){TENON_RELOAD, p->provider.name}, 1, &x, tenon_nil(), false);
    tenon_status status =
        build_is_loaded(p->serving) ? TENON_OK : request_run(&(request){c, &x, .demands = p});
    examination_end(&x);
    return status;
}
