/* Events only say when to rescan, and which files are in the middle of being written. What changed
 * is always found by looking, so a lost or doubled event cannot leave the wrong build live. */
#include "api/watch.h"

#include "api/host.h"
#include "base/error.h"
#include "base/shortage.h"
#include "config/settling.h"
#include "os/file_events.h"
#include "os/file_io.h"
#include "os/threads.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* Long enough for a linker's chmod after its close, or an editor's rename after its write. */
#define SETTLE MILLISECONDS(2)
/* A writer that has been silent for this long may never close the file. */
#define WRITER_PATIENCE MILLISECONDS(1000)
/* A rescan on request waits for an edit to end, and then for the silence that shows it. */
#define REQUEST_PATIENCE (2 * INI_SILENCE)
/* After a shortage, the pause before each further try doubles from the first to the second. */
#define SHORTEST_RETRY MILLISECONDS(50)
#define LONGEST_RETRY SECONDS(2)
/* A file that is deleted is often about to be made again. */
#define VANISH_GRACE MILLISECONDS(1000)

/* A file that is being written, or has gone. */
typedef struct activity {
    file_news news;
    bool build_failed; /* written, then deleted unloaded, as a linker does when it fails */
    bool unfinished;   /* scratch: a known plugin's latest build has not gone live */
    UT_hash_handle hh;
    char path[];
} activity;

typedef struct watcher {
    file_events events;
    int64_t due; /* of the next rescan; 0 for none */
    bool retry;  /* refused files get another try: a shortage may be over, or a library be there */
    unsigned shortages;  /* that a try has been scheduled for */
    int64_t retry_pause; /* before the last such try; 0 once one has met no shortage */
    int64_t ini_held_since;
    bool has_told_of_ini;
    catalogue *before_first_try; /* see host_rescan */
    config *attempt;             /* the last reading of the ini file, whether or not it was taken */
    activity *files;
    bool threaded, following, scanning;
    pthread_t thread;
    bool has_ended; /* for that thread alone */
} watcher;

/* For the changing thread. */
static watcher *current;
static int public_descriptor = -1;
static tenon_watch lost_at_fork; /* TENON_WATCH_AS_CONFIGURED if no watcher was */

static void schedule(watcher *w, int64_t when)
{
    if (w->due && w->due <= when)
        return;
    w->due = when;
    file_events_set_alarm(&w->events, when);
}

static activity *activity_of(watcher *w, const char *path, bool create)
{
    activity *file;
    size_t size = strlen(path);
    HASH_FIND(hh, w->files, path, size, file);
    if (file || !create || !(file = calloc(1, sizeof *file + size + 1)))
        return file;
    HASH_ADD_KEYPTR(hh, w->files, memcpy(file->path, path, size + 1), size, file);
    if (HASH_ADDED(file))
        return file;
    free(file);
    return NULL;
}

/* A file that was just made is empty; its writer may take a while to start. */
static bool awaits_its_writer(const char *path)
{
    struct stat made;
    return lstat(path, &made) == 0 && S_ISREG(made.st_mode) && made.st_nlink == 1 &&
           made.st_size == 0;
}

static void note_return(activity *file)
{
    file->news.vanished_at = 0;
    file->build_failed = false;
}

static void note_activity(activity *file, file_event_kind kind, int64_t now)
{
    if (kind == FILE_EVENT_OTHER)
        return;
    file->news.writing =
        kind == FILE_EVENT_WRITTEN || (kind == FILE_EVENT_CREATED && awaits_its_writer(file->path));
    if (file->news.writing || kind == FILE_EVENT_CLOSED)
        file->news.written_at = now;
    if (kind == FILE_EVENT_CLOSED || kind == FILE_EVENT_MOVED_IN)
        file->news.finished_at = now;
    if (kind == FILE_EVENT_WRITTEN || kind == FILE_EVENT_CREATED || kind == FILE_EVENT_MOVED_IN)
        note_return(file);
    if (kind == FILE_EVENT_DELETED)
        file->build_failed = file->news.written_at != 0;
}

