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

/* Has the change that is under way wait, as it ends, for the build to be finished. plugin_drop_data
 * does that for each build that has something to clean up. */
void build_await(build *b);

/* Whether that has been done in this change. */
bool builds_are_awaited(void);

/* Gives the ticket that stands for those builds from now on, or 0 if there are none. */
uint64_t builds_take_ticket(void);

/* Whether one of them is being finished, or waits for another thread's call. */
bool builds_will_be_finished_soon(uint64_t ticket);

/* With `warns`, names each plugin that another thread is still calling. */
void builds_stop_awaiting(uint64_t ticket, bool warns);

/* After the last stop: state that only objects and closures still hold is destroyed when the
 * process exits, if it has not been by then. */
void builds_finish_by_exit(void);

/* Does that now, in a process that is about to end. For a thread without the change lock. */
void builds_finish_now(void);

#endif
