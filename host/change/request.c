#include "change/request.h"

#include "backend/settings.h"
#include "base/error.h"
#include "change/contracts.h"
#include "change/departures.h"
#include "change/edits.h"
#include "change/history.h"
#include "change/instances.h"
#include "change/plan.h"
#include "change/probe_loads.h"
#include "change/problems.h"
#include "change/refusals.h"
#include "change/required.h"
#include "change/trial.h"
#include "change/upgrade.h"
#include "change/workers.h"
#include "registry/interface.h"

#include <stdlib.h>

void examination_begin_for(examination *x, const config *c)
{
    trust_follow(c);
    store_follow(c);
    examination_begin(x, c, !catalogue_current());
}

static bool is_demanded(const transaction *t, const entry *e)
{
    const plugin *p = e->file->plugin;
    if (!p)
        return false;
    if (build_is_loaded(p->serving) || (t->request->demands_all && !e->origin.service))
        return true;
    const note *n = note_find(t, p);
    return n && n->is_demanded;
}

static void note_demands(transaction *t)
{
    for (const note *n = t->notes; n; n = n->next_note)
        for (entry *e = catalogue_first_named(t->wanted, n->plugin->provider.name); e;
             e = catalogue_next_named(t->wanted, e))
            e->is_settled = false;
    EACH (e, t->wanted->entries) {
        e->is_settled &= !t->request->demands_all;
        if (!e->is_settled)
            e->demanded = is_demanded(t, e);
        ASSERT(e->demanded == is_demanded(t, e));
    }
}

/* Plans the wanted catalogue, and writes the outcomes into it. */
static tenon_status make_plan(transaction *t, plan *made)
{
    note_demands(t);
    if (plan_make(t->wanted, made) != TENON_OK)
        return tenon_error_kind();
    const planned *file = made->files.items;
    EACH (e, t->wanted->entries) {
        e->is_settled &=
            file->outcome.state == ENTRY_ACTIVE && file->outcome.must_load == e->outcome.must_load;
        e->outcome = file->outcome;
        bool serves_instances = e->has_instances && file->outcome.state != ENTRY_REFUSED;
        if (file->reason && !(e->rejected && serves_instances)) {
            plugin_file_release(e->rejected);
            e->rejected = NULL;
            entry_set_reason(e, file->reason);
        } else if (e->reason.kind && !e->failed && !e->rejected) {
            entry_set_reason(e, "");
        }
        file++;
    }
    instances_mark_sources(t->wanted);
    return TENON_OK;
}

/* A file that was asked for by its path must be the one that is chosen, or have the same bytes. */
static tenon_status check_loads_are_chosen(transaction *t)
{
    EACH_EDIT (change, t->request) {
        if (change->kind != EDIT_LOAD || change->is_for_instances)
            continue;
        const entry *chosen = catalogue_chosen(t->wanted, change->file->name);
        if (!plugin_files_are_same(chosen->file, change->file))
            return refuse_entry(t, catalogue_entry_at(t->wanted, change->file->path));
    }
    return TENON_OK;
}

/* Whether the build that would serve is already the one that the plan wants. */
static bool is_current(const transaction *t, const entry *e)
{
    const plugin *p = e->file->plugin;
    const note *n = note_find(t, p);
    const build *b = n && n->is_staged ? n->build : p->serving;
    if (!b || (b == p->serving && n && n->is_renewed))
        return false;
    if (build_is_loaded(b))
        return plugin_files_are_one_build(b->file, e->file) && entry_is_placed_as(t->config, e, b);
    /* A lazy build must follow its file to a new path, since it has yet to read it. */
    return b->file == e->file && !e->outcome.must_load;
}

/* A build that serves may be wanted again, as for a new instance, after its file has changed. */
static void secure_if_replaced(plugin_file *file)
{
    const build *serving = file->plugin->serving;
    bool may_serve = file->source || (serving && plugin_files_are_one_build(serving->file, file));
    file = plugin_file_origin(file);
    struct stat now;
    if (may_serve && (stat(file->path, &now) || !identity_equal(identity_of(&now), file->identity)))
        history_secure_file(file);
}

