#include "change/company.h"

#include "backend/backend.h"
#include "backend/footprint.h"
#include "base/error.h"
#include "change/probe_guests.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 3 };

/* A build that the helper may have to load. */
typedef struct guest {
    plugin_file *file;
    const footprint *footprint; /* NULL if this process has yet to load it */
    const text_buffer *settings;
    struct guest *previous;   /* the member of the same plugin that the helper gets first */
    unsigned helper;          /* the last one that loaded it, counted from 1 */
    bool is_absent;           /* it cannot be loaded there, so the others do without it */
    probe_outcome got;        /* when it was last loaded */
    unsigned stand_in_helper; /* the last one that was given its stand-in */
    bool stand_in_is_absent;
    bool has_met_failure; /* its own, or of a need */
    bool may_be_misled;   /* see company_may_have_misled */
    copy copy;            /* of an earlier build that failed; its stand-in must not map another */
} guest;

/* What is kept for each bit of a library_set, so that no step looks at every member. */
typedef struct library_users {
    uint64_t sum;  /* of their keys */
    size_t loaded; /* the helper has those among this many members */
} library_users;

struct company {
    const catalogue *catalogue;
    load_keys *keys;
    probe probe, *other;
    library_set troubled;        /* those of the guests that have met a failure */
    unsigned helper;             /* to which `loaded` refers */
    ARRAY(guest) earlier;        /* in the order in which they were loaded */
    ARRAY(const build *) barred; /* would be among those, but their plugins are disabled */
    guest *of_entries;           /* one for each entry */
    guest **latest;              /* for each entry, the last member that is its plugin's, or NULL */
    ARRAY(guest *) members;
    library_users users[LIBRARY_SET_BITS];
};

#define EACH_BIT(bit, set)                                                                        \
    for (library_set rest = (set), bit; rest && (bit = (library_set)__builtin_ctzll(rest), true); \
         rest &= rest - 1)

static library_set libraries_of(const plugin_file *file)
{
    return file->object.traits.libraries;
}

static size_t index_of(const company *all, const entry *e)
{
    return (size_t)(e - all->catalogue->entries.items);
}

static bool may_be_probed(const company *all, const plugin_file *file)
{
    return plugin_file_is_probed(file, all->catalogue->config);
}

/* What a member registers may come from the plugins that it needs, as those are now. */
static bool mix_in_needs(company *all, const manifest *m, digest *key)
{
    for (size_t i = 0; i < m->need_count; i++) {
        const entry *e = catalogue_chosen(all->catalogue, m->needs[i].plugin);
        if (!e || !entry_is_active(e))
            continue;
        const load_key *theirs = load_key_of(all->keys, e);
        if (!theirs)
            return false;
        *key = digest_mix(*key, &theirs->key, sizeof(digest));
    }
    return true;
}

/* Its key is the same before and after this process has loaded it, so that passes carry over. */
static bool add_member(company *all, guest *g)
{
    digest key = digest_mix(g->file->object.build, text_so_far(g->settings), g->settings->count);
    if (!mix_in_needs(all, g->file->manifest, &key) || !ARRAY_PUSH(all->members, g))
        return false;
    EACH_BIT (bit, libraries_of(g->file))
        all->users[bit].sum += key.low;
    const entry *e = catalogue_chosen(all->catalogue, g->file->name);
    if (e) {
        g->previous = all->latest[index_of(all, e)];
        all->latest[index_of(all, e)] = g;
    }
    return true;
}

static int by_order_of_loading(const void *first, const void *second)
{
    const guest *a = first, *b = second;
    return a->footprint->order < b->footprint->order ? -1 : 1;
}

/* The compiler adds one constructor of its own. */
static bool ran_code_as_it_loaded(const build *b)
{
    elf_file elf;
    return b->file->manifest->has_load_hook || elf_open(&elf, b->footprint->bytes) != TENON_OK ||
           elf_value(&elf, DT_INIT_ARRAYSZ) > sizeof(void *);
}

static bool note_earlier_build(company *all, const build *b)
{
    if (!footprint_of(b) || !may_be_probed(all, b->file))
        return true;
    if (config_enables(all->catalogue->config, b->file->name))
        return ARRAY_PUSH(all->earlier,
                          (guest){b->file, b->footprint, .settings = &b->footprint->settings});
    return !ran_code_as_it_loaded(b) || ARRAY_PUSH(all->barred, b);
}

