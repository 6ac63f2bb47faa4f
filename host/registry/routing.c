#include "registry/routing.h"

#include "base/clock.h"
#include "base/hot_path.h"
#include "registry/contest.h"
#include "registry/handle.h"
#include "registry/invoke.h"
#include "runtime/failure.h"
#include "runtime/upcalls.h"

#include <unistd.h>

/* A call that enters a plugin more often than this is some main loop. It would keep its caller on
 * one build for good, so each further entry is drawn and scored by itself. */
enum { ENTRIES_OF_ONE_DRAW = 100, MOST_DRAWS = 4 };

typedef struct draw {
    contest *contest;
    uint32_t serial;
    uint8_t side, entries; /* that have run */
    bool is_inside : 1, has_failed : 1, is_in_main_loop : 1;
} draw;

size_t routed_trials;

static THREAD_LOCAL struct {
    uint64_t random;
    bool is_open;
    uint8_t count, stripe;
    draw draws[MOST_DRAWS];
} mine;

static __attribute__((noinline)) void seed(void)
{
    static unsigned threads;
    mine.stripe = (uint8_t)__atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
    mine.random = ((uint64_t)clock_ns() ^ (uint64_t)gettid() << 40) * 0x9E3779B97F4A7C15U;
    mine.random = (mine.random ^ mine.random >> 32) * 0x9E3779B97F4A7C15U;
}

/* A linear congruential generator with Knuth's constants, of which the high half is used. */
ALWAYS_INLINE uint64_t after(uint64_t random)
{
    return random * 6364136223846793005U + 1442695040888963407U;
}

ALWAYS_INLINE side side_for(uint64_t random, uint64_t share)
{
    return random >> 32 < share ? SIDE_NEW : random >> 32 < 2 * share ? SIDE_CONTROL : SIDE_NEITHER;
}

ALWAYS_INLINE draw new_draw(contest *c)
{
    if (__builtin_expect(!mine.random, 0))
        seed();
    side drawn = side_for(mine.random, __atomic_load_n(&c->share, __ATOMIC_RELAXED));
    mine.random = after(mine.random);
    return (draw){c, __atomic_load_n(&c->serial, __ATOMIC_RELAXED), .side = (uint8_t)drawn};
}

ALWAYS_INLINE void score_draw(const draw *d)
{
    if (d->side != SIDE_NEITHER && d->entries &&
        d->serial == __atomic_load_n(&d->contest->serial, __ATOMIC_RELAXED))
        contest_count(d->contest, d->side, d->has_failed, mine.stripe);
}

/* A main loop outlasts trials, so it must make room for later ones. NULL if all are running. */
static __attribute__((noinline)) draw *replace_ended_draw(contest *c)
{
    for (draw *d = mine.draws; d < mine.draws + MOST_DRAWS; d++) {
        if (d->is_inside || __atomic_load_n(&d->contest->share, __ATOMIC_RELAXED))
            continue;
        score_draw(d);
        *d = new_draw(c);
        return d;
    }
    return NULL;
}

/* NULL if the call has reached too many trials to take part in another. */
ALWAYS_INLINE draw *draw_for(contest *c)
{
    draw *d = mine.draws;
    while (d < mine.draws + mine.count && d->contest != c)
        d++;
    if (d == mine.draws + MOST_DRAWS)
        return replace_ended_draw(c);
    if (d == mine.draws + mine.count) {
        mine.count++;
        *d = new_draw(c);
    } else if (d->entries >= (d->is_in_main_loop ? 1 : ENTRIES_OF_ONE_DRAW) && !d->is_inside) {
        score_draw(d);
        *d = new_draw(c);
        d->is_in_main_loop = true;
    }
    return d;
}

/* The body that serves stays pinned, so the rival runs as a call nested in it would. */
ALWAYS_INLINE tenon_status run_as_rival(const call *c, body *rival, tenon_status (*run)(call *))
{
    thread_pins *t = this_thread_pins;
    call inner = *c;
    CHECKPOINT("trial: has drawn the rival");
    uintptr_t *pin = inner.pin = pin_push(t, (uintptr_t)(inner.body = rival));
    if (!pin)
        return tenon_error_kind();
    bool is_still_on_trial = __atomic_load_n(&c->body->rival, __ATOMIC_SEQ_CST) == rival;
    tenon_status status = is_still_on_trial ? run(&inner) : TENON_UNMATCHED_;
    if (c->ran_in && status != TENON_UNMATCHED_)
        *c->ran_in = (build_label){.version = rival->build.version};
    if (pin_failed(pin)) {
        if (status == TENON_OK)
            tenon_release(*c->result);
        status = failure_collect(pin);
    }
    pin_pop(t, pin);
    return status;
}

