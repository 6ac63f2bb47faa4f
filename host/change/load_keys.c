#include "change/load_keys.h"

#include "backend/backend.h"
#include "backend/settings.h"
#include "base/error.h"
#include "change/probe_guests.h"

#include <stdlib.h>
#include <string.h>

bool load_keys_begin(load_keys *all, const catalogue *c)
{
    *all = (load_keys){c, .of_entries = calloc(c->entries.count, sizeof(load_key))};
    while (application_at(all->applications))
        all->applications++;
    if (!all->of_entries)
        error_no_memory();
    return all->of_entries != NULL;
}

void load_keys_end(load_keys *all)
{
    for (size_t i = 0; all->of_entries && i < all->catalogue->entries.count; i++)
        free(all->of_entries[i].settings.items);
    free(all->of_entries);
}

const entry *load_keys_next_need(const load_keys *all, const entry *e, size_t *step)
{
    const manifest *m = e->file->manifest;
    while (*step < all->applications) {
        const entry *found = application_before(all->catalogue, application_at((*step)++), e);
        if (found)
            return found;
    }
    size_t index = (*step)++ - all->applications;
    return index < m->need_count ? catalogue_chosen(all->catalogue, m->needs[index].plugin) : NULL;
}

static digest key_of_code(const plugin_file *file)
{
    if (file->source)
        return digest_mix(file->object.build, file->name, strlen(file->name));
    if (!file->backend->is_permanent)
        return file->object.build;
    const text_buffer *declarations = &application_of(file)->stand_in;
    return digest_of(declarations->items, declarations->count);
}

const load_key *load_key_of(load_keys *all, const entry *e)
{
    load_key *own = &all->of_entries[e - all->catalogue->entries.items];
    if (own->is_known)
        return own;
    if (!settings_encode(all->catalogue->config, e->file->manifest, &own->settings))
        return NULL;
    own->key = digest_mix(key_of_code(e->file), text_so_far(&own->settings), own->settings.count);
    if (!e->origin.bundled)
        own->traits = e->file->object.traits;
    const entry *needed;
    for (size_t step = 0; (needed = load_keys_next_need(all, e, &step));) {
        const load_key *theirs = load_key_of(all, needed);
        if (!theirs)
            return NULL;
        own->key = digest_mix(own->key, &theirs->key, sizeof(digest));
        own->traits.flags |= theirs->traits.flags;
        own->traits.libraries |= theirs->traits.libraries;
    }
    own->is_known = true;
    return own;
}
