/* What the helper gets of the catalogue, whichever way a plugin is tried. */
#ifndef HOST_CHANGE_PROBE_GUESTS_H
#define HOST_CHANGE_PROBE_GUESTS_H

#include "backend/application.h"
#include "change/catalogue.h"
#include "change/history.h"

/* The entry of that application if it loads before `e`, whose load hook may therefore use it with
 * or without `.needs`; or else NULL. */
static inline const entry *application_before(const catalogue *c, const application *a,
                                              const entry *e)
{
    const entry *found = a->file ? catalogue_chosen(c, a->file->name) : NULL;
    bool serves = found && found->file == a->file && entry_is_active(found);
    return serves && found->outcome.position < e->outcome.position ? found : NULL;
}

/* Whether the helper is left without a plugin that it was asked to load. */
static inline bool did_not_get_through(probe_outcome got)
{
    return got == PROBE_CUT_SHORT || got == PROBE_HOOK_LACKING || got == PROBE_HOOK_FAILED ||
           got == PROBE_FATAL || got == PROBE_REJECTED;
}

/* Whether its hook may get further another time, so that no pass which met it is to be cached. */
static inline bool is_a_failure(probe_outcome got)
{
    return did_not_get_through(got) && got != PROBE_CUT_SHORT;
}

/* Loads a plugin in the helper, or declares an application there. */
static inline probe_outcome probe_bring(probe *p, plugin_file *file, const text_buffer *settings,
                                        probe_manner manner)
{
    if (file->backend->is_permanent)
        return probe_declare(p, file->path, &application_of(file)->stand_in, settings);
    probe_task task = plugin_file_probe_task(file);
    probe_outcome got = probe_load(p, task, &file->object, settings, manner);
    /* The file of a build that serves may have been replaced or removed since. */
    if (got == PROBE_REJECTED && history_secure_file(plugin_file_origin(file)))
        got = probe_load(p, task, &file->object, settings, manner);
    return got;
}

#endif
