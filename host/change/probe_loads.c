/* Each plugin follows the ones it needs into the helper, so that a helper that has died or grown
 * slow can be replaced without starting over.
 *
 * A constructor or hook may take a port or a lock. So no helper outlasts a round. Within a round
 * the company has a helper of its own, and what fails in one of the two is tried again once the
 * other has ended. */
#include "change/probe_loads.h"

#include "backend/backend.h"
#include "backend/footprint.h"
#include "backend/residence.h"
#include "base/error.h"
#include "base/shortage.h"
#include "change/company.h"
#include "change/load_keys.h"
#include "change/probe_guests.h"
#include "change/workers.h"
#include "os/dynamic.h"

#include <stdlib.h>

/* How the helper gets a plugin for the sake of those that need it. */
typedef enum presence { AS_IT_IS, AS_STAND_IN, NOT_AT_ALL } presence;

/* What is known about one entry of the catalogue. */
typedef struct subject {
    presence presence;
    bool was_loaded;
    bool has_met_failure; /* its own, or of a need; another time its hook may get further */
    unsigned helper;      /* in which */
} subject;

typedef struct round_of_loads {
    const catalogue *catalogue;
    examination *examination;
    subject *subjects;
    load_keys keys;
    company *company; /* once a plugin that links a library has had its turn */
    site site;        /* of that company */
    probe_purpose purpose;
    const entry *on_trial;
    bool must_start_over;
} round_of_loads;

static subject *subject_of(const round_of_loads *r, const entry *e)
{
    return &r->subjects[e - r->catalogue->entries.items];
}

/* Whether the load has done no harm, however far it got. */
static bool has_survived(probe_outcome got)
{
    return got == PROBE_PASSED || got == PROBE_CUT_SHORT || got == PROBE_HOOK_LACKING ||
           got == PROBE_HOOK_FAILED || got == PROBE_NOT_LOADED;
}

static probe_outcome load_one(round_of_loads *r, const entry *e, probe_manner manner)
{
    probe *p = &r->examination->probe;
    subject *s = subject_of(r, e);
    /* This cannot fail, since the key of the entry on trial was worked out from it. */
    const text_buffer *settings = &load_key_of(&r->keys, e)->settings;
    s->helper = p->helpers_stopped;
    probe_outcome got = s->presence == AS_STAND_IN
                            ? probe_load(p, PROBE_STAND_IN, &e->file->object, settings, manner)
                            : probe_bring(p, e->file, settings, manner);
    s->was_loaded = !did_not_get_through(got);
    if (r->company && is_a_failure(got) &&
        company_may_be_in_the_way(r->company, e, got == PROBE_FATAL)) {
        company_end_helper(r->company);
        probe_stop(p);
        r->must_start_over = true;
        return got;
    }
    bool has_code_to_drop = s->presence == AS_IT_IS && !e->file->backend->is_permanent;
    if (!s->was_loaded)
        s->presence = has_code_to_drop ? AS_STAND_IN : NOT_AT_ALL;
    s->has_met_failure |= is_a_failure(got);
    r->must_start_over = !s->was_loaded && e != r->on_trial;
    return got;
}

/* PROBE_UNAVAILABLE if there is no helper, or if it will be refused for something that it needs. */
static probe_outcome load_after_needs(round_of_loads *r, const entry *e, probe_manner manner)
{
    const entry *needed;
    for (size_t step = 0; (needed = load_keys_next_need(&r->keys, e, &step));) {
        const subject *theirs = subject_of(r, needed);
        if (needed->failed)
            return PROBE_UNAVAILABLE;
        bool is_there =
            theirs->was_loaded && theirs->helper == r->examination->probe.helpers_stopped;
        const plugin_file *file = needed->file;
        bool can_come = file->backend->is_permanent ||
                        (!file->unprobed && plugin_file_is_probed(file, r->catalogue->config));
        bool must_load = !is_there && can_come && theirs->presence != NOT_AT_ALL;
        probe_outcome got = must_load ? load_after_needs(r, needed, manner) : PROBE_PASSED;
        subject_of(r, e)->has_met_failure |= theirs->has_met_failure;
        if (r->must_start_over || !has_survived(got))
            return got;
    }
    return load_one(r, e, manner);
}

/* Each round that does not end this has lowered the presence of a need, or ended the company's
 * helper. */
static probe_outcome load_on_trial(round_of_loads *r, const entry *e, probe_manner manner)
{
    r->on_trial = e;
    subject_of(r, e)->presence = AS_IT_IS;
    probe_outcome got;
    do {
        r->must_start_over = false;
        got = load_after_needs(r, e, manner);
    } while (r->must_start_over);
    return got;
}

static probe_outcome try_hook(round_of_loads *r, const entry *e)
{
    probe *p = &r->examination->probe;
    probe_stop_if_crowded(p);
    probe_outcome got = load_on_trial(r, e, PROBE_AMONG_OTHERS);
    bool is_in_doubt =
        got == PROBE_DISTURBED || (got == PROBE_CUT_SHORT && p->was_cut_short_by_a_thread);
    return is_in_doubt ? load_on_trial(r, e, PROBE_ALONE) : got;
}

