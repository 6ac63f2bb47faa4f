#include "probe/client.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/shortage.h"
#include "os/dynamic.h"
#include "os/loaded.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FILES_PER_HELPER = 200, /* dlopen takes longer with each object already loaded */
    LINGER_MS = 150,
    MIN_START_UP_MS = 5000
};

/* One thing to ask of the helper. */
typedef struct question {
    probe_task task;
    shared_object *object;
    const text_buffer *settings;
    probe_manner manner;
    const char *subject; /* see probe_request */
    size_t subject_size;
} question;

int start_loading_program(process *p, const char *name)
{
    char program[PATH_MAX + 16];
    snprintf(program, sizeof program, "%s/%s", library_folder(), name);
    char *search = NULL;
    if (loaded_program_rpath() && !(search = dynamic_search_variable(true)))
        return ENOMEM;
    int failure = process_start(p, program, search);
    free(search);
    if (failure)
        error_set(failure == ENOMEM ? TENON_ERROR_MEMORY : TENON_ERROR_SYSTEM,
                  "the %s %s cannot be started: %s", name, program, strerror(failure));
    return failure;
}

void probe_stop(probe *p)
{
    process_stop(&p->helper.process);
    p->helper = (probe_helper){0};
    p->helpers_stopped++;
}

void probe_stop_if_crowded(probe *p)
{
    if (p->helper.files >= FILES_PER_HELPER)
        probe_stop(p);
}

/* Stands in for the last reply of a helper that had no time for one. */
static probe_reply ask_the_system(const process *helper)
{
    siginfo_t how = process_await_end(helper);
    probe_answer answer = !how.si_pid                 ? PROBE_READY
                          : how.si_code == CLD_EXITED ? PROBE_EXITED
                                                      : PROBE_SIGNALLED;
    return (probe_reply){.answer = answer, .detail = (uint32_t)how.si_status};
}

static void describe_death(const process *helper, probe_reply reply, char *text, size_t size)
{
    if (reply.magic != PROBE_MAGIC || reply.answer < PROBE_SIGNALLED)
        reply = ask_the_system(helper);
    bool is_known =
        reply.answer >= PROBE_SIGNALLED &&
        process_describe_end(reply.answer == PROBE_SIGNALLED, (int)reply.detail, text, size);
    if (!is_known)
        snprintf(text, size, "ended the process or broke its descriptors");
}

static void explain_loss(probe *p, transfer state, probe_reply reply, probe_task task)
{
    process *helper = &p->helper.process;
    bool hung = state == TRANSFER_TIMED_OUT;
    if (hung)
        snprintf(p->death, sizeof p->death, "hung (timed out after %lld ms)",
                 (long long)p->timeout_ms);
    else
        describe_death(helper, reply, p->death, sizeof p->death);
    process_read_errors(helper);
    p->complaints = printed_complaints(helper);
    if (p->helper.is_ready)
        error_set(TENON_ERROR_LOAD, "it %s", p->death);
    else
        error_set(TENON_ERROR_SYSTEM, "the probe %s/probe %s", library_folder(), p->death);
    quotation words = printed_last_words(helper);
    if (*words.text)
        error_append(" after printing \"%s\"", words.text);
    if (p->helper.is_ready)
        error_append(" when it was loaded in the probe; fix its %s%s",
                     task == PROBE_RUN_LOAD_HOOK ? "load hook" : "constructors",
                     hung ? ", or raise probe_timeout" : "");
    else
        error_append(" as it started");
}

static transfer receive_reply(process *helper, probe_reply *reply)
{
    transfer state = process_receive(helper, reply, sizeof *reply);
    bool is_answer = reply->magic == PROBE_MAGIC && reply->answer < PROBE_SIGNALLED &&
                     reply->size <= MAX_PROBE_REPLY;
    return state == TRANSFER_DONE && !is_answer ? TRANSFER_BROKEN : state;
}

