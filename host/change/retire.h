/* The end of a build: its unload hook once nothing uses it, and unmapping once that is safe. For
 * the changing thread. */
#ifndef HOST_CHANGE_RETIRE_H
#define HOST_CHANGE_RETIRE_H

#include "backend/build.h"

/* For a build that has left the registry. */
void build_retire(build *b);

/* Takes each retired build as far as it can go. Hooks run without the change lock, if this thread
 * holds it only once. Says whether one may come free without notice, so that it is worth repeating.
 */
bool builds_reclaim(void);

/* Ends the plugin's use of its state and scope, which go once its builds are done with them. */
void plugin_drop_data(plugin *p);

/* plugin_drop_data leaves those of the plugin's builds that have something to clean up *awaited*,
 * until they are finished or somebody gives up on them. */
bool builds_are_awaited(void);

/* Whether one of those has yet to be finished because of a running call, or is being finished. */
bool builds_will_be_finished_soon(void);

/* With `warns`, names each plugin that still has a running call. */
void builds_stop_awaiting(bool warns);

/* After the last stop: state that only objects and closures still hold is destroyed when the
 * process exits, if it has not been by then. */
void builds_finish_by_exit(void);

/* Does that now, in a process that is about to end. For a thread without the change lock. */
void builds_finish_now(void);

#endif