/* The helper has the application's libraries only as they are before `main`. */
static void mention_loaded_library(plugin_file *file)
{
    struct stat status;
    file_bytes bytes = {0};
    elf_file elf = {0};
    error_record *saved = error_save();
    bool is_read = file->object.traits.libraries &&
                   file_read_path(file->path, SIZE_MAX - 1, &status, &bytes) &&
                   elf_open(&elf, bytes) == TENON_OK;
    error_restore(saved);
    for (size_t i = 0; is_read && i < elf.tag_count; i++) {
        const char *name = elf_string(&elf, elf.tags[i].d_un.d_val);
        char path[PATH_MAX];
        if (elf.tags[i].d_tag != DT_NEEDED || !library_set_of(name) ||
            !dynamic_find_loaded(name, path))
            continue;
        error_append(", or if that needs %s as the application has set it up, which the probe "
                     "cannot repeat, set probe = no in [plugin %s]",
                     name, file->name);
        break;
    }
    free(bytes.data);
}

/* A failure of its own among others stands, unless it does worse alone. */
static probe_outcome try_alone_too(round_of_loads *r, const entry *e, probe_outcome among_others)
{
    error_record *failure = error_save();
    probe_stop(&r->examination->probe);
    probe_outcome got = load_on_trial(r, e, PROBE_ALONE);
    if (among_others == PROBE_HOOK_FAILED && has_survived(got) &&
        !company_may_have_misled(r->company, e)) {
        error_restore(failure);
        return among_others;
    }
    error_release(failure);
    return got;
}

/* What goes wrong among others is a clash only if it does not go wrong alone. */
static probe_outcome try_in_company(round_of_loads *r, const entry *e)
{
    const probe *among_others;
    probe_outcome got = company_try(r->company, e, &among_others);
    subject_of(r, e)->has_met_failure |= company_has_met_failure(r->company, e);
    bool has_died = got == PROBE_FATAL || got == PROBE_DISTURBED;
    /* It may have failed because of an earlier build, which the helper never unloads. */
    bool may_get_further = is_a_failure(got) || company_may_have_misled(r->company, e);
    if (!has_died && !(has_survived(got) && (may_get_further || among_others->complaints.count)))
        return got;
    got = try_alone_too(r, e, got);
    /* Its constructors may be calling the application. */
    if (got == PROBE_FATAL && e->file->unprobed)
        return PROBE_NOT_LOADED;
    bool is_worse =
        has_died || among_others->complaints.count > r->examination->probe.complaints.count;
    bool is_untried_alone = got == PROBE_UNAVAILABLE;
    if (!is_worse || !(has_survived(got) || is_untried_alone))
        return got;
    company_explain_clash(r->company, e, has_died);
    error_suggest_isolation();
    return PROBE_REJECTED;
}

/* G_DEFINE_TYPE registers a type at its first use, which may come long after the probe. The second
 * build's first use then fails, and its next one hangs. */
static bool redefines_gtypes(plugin_file *file, site where)
{
    if (!(file->object.traits.flags & TRAIT_DEFINES_GTYPES))
        return false;
    if (file->source && !where.is_isolated) {
        error_set(TENON_ERROR_LOAD, "it defines GObject types, and GLib takes each name once; move "
                                    "the types into a shared library that is loaded once");
        return true;
    }
    for (const build *b = file->plugin->builds; b; b = b->next) {
        if (!footprint_of(b) || !build_is_at(b, where) ||
            !(b->file->object.traits.flags & TRAIT_DEFINES_GTYPES))
            continue;
        plugin_file_origin(file)->object.has_clashed = true;
        error_set(TENON_ERROR_LOAD,
                  "it defines GObject types, as its earlier build did, and GLib takes each name "
                  "once; move the types into a shared library that is loaded once, or restart to "
                  "use this build");
        return true;
    }
    return false;
}

/* Nothing tells whether those are as they were at the last trial. */
static bool opens_libraries(elf_traits traits)
{
    return traits.libraries == EVERY_LIBRARY;
}

static bool has_untried_code(const plugin_file *file)
{
    return file->manifest->has_load_hook || file->has_new_libraries ||
           opens_libraries(file->object.traits);
}