ALWAYS_INLINE bool has_run(tenon_status status)
{
    return status != TENON_UNMATCHED_ && status != TENON_WOULD_WAIT;
}

/* If the rival cannot take the call and `is_last_resort`, the body that serves has it, unscored. */
ALWAYS_INLINE tenon_status run_drawn(call *c, body *rival, tenon_status (*run_own)(call *),
                                     tenon_status (*run_rival)(call *), bool is_last_resort)
{
    draw *d = draw_for(__atomic_load_n(&c->body->provider->contest, __ATOMIC_RELAXED));
    if (!d)
        return run_own(c);
    bool was_inside = d->is_inside;
    d->is_inside = true;
    bool is_rivals = d->side == SIDE_NEW && rival != &no_body;
    if (__builtin_expect(d->side == SIDE_NEW && !is_rivals && !was_inside, 0)) {
        d->has_failed = true;
        __atomic_store_n(&d->contest->missed, c->body->handle->name, __ATOMIC_RELEASE);
    }
    vigil *kept = was_inside ? NULL : vigil_begin(d->contest, d->side);
    tenon_status status = is_rivals ? run_as_rival(c, rival, run_rival) : run_own(c);
    vigil_end(kept);
    if (is_last_resort && is_rivals && status == TENON_UNMATCHED_) {
        d->side = SIDE_NEITHER;
        upcalls.trial_needs_a_look();
        status = run_own(c);
    }
    d->is_inside = was_inside;
    if (!was_inside && has_run(status)) {
        d->entries++;
        if (status != TENON_OK || pin_failed(c->pin)) {
            bool is_excused = failure_is_interruption(c->pin, status);
            d->entries -= is_excused;
            d->has_failed |= !is_excused;
        }
    }
    return status;
}

static __attribute__((noinline)) void score_draws(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        score_draw(&mine.draws[i]);
}

ALWAYS_INLINE tenon_status end_outermost(tenon_status status, uint64_t random_before,
                                         bool is_scored)
{
    /* The call will be made again, and a second draw would favour the side that took it at once. */
    if (__builtin_expect(!has_run(status), 0))
        mine.random = random_before;
    unsigned count = mine.count;
    mine.count = 0;
    mine.is_open = false;
    if (is_scored || count > 1)
        score_draws(count);
    return status;
}

ALWAYS_INLINE tenon_status route(call *c, tenon_status (*run_own)(call *),
                                 tenon_status (*run_rival)(call *), bool is_last_resort)
{
    body *rival = __atomic_load_n(&c->body->rival, __ATOMIC_ACQUIRE);
    bool is_outermost = !mine.is_open;
    uint64_t random_before = mine.random;
    mine.is_open = true;
    tenon_status status =
        rival ? run_drawn(c, rival, run_own, run_rival, is_last_resort) : run_own(c);
    return is_outermost ? end_outermost(status, random_before, true) : status;
}

static tenon_status run_as_usual(call *c)
{
    return invoke(c);
}

tenon_status routing_run(call *c, tenon_status (*run_rival)(call *))
{
    return route(c, run_as_usual, run_rival, true);
}

static tenon_status follow_alias(call *c)
{
    return c->call_other(c->body->alias_of, c->args, c->count, c->result, c->flags);
}

tenon_status routing_follow_alias(call *c)
{
    return route(c, follow_alias, follow_alias, false);
}

ALWAYS_INLINE tenon_status run_directly(call *c)
{
    tenon_packed direct = __atomic_load_n(&c->body->direct, __ATOMIC_SEQ_CST);
    return direct ? direct(c->body, c->args, c->count, c->result) : TENON_UNMATCHED_;
}

/* The rival's function may not be quick, and the long way finds that out. */
ALWAYS_INLINE tenon_status run_directly_as_flagged(call *c)
{
    bool may_run = !(c->flags & CALL_QUICK) || c->body->overloads->text->flags & FUNCTION_QUICK;
    return may_run ? run_directly(c) : TENON_UNMATCHED_;
}

