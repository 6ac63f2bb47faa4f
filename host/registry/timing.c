#include "registry/timing.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

/* Only a ledger's thread writes its lines, so it needs no locked instruction. */
#define READ(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define WRITE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)
#define ADD(field, amount) WRITE(field, READ(field) + (amount))

typedef struct ledger_line {
    _Alignas(64) uint64_t epoch; /* the times count only if this is the current one */
    int64_t busy_since;
    size_t in_flight;
    /* The last call's, which the next one adds to `times`. To count it at once would have the
     * processor wait for the clock to learn the address. */
    unsigned last_bucket;
    timing times;
} ledger_line;

/* Never freed: when its thread ends, the next new thread carries it on. Changed under LOCK_THREADS.
 */
typedef struct ledger {
    ledger_line **lines; /* by the tally's index */
    size_t capacity;
    bool is_taken;
    struct ledger *next;
} ledger;

static ledger *ledgers;
static uint64_t epoch;
static THREAD_LOCAL ledger *mine;

/* The own times of all this thread's calls. What it gains during a call was spent in others. */
static THREAD_LOCAL uint64_t accounted_ns;

static void give_up_ledger(ledger *l)
{
    l->is_taken = false;
    for (size_t i = 0; i < l->capacity; i++)
        if (l->lines[i])
            l->lines[i]->in_flight = 0, l->lines[i]->busy_since = 0;
}

static void leave_ledger(void)
{
    lock(LOCK_THREADS);
    if (mine)
        give_up_ledger(mine);
    mine = NULL;
    unlock(LOCK_THREADS);
}

static void free_others_ledgers(void)
{
    for (ledger *l = ledgers; l; l = l->next)
        if (l != mine)
            give_up_ledger(l);
}

AT_LIBRARY_LOAD static void prepare_ledgers(void)
{
    on_thread_exit(leave_ledger);
    on_fork_in_child(free_others_ledgers);
}

static bool take_ledger(void)
{
    ledger *l = ledgers;
    while (l && l->is_taken)
        l = l->next;
    if (!l && (l = calloc(1, sizeof *l))) {
        l->next = ledgers;
        ledgers = l;
    }
    if (l)
        l->is_taken = true;
    mine = l;
    return l != NULL;
}

static bool make_room(size_t index)
{
    if (index < mine->capacity)
        return true;
    size_t capacity = 2 * index + 16;
    ledger_line **lines = reallocarray(mine->lines, capacity, sizeof(ledger_line *));
    if (!lines)
        return false;
    memset(lines + mine->capacity, 0, (capacity - mine->capacity) * sizeof(ledger_line *));
    mine->lines = lines;
    mine->capacity = capacity;
    return true;
}

static __attribute__((noinline)) ledger_line *open_line(size_t index)
{
    ledger_line *line = NULL;
    lock(LOCK_THREADS);
    if ((mine || take_ledger()) && make_room(index)) {
        if (!mine->lines[index] && (line = aligned_alloc(_Alignof(ledger_line), sizeof *line)))
            mine->lines[index] = memset(line, 0, sizeof *line);
        line = mine->lines[index];
    }
    unlock(LOCK_THREADS);
    return line;
}

stopwatch timing_begin(const tally *t)
{
    ledger_line *line = t && mine && t->index < mine->capacity ? mine->lines[t->index] : NULL;
    if (__builtin_expect(!line && t, 0))
        line = open_line(t->index);
    bool is_first = line && !line->in_flight++;
    stopwatch watch = {line, accounted_ns, clock_ns()};
    if (is_first)
        WRITE(line->busy_since, watch.began_ns);
    return watch;
}

static unsigned bucket_of(uint64_t ns)
{
    unsigned shift = (unsigned)(63 - BUCKET_BITS - __builtin_clzll(ns | 1U << BUCKET_BITS));
    unsigned bucket = (shift << BUCKET_BITS) + (unsigned)(ns >> shift);
    return bucket < BUCKET_COUNT ? bucket : BUCKET_COUNT - 1;
}

