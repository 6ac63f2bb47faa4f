#include "change/catalogue.h"

#include "backend/backend.h"
#include "base/error.h"
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>
#include <tenon_host.h>

static catalogue *published;
static uint64_t times_published; /* under LOCK_REGISTRY */
static tenon_value problem_on_disk;

catalogue *catalogue_current(void)
{
    ASSERT(is_changing_thread());
    return published;
}

catalogue *catalogue_acquire(void)
{
    lock(LOCK_REGISTRY);
    catalogue *c = published;
    if (c)
        __atomic_fetch_add(&c->references, 1, __ATOMIC_RELAXED);
    unlock(LOCK_REGISTRY);
    return c;
}

/* Each change copies every entry and then frees the original. Counting those under one lock is
 * several times quicker than an atomic reference for each. */
static void list_files(const entry *first, size_t count)
{
    lock(LOCK_LEAF);
    for (const entry *e = first; e < first + count; e++)
        if (e->file && e->file->listings++ == 0)
            plugin_file_retain(e->file);
    unlock(LOCK_LEAF);
}

static void release_entries(entry *first, size_t count)
{
    lock(LOCK_LEAF);
    for (entry *e = first; e < first + count; e++)
        if (e->file && --e->file->listings > 0)
            e->file = NULL;
    unlock(LOCK_LEAF);
    for (const entry *e = first; e < first + count; e++) {
        if (e->file)
            plugin_file_release(e->file);
        if (e->rejected)
            plugin_file_release(e->rejected);
        tenon_release(e->reason);
    }
}

void catalogue_release(catalogue *c)
{
    if (!c || __atomic_sub_fetch(&c->references, 1, __ATOMIC_ACQ_REL) > 0)
        return;
    release_entries(c->entries.items, c->entries.count);
    free(c->entries.items);
    config_release(c->config);
    free(c);
}

catalogue *catalogue_swap(catalogue *c)
{
    ASSERT(is_changing_thread() && lock_is_mine(LOCK_REGISTRY));
    catalogue *before = published;
    published = c;
    times_published++;
    return before;
}

uint64_t tenon_catalogue_version_(void)
{
    lock(LOCK_REGISTRY);
    uint64_t version = times_published;
    unlock(LOCK_REGISTRY);
    return version;
}

catalogue *catalogue_copy(const catalogue *c, config *settings, size_t more)
{
    size_t count = c ? c->entries.count : 0;
    catalogue *made = calloc(1, sizeof *made);
    if (!made || !ARRAY_RESERVE(made->entries, count + more + 1)) {
        free(made);
        error_no_memory();
        return NULL;
    }
    made->references = 1;
    made->config = config_retain(settings);
    made->only_looks = c && c->only_looks;
    for (size_t i = 0; i < count; i++) {
        const entry *e = &c->entries.items[i];
        if (e->rejected)
            plugin_file_retain(e->rejected);
        tenon_retain(e->reason);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there is room for at least one */
        made->entries.items[made->entries.count++] = *e;
        made->entries.items[i].is_settled &= settings == c->config;
    }
    list_files(made->entries.items, count);
    return made;
}

entry *catalogue_add(catalogue *c)
{
    ASSERT(c->entries.count < c->entries.capacity);
    entry *added = &c->entries.items[c->entries.count++];
    *added = (entry){.outcome.state = ENTRY_SKIPPED};
    return added;
}

int entry_compare_claims(const entry *a, const entry *b)
{
    int order = a->file->backend->precedence - b->file->backend->precedence;
    return order ? order : (a->origin.rank > b->origin.rank) - (a->origin.rank < b->origin.rank);
}

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    int order = strcmp(a->file->name, b->file->name);
    if (!order)
        order = entry_compare_claims(a, b);
    return order ? order : strcmp(a->file->path, b->file->path);
}

void catalogue_tidy(catalogue *c)
{
    entry *kept = c->entries.items;
    bool is_sorted = true;
    EACH (e, c->entries) {
        if (!e->file)
            continue;
        if (is_sorted && kept > c->entries.items && !(kept[-1].is_settled && e->is_settled))
            is_sorted = compare_entries(kept - 1, e) < 0;
        if (kept != e)
            *kept = *e;
        kept++;
    }
    c->entries.count = (size_t)(kept - c->entries.items);
    if (!is_sorted)
        qsort(c->entries.items, c->entries.count, sizeof(entry), compare_entries);
}

