#include "change/changing.h"

#include "base/error.h"
#include "base/long_lock.h"
#include "change/events.h"
#include "change/janitor.h"
#include "change/retire.h"
#include "os/dynamic.h"
#include "registry/garbage.h"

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
    if (change_lock.depth > 1)
        builds_stop_awaiting(false);
    bool waits = builds_are_awaited();
    change_end();
    while (waits && change_lock_take()) {
        bool is_own_call = garbage_is_pinned_here();
        waits = builds_will_be_finished_soon() && !is_own_call && *patience_ns > 0;
        if (!waits)
            builds_stop_awaiting(!is_own_call);
        int64_t began = clock_ns();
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
