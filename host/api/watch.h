/* Noticing changes to plugin files and the ini file. */
#ifndef HOST_API_WATCH_H
#define HOST_API_WATCH_H

#include "change/catalogue.h"
#include "config/config.h"

#include <pthread.h>

typedef struct ended_watch {
    bool has_thread;
    pthread_t thread;
} ended_watch;

/* All but watch_end are for the changing thread. */

/* Starts watching if that is asked for and nothing watches yet. */
tenon_status watch_prepare(tenon_watch how, const config *c);

/* Has the watches cover the current catalogue's files. */
void watch_follow_catalogue(void);

/* Applies the changes that are due. */
tenon_status watch_step(void);

/* Rescans on request, with what a watcher, if there is one, knows of the ini files. For a while,
 * an unfinished edit of them gives TENON_WOULD_WAIT. `*waiting_since` starts as 0, and is kept
 * between those tries. The other is as for host_rescan. */
tenon_status watch_rescan_now(int64_t *waiting_since, catalogue **before_first_try);

/* In a forked child: whether its parent watched, and watching in the same way. */
bool watch_is_wanted(void);
tenon_status watch_resume(void);

/* Takes the watcher out of service; end it without change_lock, which its thread may want. */
ended_watch watch_detach(void);
void watch_end(ended_watch ended);

#endif
