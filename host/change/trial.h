/* A trial is a plugin file that is held back while it proves itself. Its builds, one for the plugin
 * and each instance, are staged as for a reload and then kept outside the registry, beside those
 * that serve; see registry/routing.h. So ending a trial cannot fail, and promotion is a reload.
 *
 *     DUE <-> RUNNING, or WAITING if the builds cannot run side by side
 *
 * A change to the builds that serve, or to the configuration, makes it DUE again with its score.
 *
 * For the changing thread. Inspection reads the fields marked "shown" under LOCK_REGISTRY. */
#ifndef HOST_CHANGE_TRIAL_H
#define HOST_CHANGE_TRIAL_H

#include "backend/build.h"
#include "files/store.h"
#include "registry/contest.h"

typedef enum trial_stage { TRIAL_DUE, TRIAL_RUNNING, TRIAL_WAITING } trial_stage;

typedef struct pairing {
    build *serving, *tried;
} pairing;

typedef struct trial {
    plugin_file *file; /* shown */
    contest *contest;  /* shown */
    trial_stage stage; /* shown */
    trial_terms terms; /* shown */
    int64_t began_ns;  /* shown; 0 until it has run, and while it waits */
    trial_stage announced;
    ARRAY(pairing) pairings;
    char *crash;      /* how its worker has died, or NULL */
    bool is_in_doubt; /* a worker has died, perhaps of other code, so it stays WAITING */
    trial_mark mark;
    struct trial *next; /* shown */
} trial;

/* Shown. */
trial *trials_first(void);
trial *trial_of(const plugin *p);

/* Makes a trial of the file DUE, in place of any other of its plugin. NULL with an error. */
trial *trial_new(plugin_file *file);
void trial_end(trial *t);

/* For when its file has been written again with the same bytes. */
void trial_follow_file(trial *t, plugin_file *file);

/* Before any of the file's code runs here: sees to it that this process's death would be counted.
 */
void trial_leave_mark(trial *t);

/* Takes a build out of the draft that staged it. False, with an error, leaves it there. */
bool trial_pair(trial *t, draft *d, build *serving, build *tried);

/* Once that draft is discarded: lets calls reach the builds; or says that they must wait. */
void trial_run(trial *t, trial_terms terms);
void trial_wait(trial *t, trial_terms terms);

/* Whether any call could reach its builds. */
bool trial_has_functions(const trial *t);

/* Whether they have more than twice their share of the calls in flight, which no score shows. */
bool trial_has_calls_stuck(const trial *t);

/* Retires the trial's builds, and makes it DUE. The score starts again if it has lost a worker
 * through no fault of its own. */
void trial_interrupt(trial *t);

/* Does so for the trial in which the plugin has a part, or for all if that is NULL. */
void trials_interrupt(const plugin *p);

/* Sets `crash` or `is_in_doubt` if one of its builds has lost its worker. True if one has, and the
 * new build is not to blame. */
bool trial_look_at_workers(trial *t);

/* Whether time alone could bring a verdict, or a start. */
bool trials_need_watching(void);

#endif