static int compare_name(const void *name, const void *item)
{
    return strcmp(name, ((const entry *)item)->file->name);
}

entry *catalogue_first_named(const catalogue *c, const char *name)
{
    entry *e = bsearch(name, c->entries.items, c->entries.count, sizeof *e, compare_name);
    while (e && e > c->entries.items && compare_name(name, e - 1) == 0)
        e--;
    return e;
}

entry *catalogue_next_named(const catalogue *c, const entry *e)
{
    entry *next = (entry *)e + 1;
    bool is_last = next == c->entries.items + c->entries.count;
    return !is_last && compare_name(e->file->name, next) == 0 ? next : NULL;
}

entry *catalogue_chosen(const catalogue *c, const char *name)
{
    entry *e = catalogue_first_named(c, name);
    while (e && !e->outcome.is_chosen)
        e = catalogue_next_named(c, e);
    return e;
}

const entry *catalogue_entry_named(const catalogue *c, const char *name)
{
    const entry *found = catalogue_chosen(c, name);
    if ((found && entry_is_active(found)) || (found = catalogue_first_named(c, name)))
        return found;
    const plugin *p = plugin_find(name);
    if (p && p->keeps_data) {
        error_set(TENON_ERROR_NOT_FOUND,
                  "plugin '%s' is unloaded, since the last scan found no file for it; a rescan "
                  "loads it once that is back, and unloading it alone destroys its state",
                  name);
        return NULL;
    }
    suggestions near = {.wanted = name};
    EACH (e, c->entries)
        suggest_consider(&near, e->file->name);
    error_set(TENON_ERROR_NOT_FOUND, "no plugin is named '%.200s'%s", name, suggest_text(&near));
    error_set_field(FIELD_SUGGESTION, near.best[0]);
    return NULL;
}

entry *catalogue_instance(const catalogue *c, const char *name)
{
    entry *e = catalogue_first_named(c, name);
    while (e && !e->file->source)
        e = catalogue_next_named(c, e);
    return e;
}

entry *catalogue_entry_at(const catalogue *c, const char *path)
{
    EACH (e, c->entries)
        if (!e->file->source && strcmp(e->file->path, path) == 0)
            return e;
    return NULL;
}

tenon_value config_problem(void)
{
    lock(LOCK_REGISTRY);
    tenon_value problem = tenon_retain(problem_on_disk);
    unlock(LOCK_REGISTRY);
    return problem;
}

bool config_problem_set(const char *problem, uint64_t text_hash)
{
    static uint64_t refused_text;
    tenon_value before = problem_on_disk;
    if (text_hash == refused_text &&
        strcmp(problem, before.kind ? tenon_as_string(before) : "") == 0)
        return false;
    refused_text = text_hash;
    tenon_value now = *problem ? tenon_string(problem) : tenon_nil();
    lock(LOCK_REGISTRY);
    problem_on_disk = now;
    unlock(LOCK_REGISTRY);
    tenon_release(before);
    return true;
}

void entry_set_file(entry *e, plugin_file *file)
{
    entry old = *e;
    *e = (entry){.file = file, .origin = e->origin, .unloaded = e->unloaded, .outcome = e->outcome};
    list_files(e, 1);
    release_entries(&old, 1);
}

void entry_set_failed(entry *e, const char *reason)
{
    entry_set_reason(e, reason);
    plugin_file_release(e->rejected);
    e->rejected = NULL;
    e->failed = true;
    e->is_settled = false;
    e->outcome.state = ENTRY_REFUSED;
}

void entry_set_reason(entry *e, const char *reason)
{
    if (strcmp(entry_reason(e), reason) == 0)
        return;
    tenon_value before = e->reason;
    e->reason = *reason ? tenon_string(reason) : tenon_nil();
    tenon_release(before);
}

const char *entry_reason(const entry *e)
{
    return e->reason.kind ? tenon_as_string(e->reason) : "";
}

const char *entry_state_name(entry_state which)
{
    static const char *const names[] = {"loaded",   "refused",  "disabled",
                                        "unloaded", "shadowed", "skipped"};
    return names[which];
}
