#include "change/departures.h"

#include "base/error.h"
#include "change/edits.h"

#include <stdlib.h>
#include <string.h>

tenon_status error_place_at(const entry *e)
{
    if (e->file->source)
        error_prefix("instance '%s': ", e->file->name);
    return error_place(e->file->path);
}

tenon_status refuse_entry(transaction *t, const entry *e)
{
    t->blamed = e->file->plugin;
    if (!edit_of(t, t->blamed))
        return error_set(TENON_ERROR_LOAD, "plugin '%s' would stop serving: %s", e->file->name,
                         entry_reason(e));
    error_set(TENON_ERROR_LOAD, "%s", entry_reason(e));
    return error_place_at(e);
}

static bool is_being_unloaded(const transaction *t, const plugin *p)
{
    const note *n = note_find(t, p);
    const entry *e = catalogue_chosen(t->wanted, p->provider.name);
    return n && (n->is_dismissed || n->may_go) && !(e && entry_is_active(e));
}

static bool needs(const build *user, const plugin *other)
{
    const manifest *m = user->file->manifest;
    for (size_t i = 0; i < m->need_count; i++)
        if (strcmp(m->needs[i].plugin, other->provider.name) == 0)
            return true;
    return false;
}

static tenon_status refuse_unload(transaction *t, plugin *needed)
{
    text_buffer users = {0};
    for (const plugin *p = plugins_first(); p; p = p->hh.next) {
        const note *n = note_find(t, p);
        if (p->serving && needs(p->serving, needed) && !(n && n->is_dismissed))
            text_add(&users, "%s'%s'", users.count ? ", " : "", p->provider.name);
    }
    t->blamed = needed;
    error_set(TENON_ERROR_LOAD,
              "plugin '%s' cannot be unloaded: it is needed by %s; unload those first, or "
              "together with it",
              needed->provider.name, text_so_far(&users));
    free(users.items);
    return tenon_error_kind();
}

/* Blames the plugin that is being taken from under this one, if there is one. */
static tenon_status refuse_loss(transaction *t, const entry *e)
{
    const build *serving = e->file->plugin->serving;
    for (size_t i = 0; serving && i < serving->file->manifest->need_count; i++) {
        plugin *needed = plugin_find(serving->file->manifest->needs[i].plugin);
        if (needed && is_being_unloaded(t, needed))
            return refuse_unload(t, needed);
    }
    return refuse_entry(t, e);
}

tenon_status stage_loss(transaction *t, const entry *e)
{
    plugin *p = e->file->plugin;
    if (!p->serving && !p->keeps_data && !note_find(t, p))
        return TENON_OK;
    note *n = note_for(t, p);
    if (!n)
        return tenon_error_kind();
    n->is_dismissed |= e->outcome.state == ENTRY_DISABLED;
    bool is_intended = n->is_dismissed || (n->may_go && e->outcome.state != ENTRY_REFUSED);
    /* A lazy plugin that a hook happened to call would have failed at any first call. */
    bool failed_on_demand = n->is_demanded && e->failed;
    bool is_a_loss = p->serving && !is_intended && !failed_on_demand;
    if (n->is_required || (is_strict(t) && is_a_loss))
        return refuse_loss(t, e);
    stage_removal(t, n);
    return TENON_OK;
}

tenon_status stage_departures(transaction *t)
{
    for (note *n = t->notes; n; n = n->next_note)
        if (n->plugin->serving && !catalogue_chosen(t->wanted, n->plugin->provider.name))
            stage_removal(t, n);
    EACH (e, t->wanted->entries)
        if (e->outcome.is_chosen && !entry_is_active(e) && stage_loss(t, e) != TENON_OK)
            return tenon_error_kind();
    return TENON_OK;
}

static bool are_instances_of_one_file(const plugin *a, const plugin *b)
{
    const plugin_file *source = a->serving ? a->serving->file->source : NULL;
    return source && b && b->serving && b->serving->file->source == source;
}

size_t dismiss_last(plugin **plugins, size_t count)
{
    size_t first = count - 1;
    plugin *last = plugins[first];
    transaction t;
    transaction_open(&t, catalogue_current()->config);
    note_for(&t, last); /* a transaction's first cannot fail */
    while (first > 0 && are_instances_of_one_file(last, plugins[first - 1]) &&
           note_for(&t, plugins[first - 1]))
        first--;
    for (size_t i = first; i < count; i++) {
        note *n = note_find(&t, plugins[i]);
        n->is_dismissed = true;
        stage_removal(&t, n);
    }
    transaction_publish(&t);
    return first;
}