static transfer converse(probe *p, const question *q, probe_reply *reply)
{
    process *helper = &p->helper.process;
    transfer state;
    if (!p->helper.is_ready) {
        int64_t patience_ms = p->timeout_ms > MIN_START_UP_MS ? p->timeout_ms : MIN_START_UP_MS;
        helper->deadline_ns = clock_ns() + MILLISECONDS(patience_ms);
        if ((state = receive_reply(helper, reply)) != TRANSFER_DONE)
            return state;
        p->helper.is_ready = true;
    }
    const char *path = q->object->copy.path;
    bool may_start_threads = q->object->starts_threads || q->object->libraries.count;
    bool lingers = may_start_threads && q->manner != PROBE_REPEATING;
    probe_request request = {
        q->task,          lingers ? LINGER_MS : 0,
        strlen(path) + 1, q->settings->count,
        q->subject_size,  q->task == PROBE_RUN_LOAD_HOOK && q->manner != PROBE_REPEATING};
    p->helper.has_threads |= may_start_threads && !lingers;
    helper->tail_size = 0;
    helper->deadline_ns = clock_ns() + MILLISECONDS(p->timeout_ms + 2 * request.linger_ms);
    char message[sizeof request + PATH_MAX];
    memcpy(mempcpy(message, &request, sizeof request), path, request.path_size);
    state = process_send(helper, message, sizeof request + request.path_size);
    if (state == TRANSFER_DONE)
        state = process_send(helper, q->settings->items, q->settings->count);
    if (state == TRANSFER_DONE)
        state = process_send(helper, q->subject, q->subject_size);
    return state == TRANSFER_DONE ? receive_reply(helper, reply) : state;
}

static probe_outcome unavailable(probe *p, int failure)
{
    if (shortage_note(failure)) {
        if (failure == ENOMEM)
            error_no_memory();
        else
            error_add_remedy("try again when that has passed, or set probe = no");
        return PROBE_POSTPONED;
    }
    if (access(THIS_PROGRAM, F_OK) != 0)
        error_append(" (it needs /proc, which is not mounted, or else LD_LIBRARY_PATH)");
    if (!p->has_warned)
        tenon_log(TENON_LOG_WARNING, "%s; plugins are loaded untried", tenon_error_message());
    p->has_warned = true;
    return PROBE_UNAVAILABLE;
}

/* Of a helper that ended as it started: an errno if that may pass, or else 0. The dynamic loader
 * gives no other account than its message, and the kernel kills when memory runs out. */
static int shortage_at_start(const probe *p)
{
    static const char *const signs[] = {"Too many open files", "Error 23",      "Error 24",
                                        "annot allocate",      "out of memory", "failed to map"};
    quotation words = printed_last_words(&p->helper.process);
    bool is_short = process_await_end(&p->helper.process).si_status == SIGKILL;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        is_short |= strstr(words.text, signs[i]) != NULL;
    return is_short ? EAGAIN : 0;
}

static probe_outcome lose_helper(probe *p, const question *q, transfer state, probe_reply reply)
{
    explain_loss(p, state, reply, q->task);
    /* Waiting out the limit twice is worth it only if another plugin could have had a part. */
    bool had_company = p->helper.has_threads || p->helper.libraries & q->object->traits.libraries;
    bool is_to_blame = q->manner == PROBE_ALONE || (state == TRANSFER_TIMED_OUT && !had_company);
    bool had_started = p->helper.is_ready;
    int failure = had_started ? 0 : state == TRANSFER_TIMED_OUT ? ETIMEDOUT : shortage_at_start(p);
    probe_stop(p);
    if (!had_started)
        return unavailable(p, failure);
    return is_to_blame ? PROBE_FATAL : PROBE_DISTURBED;
}

static void repeat_helpers_error(const char *message, probe_reply reply)
{
    size_t remedy_start = (size_t)reply.cause_size + strlen("; ");
    bool has_remedy = remedy_start < reply.size;
    error_set(TENON_ERROR_LOAD, "%.*s", (int)(has_remedy ? reply.cause_size : reply.size), message);
    if (has_remedy)
        error_add_remedy(message + remedy_start);
}

