/* Which builds of a plugin have served, and which have been rejected. The state folder has all of
 * that, and this process has enough to go back one step without it. An instance's history is its
 * source's. For the changing thread. */
#ifndef HOST_CHANGE_HISTORY_H
#define HOST_CHANGE_HISTORY_H

#include "backend/backend.h"

/* Notes that the plugin's serving build, which may be none, has replaced `old`, which may be NULL.
 */
void history_follow(plugin *p, const build *old, const config *c);

/* The first lets go of the previous build; the second of all that this process has noted. */
void history_drop_previous(plugin *p);
void history_clear(plugin *p);

/* Sees to it, if it can, that the build's file can be loaded again whatever happens on the disk. */
void history_secure(const build *b);

/* The same for a file that is in use. False if no build with its bytes is loaded. */
bool history_secure_file(plugin_file *file);

/* A usable file that stands in for `newest` with the last other build that has served and has not
 * been rejected. NULL with an error, which is TENON_ERROR_NOT_FOUND or TENON_ERROR_LOAD only if
 * there is none. */
plugin_file *history_recall_before(const plugin_file *newest, examination *x);

/* Whether the file's build has served, and has not been rejected since. */
bool history_vouches_for(const plugin_file *file);

/* The newest file of the plugin that has been held back: noting it, and its manifest or NULL. */
void history_note_held(const plugin_file *file);
const manifest *history_held_manifest(const plugin *p);

/* Keeps the file's build out. `why` completes "because"; `fallback` is what serves instead, or
 * NULL. If that will not outlast the process, it gives a warning to pass on, which the caller
 * frees. */
char *history_reject(const plugin_file *file, const char *why, const plugin_file *fallback);
void history_pardon(const plugin_file *file);

/* Whether the build must not serve. It rejects one on whose trial hosts keep dying. */
bool history_keeps_out(const plugin_file *file);

/* Why, for one that must not. NULL with an error. The caller frees it. */
char *history_verdict(const plugin_file *file);

#endif
