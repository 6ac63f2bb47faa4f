/* What the functions that change a running host share. */
#ifndef HOST_API_HOST_H
#define HOST_API_HOST_H

#include "change/changing.h"
#include "change/scan.h"

/* After TENON_WOULD_WAIT, how long to leave the change lock to others. */
enum { TIME_GIVEN_WAY = MILLISECONDS(5) };

/* Begins a change to the running host; end it with change_end. `wish` completes "a hook cannot". */
tenon_status host_begin(const char *wish);

/* As tenon_apply. On success, `remarks` gets a list of what forced changes lost, and of warnings,
 * if it is not NULL. */
tenon_status host_change(const tenon_change *changes, size_t count, tenon_value *remarks);

/* Does what a call does for a plugin that is still lazy, or whose worker has died. */
tenon_status host_bring_up_plugin(provider *unready);

/* The rest are for the changing thread. Each may give TENON_WOULD_WAIT, as request_run does. */

/* Applies the changes as one, as host_change does. */
tenon_status host_apply(const tenon_change *changes, size_t count, tenon_value *remarks);

/* Applies what has changed on disk. TENON_WOULD_WAIT asks for another try once this change has
 * ended. `*before_first_try` starts as NULL and is kept between tries; the caller releases it. */
tenon_status host_rescan(scan_options options, catalogue **before_first_try);

/* Loads a plugin that is lazy, outside any transaction. */
tenon_status host_demand(plugin *p);

#endif