static void notice(const file_event *happened, void *data)
{
    watcher *w = data;
    int64_t now = clock_ns();
    file_event_kind kind = happened->kind;
    activity *file = happened->path ? activity_of(w, happened->path, true) : NULL;
    if (file)
        note_activity(file, kind, now);
    /* A writer's close may be among them. */
    for (activity *each = w->files; each && kind == FILE_EVENT_LOST; each = each->hh.next)
        each->news.writing = false;
    bool has_arrived =
        kind == FILE_EVENT_CLOSED || kind == FILE_EVENT_MOVED_IN || kind == FILE_EVENT_CREATED;
    bool is_library = strncmp(happened->name, "lib", 3) == 0 && strstr(happened->name, ".so");
    w->retry |= has_arrived && is_library;
    schedule(w, now + (file && file->news.writing ? WRITER_PATIENCE : SETTLE));
}

static bool hold_back(void *data, const char *path, bool vanished)
{
    watcher *w = data;
    int64_t now = clock_ns();
    activity *file = activity_of(w, path, vanished);
    if (!file)
        return false;
    if (vanished && file->build_failed)
        return true;
    if (vanished && !file->news.vanished_at)
        file->news.vanished_at = now;
    int64_t until = vanished             ? file->news.vanished_at + VANISH_GRACE
                    : file->news.writing ? file->news.written_at + WRITER_PATIENCE
                                         : 0;
    if (until > now)
        schedule(w, until);
    return until > now;
}

static file_news news_heard(void *data, const char *path, bool is_gone)
{
    activity *file = activity_of(data, path, is_gone);
    if (file && is_gone && !file->news.vanished_at)
        file->news.vanished_at = clock_ns();
    return file ? file->news : (file_news){0};
}

static void wait_for_ini(watcher *w, const char *path)
{
    int64_t now = clock_ns();
    if (!w->ini_held_since)
        w->ini_held_since = now;
    /* Looks soon at first: the kernel counts a writer for a moment after telling of its close. */
    int64_t waited = now - w->ini_held_since;
    schedule(w, now + SETTLE + (waited < WRITER_PATIENCE ? waited / 2 : WRITER_PATIENCE));
    if (waited < 2 * WRITER_PATIENCE || w->has_told_of_ini)
        return;
    w->has_told_of_ini = true;
    tenon_log(TENON_LOG_WARNING, "%s is still being written; it is applied once it is closed",
              path);
}

/* Reads the ini files into `w->attempt`. Events are taken before as well as after, so that those
 * of a finished edit are not thought to have come during the reading. */
static tenon_status read_watched(watcher *w, const config *old, const char **unsettled)
{
    file_events_read(&w->events, notice, w);
    int64_t read_at = clock_ns();
    config_release(w->attempt);
    tenon_status status = config_attempt_again(old, &w->attempt);
    error_record *saved = error_save();
    file_events_read(&w->events, notice, w);
    *unsettled = config_unsettled_file(old, w->attempt, read_at, (ini_witness){news_heard, w});
    if (*unsettled) {
        wait_for_ini(w, *unsettled);
    } else {
        w->ini_held_since = 0;
        w->has_told_of_ini = false;
    }
    error_restore(saved);
    return status;
}

static tenon_status read_when_settled(void *data, const config *old, config **fresh)
{
    watcher *w = data;
    const char *unsettled;
    tenon_status status = read_watched(w, old, &unsettled);
    *fresh = unsettled ? NULL : config_retain(w->attempt);
    return unsettled ? TENON_OK : status;
}

/* Without a watcher, a file is known to be gone only since the request began to wait. */
static file_news news_unwatched(void *data, const char *path, bool is_gone)
{
    (void)path, (void)is_gone;
    const int64_t *waiting_since = data;
    return (file_news){.vanished_at = *waiting_since ? *waiting_since : clock_ns()};
}

static tenon_status wait_or_refuse(const char *unsettled, int64_t read_at, int64_t *waiting_since)
{
    if (!*waiting_since)
        *waiting_since = clock_ns();
    if (read_at <= *waiting_since + REQUEST_PATIENCE)
        return TENON_WOULD_WAIT;
    return error_set(TENON_ERROR_CONFIG, "%s is still being written; %s once it is closed",
                     unsettled, current ? "it is applied" : "rescan");
}

static tenon_status read_on_request(void *waiting_since, const config *old, config **fresh)
{
    int64_t read_at = clock_ns();
    const char *unsettled;
    config *attempt;
    tenon_status status;
    if (current) {
        status = read_watched(current, old, &unsettled);
        attempt = config_retain(current->attempt);
    } else {
        status = config_attempt_again(old, &attempt);
        unsettled = config_unsettled_file(old, attempt, read_at,
                                          (ini_witness){news_unwatched, waiting_since});
    }
    if (unsettled)
        status = wait_or_refuse(unsettled, read_at, waiting_since);
    *fresh = unsettled ? NULL : config_retain(attempt);
    config_release(attempt);
    return status;
}