static tenon_status try_in_probe(transaction *t, const entry_list *stale)
{
    tenon_status status = probe_loads(t->wanted, stale, t->request->examination, PROBE_TO_LOAD);
    EACH (e, *stale) {
        if (!(*e)->failed)
            continue;
        t->must_plan = (*e)->file->has_failed_in_probe = true;
        if (status == TENON_OK)
            status = stage_loss(t, *e);
    }
    return status;
}

static tenon_status stage_entry(transaction *t, const entry *e)
{
    plugin_file *file = e->file;
    ASSERT(file->verdict == FILE_USABLE);
    const note *n = note_find(t, file->plugin);
    if (workers_check_move(t, e, n && n->accepts_losses) != TENON_OK)
        return tenon_error_kind();
    const backend *kind = !e->outcome.must_load        ? &lazy_backend
                          : entry_worker(t->config, e) ? file->backend->isolated
                                                       : file->backend;
    text_buffer settings = {0};
    tenon_status status = settings_encode(t->config, file->manifest, &settings)
                              ? stage_build(t, kind, file, e->origin.bundled, &settings)
                              : tenon_error_kind();
    free(settings.items);
    return status;
}

static bool has_what_it_needs(const transaction *t, const entry *e)
{
    const manifest *m = e->file->manifest;
    for (size_t i = 0; i < m->need_count; i++) {
        const entry *needed = catalogue_chosen(t->wanted, m->needs[i].plugin);
        if (!entry_is_active(needed) || !is_current(t, needed))
            return false;
    }
    return true;
}

/* Only records that the entry has failed: the next plan says what follows for other plugins. */
static tenon_status note_failure(transaction *t, entry *e)
{
    if (tenon_error_kind() == TENON_ERROR_MEMORY)
        return TENON_ERROR_MEMORY;
    entry_set_failed(e, tenon_error_message());
    t->must_plan = true;
    return stage_loss(t, e);
}

/* A create hook may register functions or load lazy plugins, so the checks follow it again. */
static tenon_status create_state(transaction *t, note *n)
{
    if (!note_awaits_create(n))
        return TENON_OK;
    t->must_check = true;
    if (stage_creation(t, n) == TENON_OK)
        return TENON_OK;
    return note_failure(t, catalogue_chosen(t->wanted, n->plugin->provider.name));
}

/* Stages the build that the plan wants. */
static tenon_status bring_up(transaction *t, entry *e)
{
    if (!entry_is_active(e) || is_current(t, e))
        return TENON_OK;
    if (!has_what_it_needs(t, e)) {
        t->must_plan = true;
        return TENON_OK;
    }
    if (stage_entry(t, e) != TENON_OK || contracts_check_early(t, e->file->plugin) != TENON_OK)
        return note_failure(t, e);
    /* A request that is not strict will be published whatever becomes of other plugins. */
    return is_strict(t) ? TENON_OK : create_state(t, note_find(t, e->file->plugin));
}

/* A mistake that the running file already had does not block other edits. */
static tenon_status check_new_settings(const transaction *t, plugin_file *file)
{
    const config *c = t->config;
    const manifest *held = history_held_manifest(plugin_file_origin(file)->plugin),
                   *m = file->manifest;
    const config_plugin *section = config_plugin_named(c, m->name),
                        *old = config_plugin_named(t->before->config, m->name);
    for (size_t i = 0; section && i < section->settings.count; i++) {
        const config_pair *pair = &section->settings.items[i];
        bool had = false;
        for (size_t j = 0; old && j < old->settings.count; j++)
            had |= strcmp(old->settings.items[j].key, pair->key) == 0;
        bool is_for_held_build = held && setting_check_known(c, held, pair) == TENON_OK;
        if (!had && !is_for_held_build && setting_check_known(c, m, pair) != TENON_OK)
            return tenon_error_kind();
    }
    return TENON_OK;
}

