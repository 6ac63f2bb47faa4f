/* A build is one version of a plugin in this process. Its phase only ever moves forward:
 *
 *     DESCRIBED -> LOADING -> LOADED -> RETIRED -> FINISHED -> freed, or RESIDENT
 *
 * A lazy build stays DESCRIBED until it is freed. One that fails to start is retired like any
 * other.
 *
 * The changing thread writes builds; inspection reads the fields marked "shown" under
 * LOCK_REGISTRY. */
#ifndef HOST_BACKEND_BUILD_H
#define HOST_BACKEND_BUILD_H

#include "backend/plugin.h"
#include "files/plugin_file.h"
#include "os/exit_handlers.h"
#include "registry/draft.h"

typedef enum build_phase {
    BUILD_DESCRIBED, /* none of its code is loaded */
    BUILD_LOADING,   /* its load hook has not finished */
    BUILD_LOADED,
    BUILD_RETIRED,  /* replaced or unloaded, but a call, object or closure holds it */
    BUILD_FINISHED, /* its unload hook has run, but state or an object may point into it */
    BUILD_RESIDENT  /* it stays mapped for good */
} build_phase;

typedef struct build {
    tenon_module module; /* shown: its holds */
    const struct backend *backend;
    plugin *plugin;
    plugin_file *file;   /* shown */
    build_phase phase;   /* shown */
    uint64_t generation; /* shown; 0 if it was never published as loaded */
    int64_t load_ns;     /* shown */
    time_t live_since;   /* shown: when it last began to serve */
    char *resident;      /* shown: why it is BUILD_RESIDENT; may be NULL */
    offers offers;       /* shown */
    bindings bindings;
    image *image;                      /* of a native build */
    const tenon_plugin_info *declared; /* by its macros, if it has any and is mapped */
    struct worker *worker;             /* shown: that it runs in; NULL for this process */
    void *own;                         /* for its backend */
    struct footprint *footprint;       /* may be NULL */
    bool load_hook_passed;
    bool is_withheld;          /* its state is, so none of its clean-up may run */
    uint64_t hook_settings;    /* those that its load hook read, as in its module */
    char *failed_registration; /* shown: the first that its hooks made; may be NULL */
    needed_statics statics;    /* listed until its unload and destroy hooks can no longer run */
    struct build *prev, *next; /* shown: among its plugin's builds that have code */
    int64_t next_search_ns;    /* these two are for change/orphans.h */
    bool may_come_free;
    uint64_t awaited_by; /* a ticket, or 0; see change/retire.h */
    struct build *prev_retired, *next_retired;
} build;

/* What a transaction gives a build to start with. */
typedef struct build_context {
    draft *draft;
    const struct config *config; /* NULL in the probe's helper and in a worker */
    const text_buffer *settings; /* see settings_encode */
    module_list needs;           /* the builds that will serve the plugins that it needs */
    bool only_looks;             /* it is not to have its state */
} build_context;

/* NULL with an error. */
build *build_new(const struct backend *backend, plugin_file *file, bool is_bundled);
void build_free(build *b);

void build_set_phase(build *b, build_phase phase);

/* For a backend that loads code: runs `load` between the phases LOADING and LOADED, with the
 * plugin's settings staged in its scope. */
tenon_status build_load(build *b, const build_context *context,
                        tenon_status (*load)(build *b, const build_context *context));

/* For a backend whose manifest lists its functions: offers each. `complete` finishes a body whose
 * overloads have their texts. */
tenon_status build_offer_declared(build *b, draft *d, body_kind kind,
                                  tenon_status (*complete)(const build *b, body *made));

/* Lets calls into a staged build take the shortest way that its gate and state allow. */
void build_review_gate(const build *b);

static inline bool build_is_loaded(const build *b)
{
    return b && b->phase == BUILD_LOADED;
}

static inline build *build_of(const tenon_module *module)
{
    return CONTAINER_OF(module, build, module);
}

#endif
