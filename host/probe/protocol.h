/* What the host and the probe's helper say to each other, over a socket that the helper inherits.
 */
#ifndef HOST_PROBE_PROTOCOL_H
#define HOST_PROBE_PROTOCOL_H

#include "os/process.h"

#include <tenon.h>

enum { PROBE_MAGIC = 0x54656e31, MAX_PROBE_REPLY = 1 << 28 };

typedef enum probe_task {
    PROBE_DESCRIBE,
    PROBE_DESCRIBE_LAZILY, /* though it imports the application's functions */
    PROBE_RUN_LOAD_HOOK,
    PROBE_STAND_IN, /* for a plugin whose load hook does not succeed in the helper */
    PROBE_DECLARE   /* an application, for the plugins that follow */
} probe_task;

/* Three things follow: the copy's path, with its NUL; the settings; and the subject, which is an
 * instance's name with its NUL, or an application's declarations, or nothing. */
typedef struct probe_request {
    uint32_t task;
    uint32_t linger_ms; /* how long to watch any threads that it starts */
    uint64_t path_size, settings_size, subject_size;
    uint64_t stops_at_application; /* rather than have calls to its code fail */
} probe_request;

typedef enum probe_answer {
    PROBE_READY,
    PROBE_DONE,      /* a manifest follows, if one was asked for */
    PROBE_INVALID,   /* its descriptors are wrong; the reason follows */
    PROBE_UNLOADED,  /* the dynamic loader refused it; the reason follows */
    PROBE_SHORT,     /* the same, for lack of memory or descriptors */
    PROBE_DECLINED,  /* its load hook failed, and not for what the helper lacks; the reason follows
                      */
    PROBE_LACKING,   /* it has failed for what the helper lacks */
    PROBE_REBUFFED,  /* it has failed, after a call to the application's code did */
    PROBE_STOPPED,   /* it has reached the application's code, and the helper has ended; `detail` is
                        whether another thread than the hook's did that */
    PROBE_SIGNALLED, /* `detail` is the signal */
    PROBE_EXITED     /* `detail` is the status */
} probe_answer;

typedef struct probe_reply {
    uint32_t magic, answer;
    uint32_t detail; /* unless said above, whether the helper has other threads */
    uint32_t size;
    uint32_t cause_size; /* of a reason: how much of it comes before the remedy */
    uint32_t unused;
    uint64_t libraries; /* the library_set of a plugin that has been described */
} probe_reply;

/* A plugin that is mapped in the helper, or an application's stand-in. */
typedef struct probe_guest {
    const tenon_plugin_info *info;
    const char *path, *settings;
    size_t settings_size;
    const char *instance;      /* the name that it is to have, or NULL for its own */
    struct manifest *declared; /* only for a stand-in */
} probe_guest;

/* The helper's side. Serves requests until the host hangs up, and returns an exit status. `load`
 * takes a guest through its load hook; it gives PROBE_DONE, PROBE_LACKING, or PROBE_DECLINED with
 * an error. */
typedef probe_answer (*probe_loader)(const probe_guest *guest);
int probe_serve(probe_loader load);

/* What the helper's main function calls in the library. */
TENON_API int tenon_probe_main_(void);

#endif