static bool add_earlier_builds(company *all, site where)
{
    for (const plugin *p = plugins_first(); p; p = p->hh.next)
        for (const build *b = p->builds; b; b = b->next)
            if (build_is_at(b, where) && !note_earlier_build(all, b))
                return false;
    if (all->earlier.count)
        qsort(all->earlier.items, all->earlier.count, sizeof(guest), by_order_of_loading);
    EACH (g, all->earlier)
        if (!add_member(all, g))
            return false;
    return true;
}

company *company_gather(load_keys *keys, site where, probe *other)
{
    const catalogue *c = keys->catalogue;
    company *all = calloc(1, sizeof *all);
    if (all) {
        all->catalogue = c;
        all->keys = keys;
        all->other = other;
        all->probe.timeout_ms = c->config->probe_timeout.value;
        all->of_entries = calloc(c->entries.count, sizeof(guest));
        all->latest = calloc(c->entries.count, sizeof(guest *));
    }
    if (all && all->of_entries && all->latest && add_earlier_builds(all, where))
        return all;
    company_free(all);
    error_no_memory();
    return NULL;
}

void company_free(company *all)
{
    if (!all)
        return;
    probe_stop(&all->probe);
    EACH (g, all->earlier)
        copy_release(&g->copy, false);
    free(all->of_entries);
    free(all->latest);
    free(all->earlier.items);
    free(all->barred.items);
    free(all->members.items);
    free(all);
}

bool company_is_shared_with(const company *all, const entry *e, digest *key)
{
    bool is_shared = false;
    EACH_BIT (bit, libraries_of(e->file)) {
        const uint64_t *sum = &all->users[bit].sum;
        if (*sum)
            *key = digest_mix(*key, sum, sizeof *sum);
        is_shared |= *sum != 0;
    }
    return is_shared;
}

bool company_lacks_a_member(const company *all, const entry *e)
{
    const guest *own = all->latest[index_of(all, e)];
    library_set new_to_it = libraries_of(e->file) & ~(own ? libraries_of(own->file) : 0);
    EACH (b, all->barred) {
        if (!(libraries_of((*b)->file) & new_to_it))
            continue;
        error_set(TENON_ERROR_LOAD,
                  "it may clash in a library with '%s', which this process has loaded, and which "
                  "the probe cannot run now that it is disabled; restart, or set probe = no in "
                  "[plugin %s]",
                  (*b)->file->name, (*b)->file->name);
        return true;
    }
    return false;
}

/* NULL with an error. */
static guest *guest_for(company *all, const entry *e)
{
    const load_key *known = load_key_of(all->keys, e);
    if (!known)
        return NULL;
    guest *g = &all->of_entries[index_of(all, e)];
    g->file = e->file;
    g->settings = &known->settings;
    if (all->latest[index_of(all, e)] != g)
        g->previous = all->latest[index_of(all, e)];
    return g;
}

bool company_admit(company *all, const entry *e)
{
    guest *g = guest_for(all, e);
    if (g && g->has_met_failure)
        all->troubled |= libraries_of(g->file);
    return g && add_member(all, g);
}

bool company_has_met_failure(const company *all, const entry *e)
{
    return all->of_entries[index_of(all, e)].has_met_failure ||
           all->troubled & libraries_of(e->file);
}

bool company_may_have_misled(const company *all, const entry *e)
{
    return all->of_entries[index_of(all, e)].may_be_misled;
}

void company_end_helper(company *all)
{
    probe_stop(&all->probe);
}

static unsigned current_helper(const company *all)
{
    return all->probe.helpers_stopped + 1;
}

static bool has_loaded(const company *all, const entry *e)
{
    const guest *own = &all->of_entries[index_of(all, e)];
    for (const guest *g = own->file ? own : all->latest[index_of(all, e)]; g; g = g->previous)
        if (g->helper == current_helper(all) && g->got == PROBE_PASSED)
            return true;
    return false;
}

bool company_may_be_in_the_way(const company *all, const entry *e, bool has_died)
{
    return probe_has_helper(&all->probe) && (has_died || has_loaded(all, e));
}

static probe_outcome load_copy(company *all, guest *g, probe_task task, probe_manner manner)
{
    const footprint *f = g->footprint;
    if (!f)
        return probe_load(&all->probe, task, &g->file->object, g->settings, manner);
    shared_object again = g->file->object;
    again.copy = g->copy;
    if (!again.copy.path && copy_provide_again(&again, f->path, f->bytes) != TENON_OK)
        return PROBE_POSTPONED;
    probe_outcome got = probe_load(&all->probe, task, &again, g->settings, manner);
    g->copy = again.copy;
    if (!did_not_get_through(got))
        copy_release(&g->copy, false);
    return got;
}

