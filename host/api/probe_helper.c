/* What the probe's helper does with a plugin once it has mapped it. The helper has no catalogue and
 * never stops: what it loads simply stays. */
#include "backend/application.h"
#include "base/error.h"
#include "change/changing.h"
#include "change/transaction.h"
#include "files/instance.h"

#include <stdlib.h>

static manifest *manifest_for(const probe_guest *guest)
{
    manifest *own = guest->declared ? guest->declared : manifest_of(guest->info);
    if (!own || !guest->instance)
        return own;
    manifest *renamed = instance_manifest(own, &(renaming){own->name, guest->instance, NULL});
    manifest_release(own);
    return renamed;
}

/* It has no shapes. Every file here has the same content, zero, so a plugin may use another's type
 * on the strength of its text alone; the host is the judge of that. */
static plugin_file *file_for(const probe_guest *guest)
{
    plugin_file *file = plugin_file_new(guest->path, 0, NULL);
    manifest *m = file ? manifest_for(guest) : NULL;
    if (m) {
        plugin_file_accept(file, m);
        file->plugin = plugin_named(m->name);
    }
    if (m && file->plugin && guest->declared) {
        application_stand_in(file, guest->info);
        return file;
    }
    if (m && file->plugin && (file->object.opened = calloc(1, sizeof(image)))) {
        file->backend = &probe_backend;
        file->object.opened->plugin = guest->info;
        return file;
    }
    plugin_file_release(file);
    return NULL;
}

/* A hook that has met a failure may be missing what the application registers, or a plugin's state.
 */
static bool is_hooks_own_failure(uint64_t errors_before)
{
    tenon_status kind = tenon_error_kind();
    return errors_so_far == errors_before + 1 && kind != TENON_ERROR_NOT_FOUND &&
           kind != TENON_ERROR_UNAVAILABLE && kind != TENON_ERROR_LOAD;
}

static probe_answer load(const probe_guest *guest)
{
    if (change_begin() != TENON_OK)
        return PROBE_LACKING;
    plugin_file *file = file_for(guest);
    text_buffer encoded = {(char *)guest->settings, guest->settings_size, guest->settings_size};
    transaction t;
    transaction_open(&t, NULL);
    uint64_t errors_before = errors_so_far;
    bool is_staged = file && stage_build(&t, file->backend, file, false, &encoded) == TENON_OK;
    bool has_declined = !is_staged && is_hooks_own_failure(errors_before);
    if (is_staged)
        transaction_publish(&t);
    else
        transaction_discard(&t);
    change_end();
    return is_staged ? PROBE_DONE : has_declined ? PROBE_DECLINED : PROBE_LACKING;
}

int tenon_probe_main_(void)
{
    return probe_serve(load);
}