static probe_outcome ask(probe *p, const question *q, file_bytes *payload)
{
    int failure = probe_has_helper(p) ? 0 : start_loading_program(&p->helper.process, "probe");
    if (failure)
        return unavailable(p, failure);
    p->helper.files++;
    p->helper.has_private_libraries |= q->object->libraries.count > 0;
    bool had_threads = p->helper.has_threads;
    probe_reply reply = {0};
    transfer state = converse(p, q, &reply);
    if (state == TRANSFER_DONE && !(payload->data = calloc(reply.size + 1, 1))) {
        probe_stop(p);
        error_no_memory();
        return PROBE_REJECTED;
    }
    if (state == TRANSFER_DONE)
        state = process_receive(&p->helper.process, payload->data, payload->size = reply.size);
    if (state != TRANSFER_DONE)
        return lose_helper(p, q, state, reply);
    p->was_cut_short_by_a_thread = had_threads && reply.answer == PROBE_STOPPED && reply.detail;
    p->helper.has_threads |= reply.detail != 0;
    q->object->traits.libraries |= reply.libraries;
    p->helper.libraries |= q->object->traits.libraries;
    if (q->object->traits.libraries)
        process_read_errors(&p->helper.process);
    p->complaints = printed_complaints(&p->helper.process);
    if (reply.answer == PROBE_DONE)
        return PROBE_PASSED;
    if (reply.answer == PROBE_LACKING)
        return PROBE_HOOK_LACKING;
    if (reply.answer == PROBE_STOPPED)
        probe_stop(p);
    if (reply.answer == PROBE_STOPPED || reply.answer == PROBE_REBUFFED)
        return PROBE_CUT_SHORT;
    repeat_helpers_error((const char *)payload->data, reply);
    if (reply.answer == PROBE_SHORT)
        return unavailable(p, EAGAIN);
    if (reply.answer == PROBE_DECLINED)
        return PROBE_HOOK_FAILED;
    return reply.answer == PROBE_INVALID ? PROBE_REJECTED : PROBE_NOT_LOADED;
}

static probe_outcome ask_about_copy(probe *p, const question *q, file_bytes *payload)
{
    copy *made = &q->object->copy;
    for (int attempt = 0; attempt < 3; attempt++) {
        *payload = (file_bytes){0};
        unsigned shortages = shortages_so_far();
        if (copy_provide(q->object, NULL) != TENON_OK)
            return shortages_so_far() == shortages ? PROBE_REJECTED : PROBE_POSTPONED;
        probe_outcome outcome = ask(p, q, payload);
        bool vanished = outcome == PROBE_NOT_LOADED && copy_has_vanished(made);
        /* A descriptor for each of many plugins would pass the limit on open files. */
        if (vanished || made->kind == COPY_IN_MEMORY)
            copy_release(made, false);
        if (outcome != PROBE_PASSED) {
            free(payload->data);
            *payload = (file_bytes){0};
        }
        if (!vanished)
            return outcome;
    }
    return PROBE_REJECTED;
}

probe_outcome probe_describe(probe *p, probe_task task, shared_object *object, file_bytes *encoded)
{
    probe_stop_if_crowded(p);
    question q = {task, object, &(text_buffer){0},
                  .manner = p->helper.files ? PROBE_AMONG_OTHERS : PROBE_ALONE};
    /* Another plugin's library of the same name may stand in for its own. */
    bool may_clash = p->helper.has_private_libraries && object->libraries.count;
    probe_outcome outcome = ask_about_copy(p, &q, encoded);
    if (outcome == PROBE_DISTURBED || (outcome == PROBE_NOT_LOADED && may_clash)) {
        probe_stop(p);
        q.manner = PROBE_ALONE;
        outcome = ask_about_copy(p, &q, encoded);
    }
    return outcome;
}

probe_outcome probe_load(probe *p, probe_task task, shared_object *object,
                         const text_buffer *settings, probe_manner manner)
{
    file_bytes unwanted;
    const char *name = object->instance;
    question q = {task, object, settings, manner, name, name ? strlen(name) + 1 : 0};
    probe_outcome outcome = ask_about_copy(p, &q, &unwanted);
    free(unwanted.data);
    return outcome;
}

probe_outcome probe_declare(probe *p, const char *path, const text_buffer *declarations,
                            const text_buffer *settings)
{
    file_bytes unwanted = {0};
    shared_object none = {.path = path, .copy.path = (char *)path};
    question q = {PROBE_DECLARE,      &none, settings, PROBE_AMONG_OTHERS, declarations->items,
                  declarations->count};
    probe_outcome outcome = ask(p, &q, &unwanted);
    free(unwanted.data);
    return outcome;
}
