/* Everything an application that hosts plugins needs; link with -ltenon. Bundled plugins that
 * manage the host use it too. The tags are defined in tenon/base.h. */
#ifndef TENON_HOST_H
#define TENON_HOST_H

#include "tenon.h"

TENON_BEGIN_C_

typedef enum tenon_watch {
    TENON_WATCH_AS_CONFIGURED, /* on a thread if the ini file says `watch = yes` */
    TENON_WATCH_THREAD,        /* on a background thread */
    TENON_WATCH_DESCRIPTOR     /* in the application's event loop: see tenon_watch_descriptor */
} tenon_watch;

/* Every field may be left zero. A library that is older than this header refuses options that it
 * does not know, unless they are zero. Only append, and leave no padding at the end.
 *
 *     const char *dirs[] = {"plugins", NULL};
 *     tenon_start_with(&(tenon_options){.size = sizeof(tenon_options), .plugin_dirs = dirs}); */
typedef struct tenon_options {
    size_t size TENON_OPTIONAL;             /* sizeof(tenon_options) */
    const char *config_path TENON_OPTIONAL; /* an ini file, */
    const char *config_text TENON_OPTIONAL; /* or its text, with paths relative to this directory */
    const char *const *plugin_dirs TENON_OPTIONAL; /* searched before the ini's; ends with NULL */
    tenon_watch watch TENON_OPTIONAL;
    /* Start as the `tenon` command does: `bundled` defaults to yes, and with no file or text the
     * user's configuration is looked for. */
    bool as_front_end TENON_OPTIONAL;
    /* The process does one short task, perhaps beside a running host with the same ini file, whose
     * `control` and `watch` therefore do not apply to it. */
    bool one_shot TENON_OPTIONAL;
    uint8_t never_read_[2] TENON_OPTIONAL; /* was padding in ABI 1.0, so it may hold anything */
    /* The process only inspects plugins, so it leaves alone what a running host has open: no plugin
     * gets its state, and one that has state runs no hook but its load hook, and cannot be called.
     */
    bool only_looks TENON_OPTIONAL;
    /* If the ini file's `control` cannot be served, as when another host does that, the start fails
     * before any other plugin is loaded. */
    bool needs_control TENON_OPTIONAL;
    uint8_t reserved_[6] TENON_OPTIONAL; /* for later options; zero */
} tenon_options;

/* Read the configuration, which may be NULL, and load its plugins. A refused plugin is logged and
 * does not fail the start. Starts are counted: another one with the same configuration, or none,
 * joins the running host, and one with a different configuration is an error. [change] */
TENON_API tenon_status tenon_start(const char *config_path);
TENON_API tenon_status tenon_start_with(const tenon_options *options);

/* Ends one start. The last stop unloads every plugin in reverse order. It waits briefly
 * for running calls in plugins that have something to clean up, as tenon_unload does. A
 * plugin that still has a call or a live object is unloaded when that ends. Handles stay valid.
 * [change] */
TENON_API void tenon_stop(void);

/* Load the plugin's file again, load a file, or unload a plugin that no other needs. On TENON_OK
 * the change is live, or on trial if the ini file asks for that. On failure what served before
 * still serves, unless an upgrade hook has failed that may have freed it; see TENON_ON_UPGRADE.
 * [change] */
TENON_API tenon_status tenon_reload(const char *plugin);
TENON_API tenon_status tenon_load(const char *file);
TENON_API tenon_status tenon_unload(const char *plugin);

/* Have the plugin's previous build serve again, with its state, or end a trial in the old build's
 * favour. The rejected build stays out, also after a restart, until it is reloaded on request.
 * [change] */
TENON_API tenon_status tenon_rollback(const char *plugin);

/* End the plugin's trial in the new build's favour. [change] */
TENON_API tenon_status tenon_promote(const char *plugin);

typedef enum tenon_action {
    TENON_RELOAD,
    TENON_LOAD,
    TENON_UNLOAD,
    TENON_FORCE_RELOAD, /* without a trial, even if state or live objects are lost; each loss is
                           logged */
    TENON_ROLLBACK,
    TENON_FORCE_ROLLBACK, /* with such losses too */
    TENON_PROMOTE,
    /* Load a file, even a build that was rolled back, and unload any plugin of its name that
     * another file gave, unless that is bundled. */
    TENON_REPLACE
} tenon_action;

typedef struct tenon_change {
    tenon_action action;
    const char *subject; /* a file for TENON_LOAD and TENON_REPLACE, else a plugin's name */
} tenon_change;

/* Several of those as one: callers see all of them take effect at once, or none. [change] */
TENON_API tenon_status tenon_apply(const tenon_change *changes, size_t count);

