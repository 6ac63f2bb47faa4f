/* Nothing tells a call's helper thread, which must be let in, from a new caller, which must not or
 * the gates would never drain. Time does: a helper's call is shorter than the call that waits for
 * it. So a call is let in if the oldest one inside has already lasted twice as long as this one is
 * expected to. The longest calls then end first, and the shorter ones after them. */
#include "runtime/gate.h"

#include "base/error.h"
#include "os/threads.h"

#include <unistd.h>
#include <utlist.h>

enum {
    LOOK_EVERY = MICROSECONDS(50),
    LONG_CALL = MILLISECONDS(1), /* shorter ones are simply waited for */
    STANDSTILL = MILLISECONDS(20),
    FUNCTIONS_TIMED = 64
};

/* Under LOCK_THREADS. */
static struct {
    enum { OPEN, DRAINING, SHUT } phase;
    gate *list;
    uint64_t closing;    /* counts them */
    pid_t closer;        /* the changing thread */
    bool is_blocked;     /* a call inside is waiting for the changing thread */
    int64_t oldest_call; /* how long it has been inside, at the last look */
    int64_t last_moved;  /* when a long call last left, or a guess was last made */
    int64_t guesses_end; /* after which only calls that are known to be short are let in */
    struct timing {
        uintptr_t function;
        int64_t longest;
    } timings[FUNCTIONS_TIMED];
} gates;

void gate_add_entrance(gate *g, entrance *e)
{
    lock(LOCK_THREADS);
    DL_APPEND(g->entrances, e);
    unlock(LOCK_THREADS);
}

void gate_remove_entrance(gate *g, entrance *e)
{
    lock(LOCK_THREADS);
    DL_DELETE(g->entrances, e);
    unlock(LOCK_THREADS);
}

static bool leads_inside(uintptr_t pin, const gate *g)
{
    const entrance *e = NULL;
    if (!(pin & PIN_GUARD))
        DL_SEARCH_SCALAR(g->entrances, e, pin, pin);
    return e || pin == gate_pin(g);
}

static void set_closed(gate *list, bool closed)
{
    for (gate *g = list; g; g = g->next) {
        __atomic_store_n(&g->closed, closed, __ATOMIC_SEQ_CST);
        for (const entrance *e = g->entrances; e; e = e->next)
            e->review(e);
    }
}

/* The closed gate that the thread is inside, or NULL; and the call that took it there. */
static const gate *gate_around(const thread_pins *t, const uintptr_t *apart_from,
                               uintptr_t *function)
{
    size_t at = 0;
    uintptr_t before = 0;
    for (uintptr_t pin; (pin = pins_next(t, &at)); before = pin) {
        if (apart_from == (at > 1 ? &t->more[at - 2].value : t->first))
            continue;
        for (const gate *g = gates.list; g; g = g->next) {
            if (!leads_inside(pin, g))
                continue;
            *function = pin & PIN_GUARD ? before : pin;
            return g;
        }
    }
    return NULL;
}

/* Past FUNCTIONS_TIMED functions, the rest share the last place. */
static int64_t *longest_call_of(uintptr_t function)
{
    struct timing *timing = gates.timings;
    while (timing < gates.timings + FUNCTIONS_TIMED - 1 && timing->function &&
           timing->function != function)
        timing++;
    timing->function = function;
    return &timing->longest;
}

static gate_visit *visit_of(thread_pins *t)
{
    if (t->visit.closing != gates.closing)
        t->visit = (gate_visit){.closing = gates.closing};
    return &t->visit;
}

static void begin_visit(gate_visit *visit, uintptr_t function, int64_t now)
{
    *visit = (gate_visit){gates.closing, function, .since = now, .is_inside = true};
}

static void time_visit(gate_visit *visit, bool has_ended, int64_t now)
{
    visit->length = now - visit->since;
    visit->is_inside = !has_ended;
    int64_t *longest = longest_call_of(visit->function);
    if (visit->length > *longest)
        *longest = visit->length;
    if (has_ended && visit->length > LONG_CALL)
        gates.last_moved = now;
}

static bool is_worth_letting_in(const gate_visit *last, uintptr_t function, int64_t now)
{
    if (gates.phase != DRAINING || gates.oldest_call < LONG_CALL)
        return false;
    bool is_known = last->since && last->function == function;
    if (gates.oldest_call > 2 * (is_known ? last->length : *longest_call_of(function)))
        return true;
    /* A function that fans out to itself looks long from every side, so somebody has to try. */
    if (is_known || now > gates.guesses_end || now - gates.last_moved < STANDSTILL)
        return false;
    gates.last_moved = now;
    return true;
}

bool gates_let_through(const uintptr_t *pin)
{
    if (is_changing_thread())
        return true;
    uintptr_t function;
    lock(LOCK_THREADS);
    gate_visit *visit = visit_of(this_thread_pins);
    bool may_pass = gates.phase == OPEN || gate_around(this_thread_pins, pin, &function);
    if (!may_pass && visit->has_pass && gates.phase == DRAINING) {
        begin_visit(visit, visit->function, clock_ns());
        may_pass = true;
    }
    visit->has_pass = false;
    unlock(LOCK_THREADS);
    return may_pass;
}

/* An upgrade hook, or the destructor of the state that it replaces, may end a thread of its own. */
static bool is_joined_by_hook(int64_t now, int64_t *next_look)
{
    if (gates.phase != SHUT || now < *next_look)
        return false;
    *next_look = now + STANDSTILL;
    pid_t closer = gates.closer;
    unlock(LOCK_THREADS);
    int cancellation = cancellation_postpone();
    bool is_joined = thread_is_joining_me(closer);
    cancellation_resume(cancellation);
    lock(LOCK_THREADS);
    return is_joined;
}

