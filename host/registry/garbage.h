/* Bodies that have left the registry, until no thread is in them. For the changing thread. */
#ifndef HOST_REGISTRY_GARBAGE_H
#define HOST_REGISTRY_GARBAGE_H

#include "registry/body.h"

/* No handle may lead to the body any more. [takes b] */
void garbage_add(body *b);

/* Releases the bodies that no thread has pinned. Releasing a registered closure or a roster may run
 * the application's code, so those are given back, linked by `next`, to be released without the
 * change lock. */
body *garbage_sweep(void);

/* Adds the bodies here that had the name and the provider of `b`, each with a reference. False with
 * an error. */
typedef ARRAY(body *) body_list;
bool garbage_find_predecessors(const body *b, body_list *found);

/* Whether this thread is in one of the module's, or in a loop over a roster that may hold one. */
bool garbage_is_pinned_here(const tenon_module *m);

bool garbage_is_empty(void);

#endif
