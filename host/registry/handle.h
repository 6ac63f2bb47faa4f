/* A handle is the slot for one name: the body that serves it, and all that would like to.
 *
 * Many handles change at one instant like this. The changing thread makes the commit word odd,
 * points each at `pending_body`, makes the word even, and then points each at its new body. A
 * caller that meets the marker reads the word to learn which body it stands for.
 *
 * Invariant: handles are never freed, and only the changing thread changes what they point at. */
#ifndef HOST_REGISTRY_HANDLE_H
#define HOST_REGISTRY_HANDLE_H

#include "base/hot_path.h"
#include "registry/body.h"

typedef struct handle {
    tenon_function function;
    const char *name;
    body *candidates;          /* in no order; changed under LOCK_REGISTRY */
    const provider *last_from; /* who served it last */
    struct handle *older;      /* among all named handles, or among one name's links */
    struct tally *tallies;     /* these two are for registry/tally.h */
    body *enlisted;

    /* A link is a hidden handle: the body ranked after `after`, for the name of `named`. */
    struct handle *links, *named;
    const provider *after;

    /* While a draft touches it. */
    body *before, *staged;
    struct handle *next_touched;
    bool touched, ranked;

    bool is_member; /* some roster has had a place for it */
} handle;

/* What a handle points at when nothing provides its name, when nothing decides between several, and
 * for a moment while a change is published. */
extern body no_body, conflict_body, pending_body;

static inline handle *handle_of(tenon_function *f)
{
    return f->head.dispose ? NULL : (handle *)(void *)f;
}

/* The handle for a name, made if need be; NULL with an error. */
handle *handle_named(const char *name);

/* One that no name leads to. `name` must last. NULL with an error. */
handle *handle_new_hidden(const char *name);

/* NULL, with no error, if the name has never had a handle. */
handle *handle_if_any(const char *name);

/* NULL, with no error, if nothing provides the name. */
handle *handle_find(const char *name);

/* The newest of all named handles; `older` leads to the rest. Any thread. */
handle *handles_newest(void);
bool handle_is_provided(handle *h);

/* NULL if it was never needed; making one is for the changing thread, and can fail. */
handle *handle_link(const handle *h, const provider *after);
handle *handle_make_link(handle *h, const provider *after);

static inline bool body_may_be_override(const body *b)
{
    return !RARELY(!b->handle) && RARELY(__atomic_load_n(&b->handle->links, __ATOMIC_RELAXED));
}

/* The body that `f` means now, pinned at `pin` unless that is NULL. */
body *function_pin_body(tenon_function *f, const thread_pins *t, uintptr_t *pin);

/* Points every handle in the list, and its links, at its `staged` body, all at one instant. */
void handles_commit(handle *touched);

/* The entry point of a body that the inline call path must leave to the library. */
tenon_status leave_to_library(void *target, const tenon_value *args, size_t count,
                              tenon_value *result);

#endif
