/* What a trial in the probe rests on: an entry's code, its settings, and the same of all that the
 * helper must have before it. While that key is the same, a pass still holds.
 *
 * One table serves one round of trials. For the changing thread. */
#ifndef HOST_CHANGE_LOAD_KEYS_H
#define HOST_CHANGE_LOAD_KEYS_H

#include "change/catalogue.h"

typedef struct load_key {
    text_buffer settings; /* encoded */
    digest key;
    elf_traits traits; /* of all that code, apart from the bundled plugins' */
    bool is_known;
} load_key;

typedef struct load_keys {
    const catalogue *catalogue;
    size_t applications; /* how many there are */
    load_key *of_entries;
} load_keys;

/* False with an error. Ending a table that is all zero does nothing. */
bool load_keys_begin(load_keys *all, const catalogue *c);
void load_keys_end(load_keys *all);

/* Of an active entry. It lasts as long as the table. NULL with an error. */
const load_key *load_key_of(load_keys *all, const entry *e);

/* Gives in turn what the helper must have before the entry: the applications that come before it,
 * and the plugins that it needs; then NULL. `step` starts at 0. */
const entry *load_keys_next_need(const load_keys *all, const entry *e, size_t *step);

#endif
