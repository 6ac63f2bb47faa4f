/* tenon.plugins: every plugin file, what became of it, and the old builds that are still mapped. */
#include "base/error.h"
#include "base/text_buffer.h"
#include "change/janitor.h"
#include "inspect/rows.h"
#include "inspect/trials.h"
#include "inspect/workers.h"
#include "registry/handle.h"

#include <stdlib.h>

static bool declares_state(const build *b)
{
    EACH (declared, b->bindings.declared)
        if (declared->is_state)
            return true;
    return false;
}

static tenon_value holders_of(const build *b)
{
    if (b->phase == BUILD_RESIDENT)
        return tenon_format("mapped for good: %s", b->resident ? b->resident : "it may be in use");
    size_t objects = module_holds(&b->module, HOLD_OBJECTS) + module_code_holds(&b->module);
    size_t values = module_holds(&b->module, HOLD_VALUES);
    text_buffer text = {0};
    bool ok = !module_holds(&b->module, HOLD_FUNCTIONS) || text_append(&text, "a call in flight");
    if (objects)
        ok &= text_add(&text, "%s%zu object%s", text.count ? ", " : "", objects,
                       objects == 1 ? "" : "s");
    if (values)
        ok &= text_add(&text, "%s%zu %s", text.count ? ", " : "", values,
                       values == 1 ? "closure or tensor" : "closures or tensors");
    if (!text.count)
        ok &= text_append(&text, b->phase == BUILD_FINISHED && declares_state(b)
                                     ? "the plugin's state, which may point into it"
                                     : "nothing; it is about to go");
    return string_from_buffer(&text, ok);
}

static tenon_value old_builds_of(const plugin *p)
{
    tenon_value list = tenon_list(NULL, 0);
    for (const build *b = p ? p->builds : NULL; b; b = b->next) {
        if (b->phase < BUILD_RETIRED)
            continue;
        tenon_value old = tenon_map();
        tenon_map_set(old, "generation",
                      b->generation ? tenon_int((int64_t)b->generation) : tenon_nil());
        tenon_map_set(old, "held_by", holders_of(b));
        tenon_list_push(list, old);
    }
    return list;
}

static const body *ranked_after(const body *b)
{
    for (const body *other = b->handle->candidates; other; other = other->next)
        if (other->stage != BODY_OFFERED && standing_serves(other->standing) &&
            other->standing.rank == b->standing.rank + 1)
            return other;
    return NULL;
}

static void describe_offers(tenon_value row, const build *serving)
{
    size_t functions = 0;
    tenon_value overrides = tenon_list(NULL, 0);
    for (const body *b = serving ? serving->offers.first : NULL; b; b = b->next_offer) {
        if (b->stage == BODY_OFFERED)
            continue;
        functions += !b->alias_of;
        const body *original = standing_serves(b->standing) ? ranked_after(b) : NULL;
        if (!original)
            continue;
        tenon_value taken = tenon_map();
        set_text(taken, "function", b->name);
        set_text(taken, "plugin", original->provider->name);
        tenon_list_push(overrides, taken);
    }
    set_number(row, "functions", functions);
    tenon_map_set(row, "overrides", overrides);
}

static tenon_value libraries_of(const build *serving)
{
    tenon_value list = tenon_list(NULL, 0);
    if (!serving)
        return list;
    EACH (library, plugin_file_origin(serving->file)->object.libraries) {
        char hash[DIGEST_TEXT_SIZE];
        digest_text(library->content, hash);
        tenon_value shown = tenon_map();
        set_text(shown, "name", library->name);
        set_text(shown, "file", library->path);
        set_text(shown, "build", hash);
        set_number(shown, "size", library->size);
        tenon_list_push(list, shown);
    }
    return list;
}

static void describe_identity(tenon_value row, const build *serving)
{
    char hash[DIGEST_TEXT_SIZE] = "", since[32] = "";
    struct tm parts;
    if (serving)
        digest_text(serving->file->content, hash);
    if (build_is_loaded(serving) && gmtime_r(&serving->live_since, &parts))
        strftime(since, sizeof since, "%FT%TZ", &parts);
    set_text(row, "build", hash);
    set_text(row, "live_since", since);
    tenon_map_set(row, "libraries", libraries_of(serving));
}

/* `e` is NULL for a plugin whose file has gone. */
static void describe_builds(tenon_value row, const entry *e, const plugin *p)
{
    ASSERT(lock_is_mine(LOCK_REGISTRY));
    bool active = e && entry_is_active(e);
    const build *serving = active && p ? p->serving : NULL;
    bool loaded = serving && build_is_loaded(serving);
    set_text(row, "state",
             loaded    ? "loaded"
             : serving ? "lazy"
                       : entry_state_name(e && !active ? e->outcome.state : ENTRY_UNLOADED));
    set_number(row, "generation", loaded ? serving->generation : 0);
    int64_t microseconds = loaded ? serving->load_ns / 1000 : 0;
    tenon_map_set(row, "load_ms", loaded ? tenon_float((double)microseconds / 1000) : tenon_nil());
    describe_identity(row, serving);
    describe_offers(row, serving);
    tenon_map_set(row, "old_builds", old_builds_of(p));
}