/* Only a new build's load hook can check a setting again, and derive from it afresh, while calls go
 * on using what the last one derived. */
static tenon_status renew(transaction *t, plugin *p)
{
    note *n = note_for(t, p);
    if (!n)
        return tenon_error_kind();
    n->is_renewed = n->is_required = true;
    return TENON_OK;
}

/* A lazy plugin stays lazy if its load hook takes the new settings in the probe. A hook may fail
 * there for want of the application, so one that does is loaded, and judged here. */
static tenon_status try_lazy_settings(transaction *t, const entry *e)
{
    const manifest *m = e->file->manifest;
    if (!m->has_load_hook || !settings_changed(t->before->config, t->config, m))
        return TENON_OK;
    catalogue *scratch = catalogue_copy(t->wanted, t->wanted->config, 0);
    if (!scratch)
        return tenon_error_kind();
    entry *tried = catalogue_entry_for(scratch, e->file);
    tried->outcome.must_load = true;
    tenon_status status =
        probe_loads(scratch, &(entry_list){&tried, 1, 1}, t->request->examination, PROBE_TO_REPORT);
    bool has_failed = tried->failed;
    plugin_file_set_aside(e->file);
    catalogue_release(scratch);
    if (status != TENON_OK || !has_failed)
        return status;
    note *n = note_for(t, e->file->plugin);
    if (!n)
        return tenon_error_kind();
    n->is_demanded = n->is_required = t->must_plan = true;
    return TENON_OK;
}

static tenon_status stage_new_settings(transaction *t, const entry *e)
{
    const manifest *m = e->file->manifest;
    plugin *p = e->file->plugin;
    if (t->before && check_new_settings(t, e->file) != TENON_OK)
        return tenon_error_kind();
    if (t->before && p->serving && !e->outcome.must_load)
        return try_lazy_settings(t, e);
    if (!m->setting_count || !build_is_loaded(p->serving) || future_build(t, p) != p->serving ||
        !is_current(t, e))
        return TENON_OK;
    if (t->before && p->serving->hook_settings & settings_changed(t->before->config, t->config, m))
        return renew(t, p);
    text_buffer settings = {0};
    tenon_status status = settings_encode(t->config, m, &settings) ? stage_settings(t, p, &settings)
                                                                   : tenon_error_kind();
    free(settings.items);
    return status;
}

/* Before any other plugin, whose create hook could harm the host that has the service's socket. */
static tenon_status start_services(transaction *t)
{
    EACH (section, t->config->plugins) {
        entry *e = section->service.key ? catalogue_chosen(t->wanted, section->name) : NULL;
        if (e && bring_up(t, e) != TENON_OK)
            return tenon_error_kind();
        if (e && e->failed)
            return error_set(TENON_ERROR_LOAD, "the %s plugin did not load: %s", section->name,
                             entry_reason(e));
    }
    return TENON_OK;
}

static bool is_stale(const transaction *t, entry *e)
{
    ASSERT(!e->is_settled || note_find(t, e->file->plugin) || is_current(t, e));
    if (e->is_settled)
        return false;
    if (!is_current(t, e))
        return true;
    const plugin_file *file = e->file;
    e->is_settled = !note_find(t, file->plugin) && !file->manifest->need_count && !file->source &&
                    !file->backend->is_permanent;
    return false;
}

static tenon_status carry_out(transaction *t, const plan *made)
{
    if (check_loads_are_chosen(t) != TENON_OK || required_check(t) != TENON_OK ||
        stage_departures(t) != TENON_OK)
        return tenon_error_kind();
    if (t->request->needs_services && start_services(t) != TENON_OK)
        return tenon_error_kind();
    bool has_new_config = !t->before || t->before->config != t->config;
    entry_list stale = {0};
    tenon_status status = TENON_OK;
    EACH (index, made->order) {
        entry *e = &t->wanted->entries.items[*index];
        if (status == TENON_OK && has_new_config)
            status = stage_new_settings(t, e);
        if (status == TENON_OK && is_stale(t, e) && !ARRAY_PUSH(stale, e))
            status = TENON_ERROR_MEMORY;
    }
    EACH (e, stale)
        secure_if_replaced((*e)->file);
    if (status == TENON_OK)
        status = try_in_probe(t, &stale);
    t->has_new_company = false;
    EACH (e, stale)
        if (status == TENON_OK && !t->has_new_company)
            status = bring_up(t, *e);
    t->must_plan |= t->has_new_company;
    free(stale.items);
    return status;
}