static probe_outcome load(company *all, guest *g, probe_manner manner)
{
    g->got = g->footprint ? load_copy(all, g, plugin_file_probe_task(g->file), manner)
                          : probe_bring(&all->probe, g->file, g->settings, manner);
    return g->got;
}

/* A need whose hook does not succeed here may serve in the host, so its users may rely on it. */
static probe_outcome stand_in_if_missing(company *all, guest *g)
{
    bool is_missing = g->is_absent || did_not_get_through(g->got);
    if (!is_missing || g->file->backend->is_permanent || g->stand_in_is_absent ||
        g->stand_in_helper == current_helper(all))
        return PROBE_PASSED;
    g->stand_in_helper = current_helper(all);
    probe_outcome got = load_copy(all, g, PROBE_STAND_IN, PROBE_REPEATING);
    if (got == PROBE_POSTPONED || got == PROBE_UNAVAILABLE)
        return got;
    g->stand_in_is_absent = g->stand_in_helper != current_helper(all);
    return g->stand_in_is_absent ? PROBE_DISTURBED : PROBE_PASSED;
}

/* False if the other has no helper, which might hold a port or a lock. */
static bool start_over_without_other(company *all)
{
    if (!probe_has_helper(all->other))
        return false;
    probe_stop(all->other);
    probe_stop(&all->probe);
    return true;
}

static probe_outcome bring_in(company *all, guest *g);

/* The guest that is the build which the catalogue wants, or else the plugin's last member, or NULL.
 * One that links a library and is no member is left out: it has not been tried, or runs elsewhere.
 */
static guest *guest_as_need(company *all, const entry *e)
{
    guest *latest = all->latest[index_of(all, e)];
    for (guest *g = latest; g; g = g->previous)
        if (plugin_files_are_one_build(g->file, e->file))
            return g;
    bool is_probed_alone =
        may_be_probed(all, e->file) && (e->origin.bundled || !libraries_of(e->file));
    bool can_come =
        entry_is_active(e) && !e->failed && (is_probed_alone || e->file->backend->is_permanent);
    return can_come ? guest_for(all, e) : latest;
}

/* The last build that the helper loads is the one that serves there. */
static bool serves_as_wanted(company *all, const guest *g, const entry *e, const load_key *wanted)
{
    const guest *latest = all->latest[index_of(all, e)];
    if (!g)
        return !may_be_probed(all, e->file) || e->file->unprobed;
    bool is_loaded_last = g == latest || g->previous == latest;
    const text_buffer *settings = g->settings;
    bool has_the_settings =
        settings->count == wanted->settings.count &&
        memcmp(text_so_far(settings), text_so_far(&wanted->settings), settings->count) == 0;
    return is_loaded_last && has_the_settings && plugin_files_are_one_build(g->file, e->file);
}

/* The plugin's earlier builds, and its needs. */
static probe_outcome bring_in_forerunners(company *all, guest *user)
{
    const manifest *m = user->file->manifest;
    probe_outcome got = user->previous ? bring_in(all, user->previous) : PROBE_PASSED;
    for (size_t i = 0; i < m->need_count && got == PROBE_PASSED; i++) {
        const entry *e = catalogue_chosen(all->catalogue, m->needs[i].plugin);
        if (!e)
            continue;
        const load_key *wanted = entry_is_active(e) ? load_key_of(all->keys, e) : NULL;
        if (!wanted && entry_is_active(e))
            return PROBE_POSTPONED;
        guest *needed = guest_as_need(all, e);
        if (needed && (got = bring_in(all, needed)) == PROBE_PASSED)
            got = stand_in_if_missing(all, needed);
        user->has_met_failure |= needed && needed->has_met_failure;
        user->may_be_misled |= !wanted || !serves_as_wanted(all, needed, e, wanted) ||
                               (needed && needed->may_be_misled);
    }
    return got;
}

/* PROBE_DISTURBED means that the helper has ended. So has the other, or else one more guest or
 * stand-in is absent. */
static probe_outcome bring_in(company *all, guest *g)
{
    if (g->is_absent || g->helper == current_helper(all))
        return PROBE_PASSED;
    g->helper = current_helper(all);
    probe_outcome got = bring_in_forerunners(all, g);
    if (got != PROBE_PASSED)
        return got;
    got = load(all, g, PROBE_REPEATING);
    if (got == PROBE_POSTPONED || got == PROBE_UNAVAILABLE)
        return got;
    bool is_lost = g->helper != current_helper(all), has_failed = is_lost || is_a_failure(got);
    if (has_failed && start_over_without_other(all))
        return PROBE_DISTURBED;
    g->is_absent = is_lost;
    g->has_met_failure |= has_failed;
    if (g->has_met_failure)
        all->troubled |= libraries_of(g->file);
    return g->is_absent ? PROBE_DISTURBED : PROBE_PASSED;
}

