#include "registry/garbage.h"

#include "registry/handle.h"

#include <stdlib.h>
#include <utlist.h>

static body *garbage;

void garbage_add(body *b)
{
    ASSERT(is_changing_thread() && b->stage == BODY_UNLISTED);
    LL_PREPEND(garbage, b);
}

/* It stays here so that tenon_remove can find it. */
static bool may_be_in_a_roster(const body *b)
{
    return b->is_removable && b->handle->is_member && body_is_shared(b);
}

body *garbage_sweep(void)
{
    ASSERT(is_changing_thread());
    if (!garbage)
        return NULL;
    pin_snapshot pins = {0};
    body *unpinned_closures = NULL, *all = NULL;
    CHECKPOINT("reclaim: about to read the pins");
    if (pins_collect(&pins)) {
        all = garbage;
        garbage = NULL;
    }
    CHECKPOINT("reclaim: has read the pins");
    for (body *b = all, *next; b; b = next) {
        next = b->next;
        if (pins_contain(&pins, (uintptr_t)b) || may_be_in_a_roster(b))
            LL_PREPEND(garbage, b);
        else if (b->kind == BODY_REGISTERED || b->kind == BODY_ROSTER)
            LL_PREPEND(unpinned_closures, b);
        else
            body_release(b);
    }
    free(pins.items);
    return unpinned_closures;
}

bool garbage_find_predecessors(const body *b, body_list *found)
{
    ASSERT(is_changing_thread());
    for (body *old = garbage; old; old = old->next) {
        if (old->handle != b->handle || old->provider != b->provider)
            continue;
        if (!ARRAY_PUSH(*found, old))
            return false;
        body_retain(old);
    }
    return true;
}

static bool may_hold(uintptr_t pin, const tenon_module *m)
{
    const body *b = garbage;
    while (b && (uintptr_t)b != pin)
        b = b->next;
    return b && (b->module == m || b->kind == BODY_ROSTER);
}

bool garbage_is_pinned_here(const tenon_module *m)
{
    const thread_pins *t = this_thread_pins;
    size_t at = 0;
    for (uintptr_t pin; t && (pin = pins_next(t, &at));)
        if (may_hold(pin, m))
            return true;
    return t && may_hold(t->roster, m);
}

bool garbage_is_empty(void)
{
    return garbage == NULL;
}