/* Brings the host up to date with the ini file and the plugin directories. Whatever can be applied
 * is; the status is that of the first refusal. An ini file that is still being written is waited
 * for, and refused after two seconds. [change] */
TENON_API tenon_status tenon_rescan(void);

/* Waits for the change that is under way, and keeps other threads from starting one until this
 * thread resumes them. fork waits for a change too. So if you fork under a lock that hooks may
 * need, such as an interpreter's, pause before you take that lock, and resume in both processes.
 * [change] */
TENON_API tenon_status tenon_pause_changes(void);
TENON_API void tenon_resume_changes(void);

/* In a forked child that replaces its parent, as after daemon(3): watches as the parent did, with a
 * new tenon_watch_descriptor, and serves the control socket. It gives the parent two seconds to let
 * go of the socket. In any other process it does nothing. [change] */
TENON_API tenon_status tenon_take_over(void);

/* After pointing standard output elsewhere, as with dup2: has each running worker flush what its
 * plugins have printed, and then write there too. [any] */
TENON_API void tenon_share_output(void);

/* Runs `work` on this thread with the application's signal mask. It is for a background thread that
 * blocks all signals, since a program that a plugin starts would inherit that mask. [any] */
TENON_API void tenon_run_with_signals(void (*work)(void *data), void *data);

/* Under TENON_WATCH_DESCRIPTOR, a descriptor that is readable when tenon_watch_step has work to do;
 * otherwise -1. [borrowed until tenon_stop] [any] */
TENON_API int tenon_watch_descriptor(void);

/* Applies the changes that have been noticed, without waiting for more. [change] */
TENON_API tenon_status tenon_watch_step(void);

/* For Tenon's own bindings: a number that grows whenever the configuration in force, or the file of
 * any plugin, may have changed. [any] */
TENON_API uint64_t tenon_catalogue_version_(void);

/* Calls `listener(event, plugin, detail)`, three strings, after each "loaded", "reloaded",
 * "refused", "unloaded", "trial", "promoted" or "rolled_back", and a worker's "died" or
 * "restarted", on the thread that made the change. "listed" tells of a lazy plugin's new file, once
 * the host is running. For the ini file, `plugin` is empty. A call that
 * has begun may end after tenon_unsubscribe returns. A plugin's closure listens until its build is
 * replaced. [takes listener] [any] */
TENON_API tenon_status tenon_subscribe(tenon_value listener);

/* Undoes that, and releases the reference that tenon_subscribe took. [any] */
TENON_API void tenon_unsubscribe(tenon_function *listener);

/* `build` is the content hash of the plugin's file. It and `plugin` are empty for a function of the
 * application or the host. */
typedef struct tenon_running_call {
    const char *function, *plugin, *build;
} tenon_running_call;

/* Names the innermost call that this thread is in. If there is none, it gives false and three empty
 * strings. A handler of SIGSEGV, SIGABRT and the like may call it, since it takes no lock and
 * allocates nothing. [borrowed until that call ends] [any] */
TENON_API bool tenon_running(tenon_running_call *call);

/* Has tenon_interrupted ask `check` in this thread's calls; NULL, the default, never stops them.
 * It is called often, on this thread and on those that help its calls, and must not throw. To stop
 * a call from a signal handler or another thread, set an atomic flag that `check` reads, and clear
 * that once the call has returned. `data` must outlive its use. Set it outside any call. [any] */
TENON_API void tenon_set_interrupt_check(bool (*check)(void *data), void *data);

/* It is called on any thread, and borrows `message`. */
typedef void (*tenon_log_callback)(void *data, tenon_log_level level, const char *message);

/* Replaces the log callback; NULL restores the default, which writes warnings and errors to
 * standard error. `data` must outlive its use. [any] */
#ifndef __cplusplus
TENON_API void tenon_set_log(tenon_log_callback callback, void *data);
#endif

/* For C++, where `deliver` calls the callback and gives false if that threw. */
typedef bool (*tenon_log_delivery_)(tenon_log_callback callback, void *data, tenon_log_level level,
                                    const char *message);
TENON_API void tenon_set_log_through_(tenon_log_delivery_ deliver, tenon_log_callback callback,
                                      void *data);

TENON_END_C_

#ifdef __cplusplus
static inline void tenon_set_log(tenon_log_callback callback, void *data)
{
    auto deliver = [](tenon_log_callback to, void *with, tenon_log_level level, const char *text) {
        return tenon_::catching([&] { to(with, level, text); }, [](const std::exception *) {});
    };
    tenon_set_log_through_(deliver, callback, data);
}
#endif

#endif