ALWAYS_INLINE uintptr_t *pin_of_entry(void)
{
    return this_thread_pins->used ? pin_of_running_code() : &tenon_pin_;
}

static __attribute__((noinline)) tenon_status enter(call *c)
{
    c->pin = pin_of_entry();
    return route(c, run_directly, run_directly_as_flagged, false);
}

/* Gives the random number that it has used up. */
ALWAYS_INLINE uint64_t begin_outermost(contest *own, side drawn)
{
    uint64_t random = mine.random;
    mine.random = after(random);
    mine.is_open = true;
    mine.count = 1;
    mine.draws[0] = (draw){own, .side = (uint8_t)drawn, .is_inside = true};
    return random;
}

/* The draw is not left to be scored at the end, since this call is its only entry. */
ALWAYS_INLINE tenon_status enter_scored(call *c, body *rival, tenon_packed direct, contest *own,
                                        uint32_t serial, side drawn)
{
    uint64_t random = begin_outermost(own, drawn);
    vigil *kept = vigil_begin(own, drawn);
    tenon_status status = drawn == SIDE_NEW ? run_as_rival(c, rival, run_directly_as_flagged)
                                            : direct(c->body, c->args, c->count, c->result);
    vigil_end(kept);
    if (has_run(status) && mine.draws[0].side == drawn &&
        serial == __atomic_load_n(&own->serial, __ATOMIC_RELAXED)) {
        bool has_failed = status != TENON_OK || pin_failed(pin_of_entry());
        if (!has_failed || !failure_is_interruption(pin_of_entry(), status))
            contest_count(own, drawn, has_failed, mine.stripe);
    }
    return end_outermost(status, random, false);
}

/* A function for each side, since every branch on a random draw is mispredicted. */
static __attribute__((noinline)) tenon_status enter_as_new(call *c, body *rival, contest *own,
                                                           uint32_t serial)
{
    return enter_scored(c, rival, NULL, own, serial, SIDE_NEW);
}

static __attribute__((noinline)) tenon_status enter_as_control(call *c, tenon_packed direct,
                                                               contest *own, uint32_t serial)
{
    return enter_scored(c, NULL, direct, own, serial, SIDE_CONTROL);
}

/* Most calls are for neither side, and those need no `call` and few registers. */
ALWAYS_INLINE tenon_status enter_by_shortest_way(body *b, const tenon_value *args, size_t count,
                                                 tenon_value *result, unsigned flags)
{
    body *rival = __atomic_load_n(&b->rival, __ATOMIC_ACQUIRE);
    tenon_packed direct = __atomic_load_n(&b->direct, __ATOMIC_SEQ_CST);
    if (__builtin_expect(mine.is_open || !rival || rival == &no_body || !direct || !mine.random, 0))
        return enter(&(call){b, args, count, result, .flags = flags});
    contest *own = __atomic_load_n(&b->provider->contest, __ATOMIC_RELAXED);
    uint32_t serial = __atomic_load_n(&own->serial, __ATOMIC_RELAXED);
    side drawn = side_for(mine.random, __atomic_load_n(&own->share, __ATOMIC_RELAXED));
    if (drawn == SIDE_NEW)
        return enter_as_new(&(call){b, args, count, result, .flags = flags}, rival, own, serial);
    if (drawn == SIDE_CONTROL)
        return enter_as_control(&(call){b, args, count, result, .flags = flags}, direct, own,
                                serial);
    uint64_t random = begin_outermost(own, SIDE_NEITHER);
    return end_outermost(direct(b, args, count, result), random, false);
}

tenon_status routing_enter(void *target, const tenon_value *args, size_t count, tenon_value *result)
{
    return enter_by_shortest_way(target, args, count, result, 0);
}

tenon_status routing_enter_quickly(void *target, const tenon_value *args, size_t count,
                                   tenon_value *result)
{
    return enter_by_shortest_way(target, args, count, result, CALL_QUICK);
}

/* Or every child of a server would draw the same side first. */
static void forget_seed(void)
{
    mine.random = 0;
}

AT_LIBRARY_LOAD static void prepare_routing(void)
{
    on_fork_in_child(forget_seed);
}
