#include "change/changing.h"

#include "base/error.h"
#include "base/long_lock.h"
#include "change/events.h"
#include "change/janitor.h"
#include "change/retire.h"
#include "os/dynamic.h"

#include <tenon_host.h>

tenon_status change_begin(void)
{
    if (dynamic_is_opening())
        return error_set(TENON_ERROR_USAGE,
                         "the registry cannot be changed, nor a plugin loaded, "
                         "from a shared object's constructor; use TENON_ON_LOAD");
    if (change_lock_take())
        return TENON_OK;
    if (change_is_orphaned())
        return error_set(TENON_ERROR_USAGE,
                         "this process was forked while a change was waiting for the thread that "
                         "forked, so it can call but not load or register anything; fork outside "
                         "any call, or call tenon_pause_changes first");
    return error_set(TENON_ERROR_USAGE,
                     "this thread holds a plugin's state, which a load hook on another is waiting "
                     "for; unlock it before loading or registering anything");
}

void change_end(void)
{
    if (change_lock.depth > 1) {
        long_lock_release(&change_lock);
        return;
    }
    error_record *saved = error_save();
    event *events = events_take();
    reclaim_and_unlock();
    events_deliver(events);
    error_restore(saved);
}

void change_end_after_clean_up(int64_t *patience_ns)
{
    uint64_t ticket = builds_take_ticket();
    /* Nothing is reclaimed until the outermost change ends. */
    if (ticket && change_lock.depth > 1) {
        builds_stop_awaiting(ticket, false);
        ticket = 0;
    }
    change_end();
    for (bool waits = ticket != 0; waits && change_lock_take();) {
        int64_t began = clock_ns();
        waits = *patience_ns > 0 && builds_will_be_finished_soon(ticket);
        if (!waits)
            builds_stop_awaiting(ticket, true);
        change_end();
        if (waits)
            sleep_ns(MILLISECONDS(1));
        *patience_ns -= clock_ns() - began;
    }
}

tenon_status tenon_pause_changes(void)
{
    return change_begin();
}

void tenon_resume_changes(void)
{
    if (is_changing_thread())
        change_end();
}