static tenon_status follow_plan(transaction *t)
{
    tenon_status status = TENON_OK;
    /* Each round that does not end this has marked one more file as failed, or loaded one. */
    while (t->must_plan && status == TENON_OK) {
        plan made;
        t->must_plan = false;
        status = make_plan(t, &made);
        if (status == TENON_OK)
            status = carry_out(t, &made);
        plan_free(&made);
    }
    return status;
}

static const entry *blamed_entry(const transaction *t)
{
    return t->blamed ? catalogue_chosen(t->wanted, t->blamed->provider.name) : NULL;
}

static tenon_status place_blame(const transaction *t)
{
    return blamed_entry(t) ? error_place_at(blamed_entry(t)) : tenon_error_kind();
}

/* A plugin that breaks a contract fails like one that does not load. */
static tenon_status follow_plan_within_contracts(transaction *t)
{
    for (;;) {
        if (follow_plan(t) != TENON_OK)
            return tenon_error_kind();
        if (contracts_check(t) == TENON_OK)
            return TENON_OK;
        entry *e = t->blamed ? catalogue_chosen(t->wanted, t->blamed->provider.name) : NULL;
        if (!e || note_failure(t, e) != TENON_OK)
            return tenon_error_kind();
    }
}

/* Callers are held only for a change of layout. */
static bool will_run_its_builds(const transaction *t)
{
    return !t->request->is_dry_run && !(t->request->trial && t->has_held_callers);
}

/* Create hooks come last, so that they run only for a change that nothing else refuses. */
static tenon_status stage_and_check(transaction *t)
{
    t->must_plan = true;
    do {
        if (follow_plan_within_contracts(t) != TENON_OK || stage_rosters(t) != TENON_OK ||
            draft_check(&t->draft, is_strict(t)) != TENON_OK)
            return tenon_error_kind();
        if (contracts_list_losses(t, tenon_nil()) != TENON_OK)
            return place_blame(t);
        t->request->wants_split = t->request->may_be_split && upgrade_joins_strangers(t);
        if (t->request->wants_split)
            return error_set(TENON_ERROR_LOAD, "it would upgrade several unrelated plugins");
        if (upgrade_prepare(t) != TENON_OK || workers_prepare(t, is_strict(t)) != TENON_OK)
            return place_blame(t);
        t->must_check = false;
        for (note *n = t->staged; n && !t->must_plan && will_run_its_builds(t); n = n->next)
            if (create_state(t, n) != TENON_OK)
                return tenon_error_kind();
    } while (t->must_check);
    return TENON_OK;
}

static tenon_status convert_everywhere(transaction *t)
{
    if (upgrade_convert(t) == TENON_OK)
        return workers_convert(t, is_strict(t));
    plugin *blamed = t->blamed;
    error_record *failure = error_save();
    if (t->past_return && workers_convert(t, false) != TENON_OK)
        tenon_log(TENON_LOG_ERROR, "%s", tenon_error_message());
    t->blamed = blamed;
    error_restore(failure);
    return tenon_error_kind();
}

static tenon_status run_up_to_publishing(transaction *t)
{
    bool has_new_config = !t->before || t->before->config != t->config;
    if (!t->before)
        required_open_interfaces(t);
    if (edits_apply(t) != TENON_OK || (has_new_config && stage_policy(t) != TENON_OK) ||
        stage_and_check(t) != TENON_OK || required_check_implementations(t) != TENON_OK ||
        upgrade_list_losses(t, t->request->losses) != TENON_OK ||
        workers_list_losses(t->request->losses) != TENON_OK ||
        contracts_list_losses(t, t->request->losses) != TENON_OK)
        return tenon_error_kind();
    t->phase = TRANSACTION_SEALED;
    bool will_publish = !t->request->is_dry_run && !t->request->trial;
    return !will_publish || convert_everywhere(t) == TENON_OK ? TENON_OK : place_blame(t);
}