tenon_status watch_rescan_now(int64_t *waiting_since, catalogue **before_first_try)
{
    return host_rescan((scan_options){true, NULL, read_on_request, waiting_since},
                       before_first_try);
}

/* What is left is what a later rescan must still know. */
static void forget_settled(watcher *w, bool all)
{
    int64_t now = clock_ns();
    activity *file, *next;
    for (size_t i = 0; !all && w->files && i < catalogue_current()->entries.count; i++) {
        const entry *e = &catalogue_current()->entries.items[i];
        if (!e->file->source && (file = activity_of(w, e->file->path, false)))
            file->unfinished = file->news.written_at && (e->rejected || file->build_failed);
    }
    HASH_ITER (hh, w->files, file, next) {
        bool unfinished = file->unfinished;
        file->unfinished = false;
        /* No event tells of a file that comes back with its folder. */
        if (file->news.vanished_at && access(file->path, F_OK) == 0)
            note_return(file);
        bool is_ini = w->attempt && config_file_at(w->attempt, file->path);
        bool is_awaited =
            (file->news.writing && file->news.written_at + INI_WRITER_PATIENCE > now) ||
            (file->news.vanished_at && file->news.vanished_at + 2 * VANISH_GRACE > now);
        if (!all && (unfinished || is_awaited || is_ini))
            continue;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the head has no predecessor */
        HASH_DELETE(hh, w->files, file);
        free(file);
    }
}

static void watch_config(watcher *w, const config *c)
{
    EACH (place, c->consulted)
        file_events_watch(&w->events, place->path, place->is_directory);
    EACH (directory, c->directories)
        file_events_watch(&w->events, directory->text, true);
}

static void watch_entry(watcher *w, const entry *e)
{
    if (e->origin.requested)
        file_events_watch(&w->events, e->file->path, false);
    EACH (library, e->file->object.libraries)
        file_events_watch(&w->events, library->path, false);
}

static void add_watches(watcher *w, const config *c, const catalogue *known)
{
    int error_before = w->events.error;
    file_events_begin_watches(&w->events);
    watch_config(w, c);
    /* What a refused edit lacks may yet be supplied. */
    if (w->attempt && (!config_same(w->attempt, c) || w->attempt->text_hash != c->text_hash))
        watch_config(w, w->attempt);
    for (size_t i = 0; known && i < known->entries.count; i++)
        watch_entry(w, &known->entries.items[i]);
    /* Something may have changed there before it was watched. */
    if (file_events_end_watches(&w->events) && w->following)
        schedule(w, clock_ns() + SETTLE);
    w->following = true;
    if (w->events.error && !error_before)
        tenon_log(TENON_LOG_ERROR,
                  "some changes will go unnoticed: cannot add a watch (%s); raise "
                  "fs.inotify.max_user_watches",
                  strerror(w->events.error));
}

static void retry_after_shortage(watcher *w)
{
    unsigned shortages = shortages_so_far();
    if (shortages == w->shortages) {
        w->retry_pause = w->retry ? w->retry_pause : 0;
        return;
    }
    w->shortages = shortages;
    w->retry = true;
    w->retry_pause = w->retry_pause ? 2 * w->retry_pause : SHORTEST_RETRY;
    if (w->retry_pause > LONGEST_RETRY)
        w->retry_pause = LONGEST_RETRY;
    schedule(w, clock_ns() + w->retry_pause);
}

void watch_follow_catalogue(void)
{
    const catalogue *known = catalogue_current();
    if (!current || !known)
        return;
    error_record *saved = error_save();
    add_watches(current, known->config, known);
    retry_after_shortage(current);
    /* A change on request may have loaded a file that the watcher remembers as unfinished. */
    if (!current->due && !current->scanning)
        forget_settled(current, false);
    error_restore(saved);
}

static tenon_status step(watcher *w)
{
    ASSERT(is_changing_thread());
    file_events_read(&w->events, notice, w);
    if (!w->due || w->due > clock_ns())
        return TENON_OK;
    w->due = 0;
    file_events_set_alarm(&w->events, 0);
    bool retry = w->retry;
    w->retry = false;
    w->scanning = true;
    tenon_status status =
        host_rescan((scan_options){retry, hold_back, read_when_settled, w}, &w->before_first_try);
    watch_follow_catalogue();
    w->scanning = false;
    forget_settled(w, false);
    if (status != TENON_WOULD_WAIT)
        return status;
    schedule(w, clock_ns() + TIME_GIVEN_WAY);
    return TENON_OK;
}