static uint64_t longest_in(unsigned bucket)
{
    unsigned shift = bucket >> BUCKET_BITS ? (bucket >> BUCKET_BITS) - 1 : 0;
    return (((uint64_t)bucket - (shift << BUCKET_BITS) + 1) << shift) - 1;
}

static __attribute__((noinline)) void start_afresh(ledger_line *line)
{
    lock(LOCK_THREADS);
    line->times = (timing){0};
    line->epoch = READ(epoch);
    unlock(LOCK_THREADS);
}

void timing_end(stopwatch watch, int64_t now_ns, bool has_run)
{
    ledger_line *line = watch.line;
    if (line && !--line->in_flight)
        WRITE(line->busy_since, 0);
    if (!line || !has_run)
        return;
    if (__builtin_expect(line->epoch != READ(epoch), 0))
        start_afresh(line);
    uint64_t total = (uint64_t)(now_ns - watch.began_ns);
    uint64_t in_others = accounted_ns - watch.accounted_before;
    uint64_t own = total > in_others ? total - in_others : 0; /* fibers' calls may overlap */
    accounted_ns += own;
    timing *times = &line->times;
    ADD(times->buckets[line->last_bucket], READ(times->calls) != 0);
    WRITE(line->last_bucket, bucket_of(total));
    ADD(times->calls, 1);
    ADD(times->own_ns, own);
    ADD(times->total_ns, total);
    if (__builtin_expect(total > READ(times->slowest_ns), 0))
        WRITE(times->slowest_ns, total);
}

__attribute__((flatten)) tenon_status timing_enter(void *target, const tenon_value *args,
                                                   size_t count, tenon_value *result)
{
    tenon_packed direct = __atomic_load_n(&body_of(target)->direct, __ATOMIC_SEQ_CST);
    if (!direct)
        return TENON_UNMATCHED_;
    stopwatch watch = timing_begin(tally_of(target));
    tenon_status status = direct(target, args, count, result);
    timing_end(watch, clock_ns(), status != TENON_UNMATCHED_);
    return status;
}

void timing_reset(void)
{
    __atomic_fetch_add(&epoch, 1, __ATOMIC_RELAXED);
}

static void add_times(timing *sum, const ledger_line *line)
{
    const timing *times = &line->times;
    uint64_t calls = READ(times->calls);
    sum->calls += calls;
    sum->buckets[READ(line->last_bucket)] += calls != 0;
    sum->own_ns += READ(times->own_ns);
    sum->total_ns += READ(times->total_ns);
    uint64_t slowest = READ(times->slowest_ns);
    sum->slowest_ns = slowest > sum->slowest_ns ? slowest : sum->slowest_ns;
    for (size_t i = 0; i < BUCKET_COUNT; i++)
        sum->buckets[i] += READ(times->buckets[i]);
}

int64_t timing_add(const tally *t, timing *sum)
{
    int64_t oldest = 0;
    lock(LOCK_THREADS);
    for (const ledger *l = ledgers; l; l = l->next) {
        const ledger_line *line = t->index < l->capacity ? l->lines[t->index] : NULL;
        int64_t since = line ? READ(line->busy_since) : 0;
        if (since && (!oldest || since < oldest))
            oldest = since;
        if (line && line->epoch == READ(epoch))
            add_times(sum, line);
    }
    unlock(LOCK_THREADS);
    return oldest;
}

uint64_t timing_percentile(const timing *sum, unsigned percent)
{
    uint64_t seen = 0;
    for (unsigned i = 0; i < BUCKET_COUNT - 1; i++)
        if ((seen += sum->buckets[i]) * 100 >= sum->calls * percent)
            return longest_in(i) < sum->slowest_ns ? longest_in(i) : sum->slowest_ns;
    return sum->slowest_ns;
}
