#include "change/instances.h"

#include "base/error.h"
#include "base/suggest.h"
#include "files/instance.h"

#include <stdlib.h>
#include <string.h>

/* Instances stay with a file that serves them, even if its own plugin has failed. */
static int drawbacks_of(const entry *e)
{
    return 2 * (e->failed && !e->has_instances) + e->unloaded;
}

/* What keeps only the source from serving, such as its settings, does not stop its instances. */
static entry *source_named(const catalogue *c, const char *name)
{
    entry *best = NULL;
    for (entry *e = catalogue_first_named(c, name); e; e = catalogue_next_named(c, e))
        if (e->file->manifest && !e->file->source &&
            (!best || drawbacks_of(e) < drawbacks_of(best)))
            best = e;
    return best;
}

static void explain_no_source(const catalogue *c, const char *name)
{
    const entry *broken = catalogue_first_named(c, name);
    if (broken) {
        error_set(TENON_ERROR_CONFIG, "%s cannot be used: %s", broken->file->path,
                  broken->file->reason ? broken->file->reason : entry_reason(broken));
        return;
    }
    suggestions near = {.wanted = name};
    EACH (e, c->entries)
        if (!e->file->source)
            suggest_consider(&near, e->file->name);
    error_set(TENON_ERROR_CONFIG, "no plugin file declares that name%s", suggest_text(&near));
}

static const entry *rival_of(const catalogue *c, const entry *source)
{
    for (const entry *e = source; (e = catalogue_next_named(c, e));)
        if (e->file->manifest && drawbacks_of(e) == drawbacks_of(source) &&
            entry_compare_claims(source, e) == 0 && !plugin_files_are_same(source->file, e->file))
            return e;
    return NULL;
}

tenon_status instance_check_source(const catalogue *c, const config_plugin *section)
{
    const entry *source = source_named(c, section->from.text);
    const entry *rival = source ? rival_of(c, source) : NULL;
    if (!source)
        explain_no_source(c, section->from.text);
    else if (source->file->backend->is_permanent || source->origin.service)
        error_set(TENON_ERROR_CONFIG, "that is %s, of which a process has only one",
                  source->origin.service ? "a service" : "the application");
    else if (rival)
        error_set(TENON_ERROR_CONFIG, "%s and %s are different builds of that; remove one",
                  source->file->path, rival->file->path);
    else
        return TENON_OK;
    return error_prefix("%s:%d: '%s' is from '%s', but ",
                        CONFIG_PLACE(c->config, section->from.line), section->name,
                        section->from.text);
}

static bool is_same_instance(const plugin_file *a, const plugin_file *b)
{
    return a->source == b->source && a->naming == b->naming;
}

/* `e` is the instance's entry, or NULL if it has none yet. */
static bool derive(transaction *t, entry *e, const entry *source, const char *name)
{
    if (e)
        e->origin = source->origin;
    if (e && e->file->source == source->file && t->before->config == t->config)
        return true;
    plugin_file *file = instance_file(source->file, name, t->config);
    bool ok = file && (file->plugin = plugin_named(name));
    if (ok && !e)
        (e = catalogue_add(t->wanted))->origin = source->origin;
    if (ok && !(e->file && is_same_instance(e->file, file)))
        entry_set_file(e, file);
    plugin_file_release(file);
    return ok;
}

/* A reload of the source is one of its instances too, and force on its file covers them. */
static bool share_wishes(transaction *t, const entry *instance, const entry *source)
{
    const note *asked = note_find(t, source->file->plugin);
    if (!instance || !asked || !(asked->is_renewed || asked->accepts_losses))
        return true;
    note *n = note_for(t, instance->file->plugin);
    if (n) {
        n->is_renewed = true;
        n->accepts_losses |= asked->accepts_losses;
    }
    return n != NULL;
}

/* An instance goes as its source's file does, with its state waiting. It loses that only when the
 * ini file does away with it. */
static tenon_status note_departure(transaction *t, const catalogue *known, const entry *e)
{
    const config_plugin *section = config_plugin_named(t->config, e->file->name);
    bool is_wanted = section && section->from.text && section->enabled.value;
    note *n = note_for(t, e->file->plugin);
    if (!n)
        return tenon_error_kind();
    bool has_new_source = is_wanted && strcmp(section->from.text, e->file->source->name) != 0;
    if ((is_wanted && n->is_required) || (has_new_source && entry_is_active(e)))
        return instance_check_source(known, section);
    n->may_go = true;
    n->is_dismissed |= !is_wanted;
    return TENON_OK;
}

static entry *source_of(const catalogue *c, const config_plugin *section)
{
    return section && section->from.text ? source_named(c, section->from.text) : NULL;
}

tenon_status instances_follow_sources(transaction *t)
{
    if (!t->config->instance_count && !(t->before && t->before->config->instance_count))
        return TENON_OK;
    /* Only the entries that are there now are in order, and can be searched. */
    const catalogue known = *t->wanted;
    ARRAY(entry *) dropped = {0};
    bool ok = true;
    EACH (e, known.entries)
        if (ok && e->file->source &&
            !source_of(&known, config_plugin_named(t->config, e->file->name)))
            ok = note_departure(t, &known, e) == TENON_OK && ARRAY_PUSH(dropped, e);
    EACH (section, t->config->plugins) {
        const entry *source = ok ? source_of(&known, section) : NULL;
        entry *e = source ? catalogue_instance(&known, section->name) : NULL;
        if (source)
            ok = share_wishes(t, e, source) && derive(t, e, source, section->name);
    }
    EACH (e, dropped)
        entry_set_file(*e, NULL);
    free(dropped.items);
    catalogue_tidy(t->wanted);
    return ok ? TENON_OK : tenon_error_kind();
}

void instances_mark_sources(catalogue *c)
{
    EACH (e, c->entries)
        e->has_instances = false;
    EACH (e, c->entries) {
        const plugin_file *file = entry_is_active(e) && !e->is_settled ? e->file->source : NULL;
        for (entry *source = file ? catalogue_first_named(c, file->name) : NULL; source;
             source = catalogue_next_named(c, source))
            source->has_instances |= source->file == file;
    }
}