static probe_outcome judge(round_of_loads *r, const entry *e, const load_key *own)
{
    const shared_object *object = &e->file->object;
    if (redefines_gtypes(e->file, r->site) ||
        (object->traits.libraries && company_lacks_a_member(r->company, e))) {
        error_suggest_isolation();
        return PROBE_REJECTED;
    }
    uint64_t around = surroundings_for(&r->examination->surroundings, object->path, own->traits);
    digest key = digest_mix(own->key, &around, sizeof around);
    bool has_company = object->traits.libraries && company_is_shared_with(r->company, e, &key);
    if (!has_company && (!has_untried_code(e->file) || e->file->unprobed))
        return PROBE_PASSED;
    bool uses_cache =
        object->cacheable && r->purpose == PROBE_TO_LOAD && !opens_libraries(own->traits);
    bool has_just_passed =
        e->file->passed_in == r->examination->serial && digest_equal(e->file->passed_as, key);
    if ((has_just_passed && r->purpose == PROBE_TO_LOAD) || (uses_cache && cache_has_passed(key)))
        return PROBE_PASSED;
    probe_outcome got = has_company ? try_in_company(r, e) : try_hook(r, e);
    if (!has_survived(got) || got == PROBE_NOT_LOADED)
        return got;
    e->file->passed_in = r->examination->serial;
    e->file->passed_as = key;
    if (uses_cache && !subject_of(r, e)->has_met_failure)
        cache_note_passed(key);
    return got;
}

/* The helper that described the newcomers has run their constructors. False with an error. */
static bool gather_company(round_of_loads *r)
{
    probe_stop(&r->examination->probe);
    r->company = company_gather(&r->keys, r->site, &r->examination->probe);
    return r->company != NULL;
}

/* False, with the error set, if it must be tried later. */
static bool take_turn(round_of_loads *r, entry *e)
{
    bool links_libraries = e->file->object.traits.libraries != 0;
    const load_key *own = load_key_of(&r->keys, e);
    if (!own || (links_libraries && !r->company && !gather_company(r)))
        return false;
    probe_outcome got = judge(r, e, own);
    if (got == PROBE_POSTPONED)
        return false;
    bool is_refused = got == PROBE_FATAL || got == PROBE_REJECTED ||
                      (got == PROBE_HOOK_FAILED && r->purpose == PROBE_TO_REPORT);
    if (!is_refused)
        return !links_libraries || company_admit(r->company, e);
    if (tenon_error_kind() == TENON_ERROR_MEMORY)
        return false;
    if (got == PROBE_FATAL && e->file->has_new_libraries)
        error_append(", or its libraries, which have changed since it was examined");
    else if (got == PROBE_FATAL && opens_libraries(e->file->object.traits) &&
             !e->file->manifest->has_load_hook)
        error_append(", or the libraries that its constructors open");
    else if (got == PROBE_FATAL)
        mention_loaded_library(e->file);
    entry_set_failed(e, tenon_error_message());
    if (links_libraries)
        company_end_helper(r->company);
    return true;
}

/* A fresh worker has nothing to lose, so it needs no trial. One that is kept has its own company.
 */
static bool take_turn_at_its_site(round_of_loads *r, entry *e)
{
    const char *name = entry_worker(r->catalogue->config, e);
    if (!name)
        return take_turn(r, e);
    company *hosts = r->company;
    r->company = NULL;
    r->site = (site){true, residence_worker_to_keep(e->file->plugin, name, r->catalogue->purpose)};
    bool ok = (!r->site.worker && r->purpose == PROBE_TO_LOAD) || take_turn(r, e);
    company_free(r->company);
    r->company = hosts;
    r->site = (site){0};
    return ok;
}

/* Bundled plugins come with the host, and are trusted as it is. */
static bool needs_a_turn(const catalogue *c, const entry *e)
{
    const plugin_file *file = e->file;
    return e->outcome.must_load && !e->origin.bundled && !e->failed &&
           (has_untried_code(file) || file->object.traits.libraries) &&
           plugin_file_is_probed(file, c->config);
}

/* A lazy plugin may have been examined long ago. False, with the error set, if this must be tried
 * later. */
static bool check_libraries(entry *e, const examination *x)
{
    unsigned shortages = shortages_so_far();
    if (!e->outcome.must_load || !e->file->backend->is_probed ||
        examine_libraries_again(e->file, x) == TENON_OK)
        return true;
    if (tenon_error_kind() == TENON_ERROR_MEMORY || shortages_so_far() != shortages)
        return false;
    entry_set_failed(e, tenon_error_message());
    return true;
}

tenon_status probe_loads(const catalogue *c, const entry_list *entries, examination *x,
                         probe_purpose purpose)
{
    round_of_loads r = {c, x, .purpose = purpose};
    bool ok = true;
    EACH (e, *entries)
        ok = ok && check_libraries(*e, x);
    EACH (e, *entries) {
        if (!ok || !needs_a_turn(c, *e))
            continue;
        if (!r.subjects && !(r.subjects = calloc(c->entries.count, sizeof(subject))))
            return error_no_memory();
        ok = (r.keys.of_entries || load_keys_begin(&r.keys, c)) && take_turn_at_its_site(&r, *e);
    }
    company_free(r.company);
    probe_stop(&x->probe);
    load_keys_end(&r.keys);
    free(r.subjects);
    return ok ? TENON_OK : tenon_error_kind();
}
