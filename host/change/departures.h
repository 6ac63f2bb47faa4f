/* The plugins that a planned change leaves out: whether they may go, and who is to blame if not.
 * For the changing thread. */
#ifndef HOST_CHANGE_DEPARTURES_H
#define HOST_CHANGE_DEPARTURES_H

#include "change/request.h"

/* Puts the entry's path before the error, and its name too if it is an instance. */
tenon_status error_place_at(const entry *e);

/* Fails the transaction for the reason that the entry has. */
tenon_status refuse_entry(transaction *t, const entry *e);

/* Stages the removal of a plugin whose chosen entry cannot serve. Losing a plugin that is serving
 * fails the transaction, unless the request unloaded or disabled it, or its file has gone. */
tenon_status stage_loss(transaction *t, const entry *e);

/* Does that for all of them, and removes those that have no entry any more. */
tenon_status stage_departures(transaction *t);

/* Unloads the last of `count` plugins in a transaction of its own, whatever needs it, and returns
 * how many are left. Neighbouring instances of one file go together, since each transaction has to
 * list all that remain of an interface's implementations. Only the last must not be NULL. */
size_t dismiss_last(plugin **plugins, size_t count);

#endif
