#include "change/history.h"

#include "base/error.h"
#include "files/store.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_REJECTIONS = 64,
    DEATHS_THAT_CONVICT = 2,
    LARGEST_SPARE = 16 << 20 /* of a previous build that the state folder has too */
};

typedef struct rejection {
    digest content;
    char *why;
} rejection;

typedef struct history {
    plugin_file *previous; /* it can be loaded again; may be NULL */
    manifest *held;        /* may be NULL */
    ARRAY(rejection) rejections;
} history;

/* NULL, with no error, if there is no memory. */
static history *history_of(plugin *p)
{
    return p->history ? p->history : (p->history = calloc(1, sizeof(history)));
}

static const history *known_history(const plugin_file *file)
{
    static const history none;
    const plugin *p = plugin_find(file->name);
    return p && p->history ? p->history : &none;
}

static bool keep_spare(const build *b, size_t limit)
{
    return !b->backend->copy_of || copy_keep_spare(&b->file->object, b->backend->copy_of(b), limit);
}

void history_secure(const build *b)
{
    keep_spare(b, SIZE_MAX - 1);
}

/* The state folder may have been emptied since the file began to serve. It must have its spare. */
static void store_again_if_lost(const plugin_file *file)
{
    if (store_has_lost(file))
        store_keep(file);
}

/* `file` may be a newer record of the same bytes than the build's own, so both get a spare. */
bool history_secure_file(plugin_file *file)
{
    for (const plugin *p = plugins_first(); p; p = p->hh.next) {
        const build *b = p->serving;
        if (!build_is_loaded(b) || !plugin_files_are_one_build(plugin_file_origin(b->file), file))
            continue;
        history_secure(b);
        if (b->backend->copy_of)
            copy_keep_spare(&file->object, b->backend->copy_of(b), SIZE_MAX - 1);
        store_again_if_lost(plugin_file_origin(b->file));
        return true;
    }
    return false;
}

static bool has_a_history(const build *b, const config *c)
{
    return build_is_loaded(b) && !b->backend->is_permanent &&
           (!b->offers.is_bundled ||
            config_trial(c, plugin_file_origin(b->file)->name, false).millionths);
}

static void note_previous(const build *old, const build *now)
{
    plugin_file *file = plugin_file_origin(old->file);
    history *h =
        now && digest_equal(now->file->content, file->content) ? NULL : history_of(file->plugin);
    if (!h || h->previous == file)
        return;
    history_drop_previous(file->plugin);
    bool goes_back = now && now->bindings.purpose == PURPOSE_ROLLBACK;
    /* The state folder has no libraries. An instance's copies of them serve for its source too. */
    bool keeps_libraries = private_libraries_are_kept(&old->file->object.libraries) &&
                           private_libraries_keep(&file->object.libraries) == TENON_OK;
    if (goes_back)
        return;
    if (!keep_spare(old, LARGEST_SPARE)) {
        bool can_be_recalled = !keeps_libraries && store_has(file);
        if (can_be_recalled || !keep_spare(old, SIZE_MAX - 1))
            return;
    }
    h->previous = plugin_file_retain(file);
    if (now)
        store_again_if_lost(file);
}

static void warn_of_store(void)
{
    static digest last_said;
    digest trouble = digest_of(store_trouble(), strlen(store_trouble()));
    if (!digest_equal(trouble, last_said))
        tenon_log(TENON_LOG_WARNING,
                  "a rollback would not be remembered after a restart, because %s",
                  store_trouble());
    last_said = trouble;
}

void history_follow(plugin *p, const build *old, const config *c)
{
    if (!c || p->serving == old)
        return;
    if (has_a_history(old, c) && (p->serving || !old->file->source))
        note_previous(old, p->serving);
    plugin_file *file = has_a_history(p->serving, c) ? plugin_file_origin(p->serving->file) : NULL;
    if (!file || file->is_stored || config_is_one_shot(c))
        return;
    /* A trial will count on the stored build, which can be replaced now if it is damaged. */
    if (config_trial(c, file->name, true).millionths)
        store_secure(file, file->content);
    file->is_stored = store_keep(file);
    if (!file->is_stored && c->state_dir.text)
        warn_of_store();
}

void history_drop_previous(plugin *p)
{
    if (!p->history)
        return;
    plugin_file_release(p->history->previous);
    p->history->previous = NULL;
}

void history_clear(plugin *p)
{
    if (!p->history)
        return;
    history_drop_previous(p);
    EACH (each, p->history->rejections)
        free(each->why);
    free(p->history->rejections.items);
    manifest_release(p->history->held);
    free(p->history);
    p->history = NULL;
}

static rejection *rejection_of(const history *h, digest content)
{
    EACH (each, h->rejections)
        if (digest_equal(each->content, content))
            return each;
    return NULL;
}

static bool is_rejected(const plugin_file *of, digest content)
{
    return rejection_of(known_history(of), content) || store_is_rejected(of, content);
}

static void forget_rejection(history *h, rejection *gone)
{
    free(gone->why);
    memmove(gone, gone + 1,
            (size_t)(h->rejections.items + --h->rejections.count - gone) * sizeof *gone);
}

