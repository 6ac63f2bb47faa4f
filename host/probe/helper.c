/* The helper's side of the probe. It never unloads anything: the host replaces it instead. */
#include "base/clock.h"
#include "base/error.h"
#include "base/shortage.h"
#include "files/manifest.h"
#include "os/dynamic.h"
#include "probe/protocol.h"
#include "probe/stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool receive(void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(PROCESS_SOCKET, (char *)data + done, size - done, 0);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool transmit(const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(PROCESS_SOCKET, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent >= 0)
            done += (size_t)sent;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static bool reply(probe_reply head, const char *data, size_t size)
{
    head.magic = PROBE_MAGIC;
    head.size = (uint32_t)size;
    head.cause_size = (uint32_t)error_cause_size();
    return transmit(&head, sizeof head) && transmit(data, size);
}

/* Gives threads that a plugin has just started the time to crash, and says whether any are left. */
static bool outlast_threads(long before, uint32_t limit_ms)
{
    for (uint32_t waited = 0; process_count_threads() > before; waited++) {
        if (waited == limit_ms)
            return true;
        sleep_ns(MILLISECONDS(1));
    }
    return false;
}

static pid_t helper;

/* What becomes of a thread that reaches the application's code. */
enum { WAITS_FOR_GOOD, FAILS, STOPS_THE_TRIAL };
static atomic_int at_application;
static _Thread_local bool has_met_application;

static void wait_for_good(void)
{
    for (;;)
        pause();
}

/* What a hook would do with the application's answer cannot be known here. Whichever thread takes
 * STOPS_THE_TRIAL away gives the reply. */
static void meet_application(void)
{
    int found = STOPS_THE_TRIAL;
    if (getpid() != helper)
        _exit(0);
    if (atomic_compare_exchange_strong(&at_application, &found, WAITS_FOR_GOOD)) {
        reply((probe_reply){.answer = PROBE_STOPPED, .detail = gettid() != helper}, NULL, 0);
        _exit(0);
    }
    if (found == WAITS_FOR_GOOD)
        wait_for_good();
    has_met_application = true;
}

static probe_guest guest_in(const probe_request *request, const char *texts)
{
    const char *settings = texts + request->path_size, *subject = settings + request->settings_size;
    return (probe_guest){
        .path = texts, settings, request->settings_size, request->subject_size ? subject : NULL};
}

static probe_answer load_stand_in(probe_guest guest, const char *encoded, size_t size,
                                  probe_loader load)
{
    guest.info = stand_in_decode(encoded, size, &guest.declared);
    return guest.info ? load(&guest) : PROBE_DECLINED;
}

static bool declare(const probe_request *request, const char *texts, probe_loader load)
{
    probe_guest guest = guest_in(request, texts);
    const char *declarations = guest.settings + guest.settings_size;
    guest.instance = NULL;
    probe_answer answer = load_stand_in(guest, declarations, request->subject_size, load);
    const char *message = answer == PROBE_DONE ? "" : tenon_error_message();
    return reply((probe_reply){.answer = answer}, message, strlen(message));
}

static probe_answer load_without_code(const probe_guest *guest, probe_loader load)
{
    manifest *m = manifest_of(guest->info);
    text_buffer encoded = {0};
    probe_answer answer = m && stand_in_encode(guest->info, m, false, &encoded)
                              ? load_stand_in(*guest, encoded.items, encoded.count, load)
                              : PROBE_DECLINED;
    free(encoded.items);
    manifest_release(m);
    return answer;
}

static bool serve(const probe_request *request, const char *path, probe_loader load)
{
    at_application = request->stops_at_application ? STOPS_THE_TRIAL : FAILS;
    long threads = request->linger_ms ? process_count_threads() : 0;
    void *handle;
    char *encoded = NULL;
    size_t size = 0;
    unsigned shortages = shortages_so_far();
    if (request->task == PROBE_DESCRIBE_LAZILY)
        dynamic_preload_lazily(path);
    const tenon_plugin_info *plugin = dynamic_open(path, "tenon_plugin", &handle);
    probe_reply head = {.answer = PROBE_DONE};
    if (!plugin) {
        bool is_short = tenon_error_kind() == TENON_ERROR_MEMORY || shortages_so_far() != shortages;
        head.answer = handle ? PROBE_INVALID : is_short ? PROBE_SHORT : PROBE_UNLOADED;
    } else if (request->task == PROBE_RUN_LOAD_HOOK || request->task == PROBE_STAND_IN) {
        probe_guest guest = guest_in(request, path);
        guest.info = plugin;
        has_met_application = false;
        head.answer =
            request->task == PROBE_STAND_IN ? load_without_code(&guest, load) : load(&guest);
        if (head.answer != PROBE_DONE && has_met_application)
            head.answer = PROBE_REBUFFED;
    } else {
        head.libraries = dynamic_libraries_of(handle);
        if (manifest_encode(plugin, &encoded, &size) != TENON_OK)
            head.answer = PROBE_INVALID;
    }
    /* A plugin that forked returns here twice. */
    bool served = getpid() == helper;
    if (served) {
        head.detail = request->linger_ms && outlast_threads(threads, request->linger_ms);
        if (atomic_exchange(&at_application, WAITS_FOR_GOOD) == WAITS_FOR_GOOD)
            wait_for_good();
        const char *message = head.answer == PROBE_DONE ? NULL : tenon_error_message();
        served = message ? reply(head, message, strlen(message)) : reply(head, encoded, size);
    }
    free(encoded);
    return served;
}

int probe_serve(probe_loader load)
{
    helper = getpid();
    stand_ins_call(meet_application);
    fcntl(PROCESS_SOCKET, F_SETFD, FD_CLOEXEC);
    bool serving = reply((probe_reply){.answer = PROBE_READY}, NULL, 0);
    for (probe_request request; serving && receive(&request, sizeof request);) {
        size_t size = request.path_size + request.settings_size + request.subject_size;
        char *texts = malloc(size);
        serving = texts && receive(texts, size) &&
                  (request.task == PROBE_DECLARE ? declare : serve)(&request, texts, load);
        free(texts);
    }
    return serving ? 0 : 1;
}