tenon_status watch_step(void)
{
    if (current)
        return step(current);
    return error_set(TENON_ERROR_USAGE,
                     "nothing is being watched; start with TENON_WATCH_DESCRIPTOR");
}

int tenon_watch_descriptor(void)
{
    return __atomic_load_n(&public_descriptor, __ATOMIC_RELAXED);
}

static void free_watcher(watcher *w)
{
    forget_settled(w, true);
    file_events_close(&w->events);
    config_release(w->attempt);
    catalogue_release(w->before_first_try);
    free(w);
}

static void take_turn(void *argument)
{
    watcher *w = argument;
    long_lock_take(&change_lock);
    w->has_ended = current != w;
    if (!w->has_ended)
        step(w);
    change_end_after_clean_up(&(int64_t){CLEAN_UP_PATIENCE});
}

static void *run_watcher(void *argument)
{
    watcher *w = argument;
    while (!w->has_ended) {
        poll(&(struct pollfd){w->events.ready, POLLIN, 0}, 1, -1);
        tenon_run_with_signals(take_turn, w);
    }
    free_watcher(w);
    return NULL;
}

tenon_status watch_prepare(tenon_watch how, const config *c)
{
    if (current && how == TENON_WATCH_DESCRIPTOR && current->threaded)
        return error_set(TENON_ERROR_CONFIG, "the host is already watching on a thread of its own");
    if (current || (how == TENON_WATCH_AS_CONFIGURED && !c->watch.value))
        return TENON_OK;
    watcher *w = calloc(1, sizeof *w);
    if (!w)
        return error_no_memory();
    w->threaded = how != TENON_WATCH_DESCRIPTOR;
    w->shortages = shortages_so_far();
    if (!file_events_open(&w->events) ||
        (w->threaded && !start_background_thread(&w->thread, run_watcher, w, "tenon-watch"))) {
        error_set(TENON_ERROR_SYSTEM,
                  "cannot watch for changes: %s; see fs.inotify.max_user_instances and "
                  "the limits on open files and threads",
                  strerror(errno));
        free_watcher(w);
        return tenon_error_kind();
    }
    current = w;
    lost_at_fork = TENON_WATCH_AS_CONFIGURED;
    add_watches(w, c, NULL);
    if (catalogue_current())
        schedule(w, clock_ns());
    __atomic_store_n(&public_descriptor, w->threaded ? -1 : w->events.ready, __ATOMIC_RELAXED);
    return TENON_OK;
}

bool watch_is_wanted(void)
{
    return current || lost_at_fork != TENON_WATCH_AS_CONFIGURED;
}

tenon_status watch_resume(void)
{
    if (lost_at_fork == TENON_WATCH_AS_CONFIGURED)
        return TENON_OK;
    return watch_prepare(lost_at_fork, catalogue_current()->config);
}

ended_watch watch_detach(void)
{
    watcher *w = current;
    current = NULL;
    lost_at_fork = TENON_WATCH_AS_CONFIGURED;
    __atomic_store_n(&public_descriptor, -1, __ATOMIC_RELAXED);
    if (w && w->threaded) {
        schedule(w, 1);
        return (ended_watch){true, w->thread};
    }
    if (w)
        free_watcher(w);
    return (ended_watch){0};
}

void watch_end(ended_watch ended)
{
    if (!ended.has_thread)
        return;
    if (pthread_equal(ended.thread, pthread_self()) || is_changing_thread())
        pthread_detach(ended.thread);
    else
        pthread_join(ended.thread, NULL);
}

/* The thread is gone, and the descriptors are the parent's. A hook that forks returns into the
 * scan, which still needs the watcher. */
static void stop_watching_in_child(void)
{
    if (current && !current->scanning) {
        tenon_watch how = current->threaded ? TENON_WATCH_THREAD : TENON_WATCH_DESCRIPTOR;
        current->threaded = false;
        watch_detach();
        lost_at_fork = how;
    }
}

AT_LIBRARY_LOAD static void prepare_watching(void)
{
    on_fork_in_child(stop_watching_in_child);
}