static void note_rejection(const plugin_file *file, const char *why)
{
    error_record *saved = error_save();
    plugin *p = plugin_named(file->name);
    history *h = p ? history_of(p) : NULL;
    char *kept = h && !rejection_of(h, file->content) ? strdup(why) : NULL;
    if (kept && h->rejections.count == MOST_REJECTIONS)
        forget_rejection(h, h->rejections.items);
    if (kept && !ARRAY_PUSH(h->rejections, (rejection){file->content, kept}))
        free(kept);
    error_restore(saved);
}

static bool secure_in_store(const plugin_file *of, const plugin_file *fallback)
{
    return store_secure(of, fallback->content) ||
           (store_keep(fallback) && store_secure(of, fallback->content));
}

/* After two rollbacks, it is the first verdict that keeps the plugin's file out. */
static bool store_missing_verdicts(const plugin_file *of)
{
    bool ok = true;
    EACH (each, known_history(of)->rejections)
        ok = ok &&
             (store_is_rejected(of, each->content) || store_reject(of, each->content, each->why));
    return ok;
}

char *history_reject(const plugin_file *file, const char *why, const plugin_file *fallback)
{
    note_rejection(file, why);
    /* Alone, a verdict would leave the next start with no build at all. */
    if ((!fallback || secure_in_store(file, fallback)) && store_reject(file, file->content, why) &&
        store_missing_verdicts(file))
        return NULL;
    return format_text("the rollback of '%s' will not be remembered after a restart, because %s; "
                       "put the earlier file back, and see to state_dir",
                       file->name, store_trouble());
}

void history_pardon(const plugin_file *file)
{
    history *h = file->plugin ? file->plugin->history : NULL;
    rejection *here = h ? rejection_of(h, file->content) : NULL;
    if (here)
        forget_rejection(h, here);
    store_pardon(file, file->content);
}

bool history_keeps_out(const plugin_file *file)
{
    if (is_rejected(file, file->content))
        return true;
    /* Another host may have promoted it meanwhile. */
    if (store_count_deaths(file) < DEATHS_THAT_CONVICT || store_has(file))
        return false;
    free(history_reject(file, "the host died twice while it was on trial", NULL));
    return true;
}

char *history_verdict(const plugin_file *file)
{
    const rejection *here = rejection_of(known_history(file), file->content);
    char *why = here ? strdup(here->why) : store_verdict(file, file->content);
    if (!why)
        error_no_memory();
    return why;
}

void history_note_held(const plugin_file *file)
{
    history *h = file->plugin ? history_of(file->plugin) : NULL;
    if (!h)
        return;
    manifest_release(h->held);
    h->held = manifest_retain(file->manifest);
}

const manifest *history_held_manifest(const plugin *p)
{
    return p->history ? p->history->held : NULL;
}

bool history_vouches_for(const plugin_file *file)
{
    const plugin_file *previous = known_history(file)->previous;
    const build *serving = file->plugin->serving;
    return (store_has(file) || (previous && digest_equal(previous->content, file->content)) ||
            (build_is_loaded(serving) && digest_equal(serving->file->content, file->content))) &&
           !is_rejected(file, file->content);
}

static bool is_wanted(digest content, const void *newest)
{
    return !digest_equal(content, ((const plugin_file *)newest)->content) &&
           !is_rejected(newest, content);
}

static bool is_of_one_line(const plugin_file *a, const plugin_file *b)
{
    return a->backend == b->backend && strcmp(a->folder, b->folder) == 0;
}

static plugin_file *recall_stored(const plugin_file *newest, examination *x)
{
    file_bytes bytes;
    if (!store_recall(newest, is_wanted, newest, &bytes)) {
        error_set(errno == ENOMEM ? TENON_ERROR_MEMORY : TENON_ERROR_SYSTEM,
                  "the earlier builds of '%s' cannot be read (%s); try again", newest->name,
                  strerror(errno));
        return NULL;
    }
    if (!bytes.data) {
        error_set(TENON_ERROR_NOT_FOUND, "no earlier build of '%s' is known: %s", newest->name,
                  store_explain_absence());
        return NULL;
    }
    plugin_file *file = plugin_file_recall_bytes(newest, bytes);
    if (!file)
        return NULL;
    file->backend->examine(file, x);
    if (file->verdict == FILE_USABLE && (file->plugin = plugin_named(file->name)))
        return file;
    if (file->reason)
        error_set(TENON_ERROR_LOAD, "the earlier build of '%s' can no longer be loaded: %s",
                  newest->name, file->reason);
    else
        error_no_memory();
    plugin_file_release(file);
    return NULL;
}

/* What serves comes into it if the plugin's file has changed its name. */
plugin_file *history_recall_before(const plugin_file *newest, examination *x)
{
    const plugin *p = plugin_find(newest->name);
    const build *serving = p && build_is_loaded(p->serving) ? p->serving : NULL;
    if (serving && is_of_one_line(serving->file, newest) &&
        is_wanted(serving->file->content, newest) && keep_spare(serving, SIZE_MAX - 1))
        return plugin_file_recall(newest, serving->file);
    const plugin_file *previous = known_history(newest)->previous;
    if (previous && is_of_one_line(previous, newest) && is_wanted(previous->content, newest))
        return plugin_file_recall(newest, previous);
    return recall_stored(newest, x);
}
