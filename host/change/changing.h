/* One thread at a time changes the registry: the changing thread, which holds change_lock. A change
 * that begins inside another, as in a load hook, is part of the outer one. */
#ifndef HOST_CHANGE_CHANGING_H
#define HOST_CHANGE_CHANGING_H

#include "base/clock.h"

#include <tenon.h>

/* Waits for the lock. Fails where waiting would never end, as in a shared object's constructor. */
tenon_status change_begin(void);

/* The outermost also reclaims what it can and delivers events. This thread's error is kept. */
void change_end(void);

/* The same for a change that may have unloaded plugins. It then waits for their running calls, so
 * that their ports and files are free when it returns, and takes that time from `patience_ns`. */
#define CLEAN_UP_PATIENCE SECONDS(2)
void change_end_after_clean_up(int64_t *patience_ns);

#endif