tenon_status gate_wait(const gate *g, uintptr_t function)
{
    CHECKPOINT("gate: a call is about to wait");
    waiting w;
    waiting_begin(&w, &change_lock.holder);
    bool is_hopeless = false, is_joined = false;
    int64_t next_look = clock_ns() + STANDSTILL;
    lock(LOCK_THREADS);
    /* A later closing may include a gate that this thread is inside, so it must try again first. */
    for (uint64_t closing = gates.closing; g->closed && gates.closing == closing && !is_hopeless;) {
        int64_t now = clock_ns();
        uintptr_t unused;
        gate_visit *visit = visit_of(this_thread_pins);
        if (gate_around(this_thread_pins, NULL, &unused))
            break;
        if (visit->is_inside)
            time_visit(visit, true, now);
        visit->has_pass = is_worth_letting_in(visit, function, now);
        if (visit->has_pass) {
            visit->function = function;
            break;
        }
        if (!lock_wait(LOCK_THREADS, now + DEADLOCK_CHECK_NS)) {
            is_joined = is_joined_by_hook(now, &next_look);
            is_hopeless = is_joined || waiting_is_hopeless(&w);
        }
    }
    unlock(LOCK_THREADS);
    waiting_end(&w);
    if (!is_hopeless)
        return TENON_OK;
    if (is_joined)
        return error_set(
            TENON_ERROR_UNAVAILABLE,
            "its plugin is being upgraded, and the upgrade is waiting for this thread to end");
    return error_set(TENON_ERROR_USAGE, "%s",
                     change_is_orphaned()
                         ? "this process was forked in the middle of the plugin's upgrade"
                         : "this thread holds a plugin's state, which an upgrade hook on another "
                           "is waiting for; unlock it and call again");
}

bool gate_has_me_inside(const gate *g)
{
    size_t at = 0;
    bool is_inside = false;
    lock(LOCK_THREADS);
    for (uintptr_t pin; this_thread_pins && (pin = pins_next(this_thread_pins, &at));)
        is_inside |= leads_inside(pin, g);
    unlock(LOCK_THREADS);
    return is_inside;
}

static bool is_this_thread_inside(void)
{
    uintptr_t function;
    lock(LOCK_THREADS);
    bool is_inside = this_thread_pins && gate_around(this_thread_pins, NULL, &function);
    unlock(LOCK_THREADS);
    return is_inside;
}

void gates_note_waiting_elsewhere(void)
{
    uintptr_t function;
    lock(LOCK_THREADS);
    gates.is_blocked |= this_thread_pins && gate_around(this_thread_pins, NULL, &function);
    unlock(LOCK_THREADS);
}

/* Gives a gate that has a call inside, or NULL. */
static const gate *look_inside(int64_t now)
{
    const gate *busy = NULL;
    gates.oldest_call = 0;
    for (thread_pins *t = pins_of_all_threads(); t; t = t->next) {
        uintptr_t function;
        const gate *around = gate_around(t, NULL, &function);
        gate_visit *visit = visit_of(t);
        if (around && !visit->is_inside && !visit->has_pass)
            begin_visit(visit, function, now);
        if (visit->is_inside)
            time_visit(visit, !around, now);
        if (!around)
            continue;
        busy = around;
        gates.is_blocked |= __atomic_load_n(&t->thread->awaits_change_lock, __ATOMIC_RELAXED);
        if (visit->length > gates.oldest_call)
            gates.oldest_call = visit->length;
    }
    return busy;
}

/* Says whether every thread now sees them closed. */
static bool close_all(gate *list, int64_t deadline_ns)
{
    int64_t now = clock_ns();
    lock(LOCK_THREADS);
    ASSERT(is_changing_thread() && gates.phase == OPEN);
    gates = (__typeof__(gates)){DRAINING,          list,
                                gates.closing + 1, gettid(),
                                .last_moved = now, .guesses_end = now + (deadline_ns - now) / 2};
    set_closed(list, true);
    bool is_seen = pins_synchronise();
    unlock(LOCK_THREADS);
    return is_seen;
}

/* Whoever passes a closed gate takes LOCK_THREADS after pinning it, so one barrier is enough. */
drain_result gates_shut(gate *list, int64_t deadline_ns, const gate **busy)
{
    *busy = list;
    if (!close_all(list, deadline_ns)) {
        pins_explain_refused_barrier();
        return GATES_BROKEN;
    }
    change_set_awaits_calls(is_this_thread_inside);
    bool is_blocked = false;
    for (;; sleep_ns(LOOK_EVERY)) {
        CHECKPOINT("gate: closed, and about to look for calls");
        int64_t now = clock_ns();
        lock(LOCK_THREADS);
        *busy = look_inside(now);
        is_blocked = gates.is_blocked;
        if (!*busy)
            gates.phase = SHUT;
        unlock(LOCK_THREADS);
        if (!*busy || is_blocked || now > deadline_ns)
            break;
    }
    change_set_awaits_calls(NULL);
    return !*busy ? GATES_SHUT : is_blocked ? GATES_BLOCKED : GATES_TIMED_OUT;
}

static void open_all(void)
{
    lock(LOCK_THREADS);
    set_closed(gates.list, false);
    gates.list = NULL;
    gates.phase = OPEN;
    lock_wake(LOCK_THREADS);
    unlock(LOCK_THREADS);
}

void gates_open(void)
{
    ASSERT(is_changing_thread());
    if (!gates.list)
        return;
    CHECKPOINT("gate: about to open");
    open_all();
}

/* Until they are shut, nothing has been converted. */
static void open_unless_shut(void)
{
    if (gates.phase == DRAINING)
        open_all();
}

AT_LIBRARY_LOAD static void prepare_gates(void)
{
    on_fork_in_child(open_unless_shut);
}
