/* The host's side of the probe: one helper process at a time, started when it is needed. */
#ifndef HOST_PROBE_CLIENT_H
#define HOST_PROBE_CLIENT_H

#include "base/text_buffer.h"
#include "files/copy.h"
#include "probe/printed.h"
#include "probe/protocol.h"

typedef enum probe_outcome {
    PROBE_PASSED,
    PROBE_CUT_SHORT,    /* it has passed as far as a stand-in's code */
    PROBE_HOOK_LACKING, /* it has failed, perhaps for want of something that only the host has */
    /* The rest leave an error that says why. */
    PROBE_HOOK_FAILED, /* as it probably will in the host, which is the judge of that */
    PROBE_REJECTED,    /* its descriptors are wrong, or no copy can be made */
    PROBE_NOT_LOADED,  /* it needs something that the helper lacks, and the application may have */
    PROBE_UNAVAILABLE, /* there is no helper */
    PROBE_POSTPONED,   /* there is none just now, for lack of descriptors, processes or time */
    PROBE_FATAL,       /* it killed or hung the helper */
    PROBE_DISTURBED    /* the helper died, but an earlier plugin may be why */
} probe_outcome;

typedef enum probe_manner {
    PROBE_ALONE, /* the helper holds only what it needs */
    PROBE_AMONG_OTHERS,
    PROBE_REPEATING /* it is there only for another's sake, so its threads are not waited for, and
                       its calls to the application fail */
} probe_manner;

/* What one helper process has been through. */
typedef struct probe_helper {
    process process;
    bool is_ready, has_threads, has_private_libraries;
    library_set libraries;
    size_t files;
} probe_helper;

/* Start from `{.timeout_ms = ...}`, and end with probe_stop. */
typedef struct probe {
    int64_t timeout_ms;
    unsigned helpers_stopped; /* tells one helper from the next */
    bool has_warned;
    bool was_cut_short_by_a_thread; /* the last question, by one that an earlier guest may have left
                                     */
    probe_helper helper;
    complaints complaints; /* while it answered the last question */
    char death[100];       /* how the last helper that was lost ended: "exited with status 1" */
} probe;

/* Starts Tenon's program of that name, so that it finds libraries where this process does. Gives 0,
 * or an errno with the error set. */
int start_loading_program(process *p, const char *name);

static inline bool probe_has_helper(const probe *p)
{
    return p->helper.process.pid != 0;
}

/* Ends the helper, if there is one, with whatever it started. */
void probe_stop(probe *p);

/* Ends a helper that has loaded so many files that each further one is slow. */
void probe_stop_if_crowded(probe *p);

/* Loads the object's copy and gives its encoded manifest. Never PROBE_DISTURBED. */
probe_outcome probe_describe(probe *p, probe_task task, shared_object *object, file_bytes *encoded);

/* Loads the object's copy and, if that is the task, runs its load hook with these encoded settings.
 */
probe_outcome probe_load(probe *p, probe_task task, shared_object *object,
                         const text_buffer *settings, probe_manner manner);

/* Gives the helper a stand-in for the application at that path; see stand_in.h. */
probe_outcome probe_declare(probe *p, const char *path, const text_buffer *declarations,
                            const text_buffer *settings);

#endif