static tenon_status hand_builds_to_trial(transaction *t, trial *to)
{
    for (note *n = t->staged; n; n = n->next) {
        if (!note_has_new_build(n) || !build_is_loaded(n->build) ||
            plugin_file_origin(n->build->file) != to->file)
            continue;
        history_secure(n->build);
        if (t->has_held_callers || !build_is_loaded(n->plugin->serving))
            continue;
        if (!trial_pair(to, &t->draft, n->plugin->serving, n->build))
            return tenon_error_kind();
        n->build = NULL;
    }
    return TENON_OK;
}

tenon_status request_run(request *r)
{
    transaction t;
    transaction_open(&t, r->config);
    t.request = r;
    t.before = catalogue_current();
    bool rebuilds_only = r->count && t.before && t.before->config == r->config;
    tenon_status status = run_up_to_publishing(&t);
    if (status == TENON_OK && r->trial)
        status = hand_builds_to_trial(&t, r->trial);
    r->culprit = status != TENON_OK && t.blamed ? edit_of(&t, t.blamed) : NULL;
    if (status != TENON_OK && t.has_held_callers && blamed_entry(&t)) {
        plugin_file *blamed = blamed_entry(&t)->file;
        (blamed->source ? blamed->source : blamed)->has_held_callers = true;
    }
    if ((status == TENON_OK && !r->is_dry_run && !r->trial) || t.past_return) {
        refusals_report_new(t.wanted);
        transaction_publish(&t);
        interfaces_note_start();
        if (rebuilds_only)
            problems_log_new();
    } else {
        transaction_discard(&t);
    }
    return status;
}

static tenon_status load_with_needs(transaction *t, entry *e)
{
    note *n = note_for(t, e->file->plugin);
    if (!n)
        return tenon_error_kind();
    if (n->is_starting)
        return error_set(TENON_ERROR_USAGE,
                         "plugin '%s' was called while it is itself being loaded", e->file->name);
    n->is_demanded = e->outcome.must_load = true;
    e->is_settled = false;
    if (!entry_is_active(e) || is_current(t, e))
        return TENON_OK;
    const manifest *m = e->file->manifest;
    for (size_t i = 0; i < m->need_count; i++) {
        entry *needed = catalogue_chosen(t->wanted, m->needs[i].plugin);
        if (load_with_needs(t, needed) != TENON_OK)
            return tenon_error_kind();
        if (!entry_is_active(needed) || !is_current(t, needed)) {
            t->must_plan = true;
            return TENON_OK;
        }
    }
    t->has_new_company |= e->file->object.traits.libraries && !e->origin.bundled;
    tenon_status status = try_in_probe(t, &(entry_list){&e, 1, 1});
    return status == TENON_OK ? bring_up(t, e) : status;
}

tenon_status request_load_within(transaction *t, plugin *p)
{
    if (!t->request || t->phase == TRANSACTION_ENDING)
        return transaction_check_none("call a lazy plugin");
    if (t->phase == TRANSACTION_SEALED)
        return error_set(TENON_ERROR_USAGE,
                         "lazy plugin '%s' cannot be loaded this late in a change, as from an "
                         "upgrade hook; name it in .needs",
                         p->provider.name);
    entry *e = catalogue_chosen(t->wanted, p->provider.name);
    if (e && load_with_needs(t, e) != TENON_OK)
        return tenon_error_kind();
    if (build_is_loaded(future_build(t, p)))
        return TENON_OK;
    const char *why = !e ? "it is being unloaded" : entry_reason(e);
    return error_set(TENON_ERROR_LOAD, "plugin '%s' could not be loaded: %s", p->provider.name,
                     *why ? why : "a plugin that it needs has failed");
}