static probe_outcome bring_in_applications(company *all, const entry *newcomer)
{
    probe_outcome got = PROBE_PASSED;
    for (size_t i = 0; application_at(i) && got == PROBE_PASSED; i++) {
        const entry *e = application_before(all->catalogue, application_at(i), newcomer);
        guest *g = e ? guest_for(all, e) : NULL;
        if (e)
            got = g ? bring_in(all, g) : PROBE_POSTPONED;
    }
    return got;
}

static probe_outcome bring_in_users(company *all, library_set wanted)
{
    if (all->helper != current_helper(all))
        for (size_t bit = 0; bit < LIBRARY_SET_BITS; bit++)
            all->users[bit].loaded = 0;
    all->helper = current_helper(all);
    size_t first = all->members.count;
    EACH_BIT (bit, wanted) {
        if (all->users[bit].loaded < first)
            first = all->users[bit].loaded;
        all->users[bit].loaded = all->members.count;
    }
    probe_outcome got = PROBE_PASSED;
    for (size_t i = first; i < all->members.count && got == PROBE_PASSED; i++)
        if (libraries_of(all->members.items[i]->file) & wanted)
            got = bring_in(all, all->members.items[i]);
    return got;
}

probe_outcome company_try(company *all, const entry *e, const probe **asked)
{
    *asked = &all->probe;
    guest *newcomer = guest_for(all, e);
    if (!newcomer)
        return PROBE_POSTPONED;
    probe_outcome got;
    do {
        got = bring_in_applications(all, e);
        if (got == PROBE_PASSED)
            got = bring_in_users(all, libraries_of(e->file));
        if (got == PROBE_PASSED)
            got = bring_in_forerunners(all, newcomer);
    } while (got == PROBE_DISTURBED);
    if (got != PROBE_PASSED)
        return got;
    newcomer->helper = current_helper(all);
    got = load(all, newcomer, PROBE_AMONG_OTHERS);
    if ((got == PROBE_FATAL || got == PROBE_DISTURBED) && start_over_without_other(all))
        return company_try(all, e, asked);
    newcomer->has_met_failure |= is_a_failure(got);
    newcomer->may_be_misled |= got == PROBE_CUT_SHORT && all->probe.was_cut_short_by_a_thread;
    return got;
}

/* Appends the other plugins that share a library with the entry, and says whether there are any. */
static bool append_other_plugins(const company *all, const entry *e, const char *lead)
{
    const plugin *named[MOST_NAMED];
    size_t count = 0;
    EACH (member, all->members) {
        const plugin_file *file = (*member)->file;
        bool is_news =
            file->plugin != e->file->plugin && libraries_of(file) & libraries_of(e->file);
        for (size_t i = 0; i < count; i++)
            is_news &= named[i] != file->plugin;
        if (is_news && count == MOST_NAMED) {
            error_append(" and others");
            break;
        }
        if (is_news) {
            error_append("%s'%s'", count ? ", " : lead, file->name);
            named[count++] = file->plugin;
        }
    }
    return count > 0;
}

void company_explain_clash(const company *all, const entry *e, bool has_died)
{
    const probe *p = &all->probe;
    bool has_earlier_build = all->latest[index_of(all, e)] != NULL;
    plugin_file_origin(e->file)->object.has_clashed |= has_earlier_build;
    error_set(TENON_ERROR_LOAD, "it loads alone, but not after %s",
              has_earlier_build ? "its earlier build" : "");
    bool has_others = append_other_plugins(all, e, has_earlier_build ? " and " : "");
    error_append(", with a library in common: ");
    if (has_died)
        error_append("the probe %s%s", p->death, p->complaints.count ? " after printing " : "");
    else
        error_append("the probe printed ");
    if (p->complaints.count)
        error_append("\"%s\"", p->complaints.first.text);
    error_append("; move what is registered twice into a shared library that is loaded once");
    if (has_earlier_build && !e->file->plugin->serving)
        error_append(", or if its unload hook undoes all that, declare it .unloadable");
    if (has_earlier_build)
        error_append(", or restart to use this build");
    else if (has_others)
        error_append(", or disable one of the plugins");
}
