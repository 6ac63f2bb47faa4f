/* The catalogue is the configuration and every plugin file that the host knows, with what became of
 * each.
 *
 * Invariants:
 * - A published catalogue never changes: a transaction edits a copy.
 * - Its entries are sorted by name, and among those of one name, the best claim comes first.
 * - A plugin that is serving has exactly one active entry. */
#ifndef HOST_CHANGE_CATALOGUE_H
#define HOST_CHANGE_CATALOGUE_H

#include "config/config.h"
#include "files/plugin_file.h"
#include "types/bindings.h"

/* Where a file was found. */
typedef struct origin {
    uint32_t rank;  /* of its directory; the lowest wins a name */
    bool bundled;   /* in the function library, or a service */
    bool service;   /* loads whenever it is needed, whatever `bundled` says */
    bool requested; /* given to tenon_load from outside the directories */
} origin;

typedef enum entry_state {
    ENTRY_ACTIVE, /* loaded or lazy: see its plugin's serving build */
    ENTRY_REFUSED,
    ENTRY_DISABLED, /* by the ini file */
    ENTRY_UNLOADED, /* on request */
    ENTRY_SHADOWED, /* an earlier directory has a plugin of its name */
    ENTRY_SKIPPED   /* no plugin, or the same bytes as one that is loaded */
} entry_state;

/* What the plan has decided for a file. */
typedef struct outcome {
    entry_state state;
    uint32_t position; /* in load order, if active */
    bool is_chosen;    /* it stands for its name, whether or not it can serve */
    bool must_load;    /* rather than be lazy */
} outcome;

typedef struct entry {
    plugin_file *file;
    origin origin;
    bool failed;        /* to load; it is not tried again until something has changed */
    bool unloaded;      /* on request */
    bool demanded;      /* its plugin is loaded, or somebody has asked for that */
    bool reported;      /* its outcome has been logged */
    bool has_instances; /* that are active */
    /* It is active, needs no other file, and has the build that it should. Until it or the
     * configuration changes, a change of other plugins need not look at its file. */
    bool is_settled;
    outcome outcome;
    tenon_value reason;    /* a string or nil; if in use, why a newer file does not serve */
    plugin_file *rejected; /* that newer file: refused, rolled back or on trial */
} entry;

typedef struct catalogue {
    size_t references;
    config *config;
    bool only_looks;       /* no plugin gets its state, from the start to the stop */
    build_purpose purpose; /* of the builds that the transaction which wants it stages */
    ARRAY(entry) entries;
} catalogue;

/* The published catalogue with a reference, or NULL while the host is stopped. Any thread. */
catalogue *catalogue_acquire(void);
void catalogue_release(catalogue *c);

/* The same without a reference, for the changing thread. */
catalogue *catalogue_current(void);

/* For the changing thread, with LOCK_REGISTRY. Gives the one before, to be released. [takes c] */
catalogue *catalogue_swap(catalogue *c);

/* A copy of `c`, which may be NULL, under `settings` and with room for `more` entries. NULL with an
 * error. */
catalogue *catalogue_copy(const catalogue *c, config *settings, size_t more);

/* Appends an entry with no file, for which there must be room. */
entry *catalogue_add(catalogue *c);

/* Drops the entries that have no file, and puts the rest in order. */
void catalogue_tidy(catalogue *c);

/* Among files of one name, negative if `a` has the better claim, and 0 if neither has. */
int entry_compare_claims(const entry *a, const entry *b);

/* The first entry of that name, the chosen one, the instance, and the file's own at a path; NULL if
 * there is none. */
entry *catalogue_first_named(const catalogue *c, const char *name);
entry *catalogue_chosen(const catalogue *c, const char *name);
entry *catalogue_instance(const catalogue *c, const char *name);
entry *catalogue_entry_at(const catalogue *c, const char *path);

/* The entry that serves under this name, or else the best that might; NULL with an error. For the
 * changing thread. */
const entry *catalogue_entry_named(const catalogue *c, const char *name);

/* The entry that has this or another version of the file, or NULL. */
static inline entry *catalogue_entry_for(const catalogue *c, const plugin_file *file)
{
    return file->source ? catalogue_instance(c, file->name) : catalogue_entry_at(c, file->path);
}

/* The entry after `e` if it has the same name, or else NULL. */
entry *catalogue_next_named(const catalogue *c, const entry *e);

/* Why the ini file on disk is not the one in force: a string, or nil. [owned] Any thread. */
tenon_value config_problem(void);

/* "" for none. Says whether that is news, as the same problem is after another edit of the text.
 * For the changing thread. */
bool config_problem_set(const char *problem, uint64_t text_hash);

/* Gives the entry this file, which may be NULL, and forgets its failures. */
void entry_set_file(entry *e, plugin_file *file);

/* Records that the entry's file could not be loaded, and why. */
void entry_set_failed(entry *e, const char *reason);

/* "" is none. */
void entry_set_reason(entry *e, const char *reason);
const char *entry_reason(const entry *e);

static inline bool entry_is_active(const entry *e)
{
    return e->outcome.state == ENTRY_ACTIVE;
}

/* Whether anything serves from its file. */
static inline bool entry_is_in_use(const entry *e)
{
    return entry_is_active(e) || e->has_instances;
}

/* "refused", "disabled" and so on; for ENTRY_ACTIVE, ask the build instead. */
const char *entry_state_name(entry_state state);

#endif