static tenon_value needs_of(const manifest *m)
{
    tenon_value list = tenon_list(NULL, 0);
    for (size_t i = 0; m && i < m->need_count; i++) {
        const manifest_need *need = &m->needs[i];
        tenon_list_push(list, *need->relation ? tenon_format("%s %s %s", need->plugin,
                                                             need->relation, need->version)
                                              : tenon_string(need->plugin));
    }
    return list;
}

static tenon_value row_of(const char *name, const entry *e, const plugin *p)
{
    const manifest *m = e ? e->file->manifest : NULL;
    const char *unprobed = e ? e->file->unprobed : NULL;
    tenon_value row = tenon_map();
    tenon_map_set(row, "order",
                  e && entry_is_active(e) ? tenon_int(e->outcome.position + 1) : tenon_nil());
    set_text(row, "name", name);
    set_text(row, "version", m ? m->version : "");
    set_text(row, "file", e ? e->file->path : "");
    set_text(row, "from", e && e->file->source ? e->file->source->name : "");
    tenon_map_set(row, "bundled", tenon_bool(e && e->origin.bundled));
    lock(LOCK_REGISTRY);
    describe_builds(row, e, p);
    unlock(LOCK_REGISTRY);
    describe_worker(row, p);
    set_text(row, "reason",
             e ? entry_reason(e) : "its file is gone, or its section if it is an instance");
    describe_trial(row, e);
    tenon_value trouble = worker_trouble(p);
    if (trouble.kind)
        tenon_map_set(row, "reason", trouble);
    tenon_map_set(row, "needs", needs_of(m));
    tenon_map_set(row, "notes",
                  unprobed ? tenon_format("not probed: %s", unprobed) : tenon_string(""));
    set_text(row, "description", m ? m->doc : "");
    return row;
}

/* Load order, and then the rest by name. */
static int compare_entries(const void *first, const void *second)
{
    const entry *a = *(const entry *const *)first, *b = *(const entry *const *)second;
    if (entry_is_active(a) && entry_is_active(b))
        return a->outcome.position < b->outcome.position ? -1 : 1;
    if (entry_is_active(a) || entry_is_active(b))
        return entry_is_active(a) ? -1 : 1;
    int order = strcmp(a->file->name, b->file->name);
    return order ? order : strcmp(a->file->path, b->file->path);
}

static bool add_files(const catalogue *published, const char *pattern, bool with_bundled,
                      tenon_value rows)
{
    ARRAY(const entry *) shown = {0};
    bool ok = true;
    EACH (e, published->entries)
        if ((with_bundled || !e->origin.bundled) && glob_matches(pattern, e->file->name) &&
            !entry_is_unlisted(published, e))
            ok = ok && ARRAY_PUSH(shown, e);
    if (shown.count)
        qsort(shown.items, shown.count, sizeof *shown.items, compare_entries);
    EACH (e, shown)
        tenon_list_push(rows, row_of((*e)->file->name, *e,
                                     entry_claims_plugin(*e) ? (*e)->file->plugin : NULL));
    free(shown.items);
    return ok;
}

static bool has_file(const catalogue *published, const plugin *p)
{
    for (const entry *e = catalogue_first_named(published, p->provider.name); e;
         e = catalogue_next_named(published, e))
        if (e->file->plugin == p && entry_claims_plugin(e))
            return true;
    return false;
}

static bool add_leftovers(const catalogue *published, const char *pattern, tenon_value rows)
{
    ARRAY(const plugin *) mapped = {0};
    bool ok = true;
    lock(LOCK_REGISTRY);
    for (const plugin *p = plugins_first(); p && ok; p = p->hh.next)
        if (!p->serving && p->builds && p->builds->phase >= BUILD_RETIRED)
            ok = ARRAY_PUSH(mapped, p);
    unlock(LOCK_REGISTRY);
    EACH (p, mapped)
        if (glob_matches(pattern, (*p)->provider.name) && !has_file(published, *p))
            tenon_list_push(rows, row_of((*p)->provider.name, NULL, *p));
    free(mapped.items);
    return ok;
}

TENON_FUNCTION(tenon_value, plugins, (const char *pattern, bool bundled), .name = "tenon.plugins",
               .doc = "The plugins in load order, then the files that are not in use.",
               .defaults = "pattern = nil, bundled = true", .results = "list", .categories = "host")
{
    reclaim_if_idle();
    catalogue *published = running_catalogue();
    tenon_value rows = tenon_list(NULL, 0);
    bool ok = published && add_files(published, pattern, bundled, rows) &&
              add_leftovers(published, pattern, rows);
    catalogue_release(published);
    return ok ? rows : give_up(rows);
}
