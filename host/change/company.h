/* Libraries such as protobuf, gflags and GObject abort, hang or complain when a name is registered
 * twice. So a plugin that links a library is tried in a helper that first loads its company: the
 * builds with a library in common that this process has loaded, or is about to.
 *
 * One company serves one round of trials, in load order. For the changing thread. */
#ifndef HOST_CHANGE_COMPANY_H
#define HOST_CHANGE_COMPANY_H

#include "backend/build.h"
#include "change/load_keys.h"
#include "probe/client.h"

typedef struct company company;

/* Where builds are loaded. All zero is this process. */
typedef struct site {
    bool is_isolated;
    const struct worker *worker; /* NULL for a fresh one */
} site;

static inline bool build_is_at(const build *b, site where)
{
    return b->module.is_remote == where.is_isolated && b->worker == where.worker;
}

/* Begins with the builds that have left a footprint there, and borrows `keys` and `other`. It ends
 * the other's helper if that may be why a guest has failed. NULL with an error. Freeing NULL does
 * nothing. */
company *company_gather(load_keys *keys, site where, probe *other);
void company_free(company *all);

/* Whether anybody shares a library with the entry. If so, mixes them into `key`. */
bool company_is_shared_with(const company *all, const entry *e, digest *key);

/* Whether a trial would prove nothing, for lack of a disabled plugin that may have registered names
 * in a library which is new to the entry's plugin. If so, sets the error. */
bool company_lacks_a_member(const company *all, const entry *e);

/* Loads the entry after its company and its needs. Gives the probe, to show how that went. */
probe_outcome company_try(company *all, const entry *e, const probe **asked);

/* After company_try: whether the entry, one of its needs or a user of its libraries has failed in
 * the helper, for a reason of its own. */
bool company_has_met_failure(const company *all, const entry *e);

/* After company_try: whether the entry's hook may get further here than it did there. Another's
 * thread may have cut it short. Or a plugin that it needs, directly or not, was missing, or had
 * another build or other settings. */
bool company_may_have_misled(const company *all, const entry *e);

/* Adds an entry that is about to be loaded. False with an error. */
bool company_admit(company *all, const entry *e);

/* Whether the helper may hold a port or a lock for want of which the entry has failed in the other,
 * or has died there. */
bool company_may_be_in_the_way(const company *all, const entry *e, bool has_died);

/* Ends the helper. The next trial starts another. */
void company_end_helper(company *all);

/* Sets the error for an entry that passed alone, and did not in the last company_try. */
void company_explain_clash(const company *all, const entry *e, bool has_died);

#endif
