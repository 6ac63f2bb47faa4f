#include "types/state.h"

#include "base/error.h"
#include "runtime/failure.h"
#include "types/bindings.h"
#include "types/matching.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

tenon_status state_prepare(binding *b)
{
    void *allocation;
    state_block *fields = layout_allocate(b->layout, sizeof(state_block), &allocation);
    if (!fields)
        return TENON_ERROR_MEMORY;
    b->fresh = fields - 1;
    *b->fresh = (state_block){.layout = b->layout, .allocation = allocation, .references = 1};
    return TENON_OK;
}

static void release_block(state_block *block)
{
    if (!block || --block->references > 0)
        return;
    release_block(block->extension);
    free(block->allocation);
}

static void free_if_unused(state *s)
{
    if (s->users || s->builds)
        return;
    release_block(s->current);
    long_lock_remove(&s->lock);
    free(s->visitors.items);
    free(s);
}

static void publish(binding *b, state_block *block)
{
    block->references++;
    lock(LOCK_THREADS);
    __atomic_store_n(&b->block, block, __ATOMIC_RELEASE);
    lock_wake(LOCK_THREADS);
    unlock(LOCK_THREADS);
}

static void make_current(state *s, state_block *block)
{
    state_block *old = s->current;
    block->state = s;
    block->references++;
    s->current = block;
    release_block(old);
}

tenon_status state_create(binding *b)
{
    state *s = calloc(1, sizeof *s);
    if (!s)
        return error_no_memory();
    b->awaits_create = false;
    long_lock_add(&s->lock);
    make_current(s, b->fresh);
    s->keeper = b;
    /* Threads that the hook starts, and the hook itself, may lock the state. */
    long_lock_take(&s->lock);
    state_join(b, s);
    tenon_status status = binding_fill(b, b->fresh + 1, b->create, b->fresh + 1);
    b->wrote = b->create || b->construct;
    s->is_gone = status != TENON_OK;
    long_lock_release(&s->lock);
    if (status == TENON_OK)
        return TENON_OK;
    s->keeper = NULL; /* what was never created is not destroyed */
    if (b->starts_afresh)
        error_append("; if the state that it replaces is in its way, as with a port or a lock "
                     "file, unload the plugin and then reload it");
    return error_prefix("the create hook of state '%s' failed: ", b->info->source.id_);
}

void state_join(binding *b, state *s)
{
    s->users++;
    s->builds++;
    publish(b, s->current);
}

tenon_status state_lock_for_upgrade(binding *b, state *s, int64_t deadline_ns)
{
    /* No call is inside the plugin, but a thread of its own may be. */
    while (!long_lock_try(&s->lock)) {
        if (clock_ns() > deadline_ns)
            return error_set(TENON_ERROR_LOAD,
                             "a thread of the plugin kept state '%s' locked; reload it when that "
                             "thread has let go",
                             b->info->source.id_);
        sched_yield();
    }
    b->locked = s;
    return TENON_OK;
}

void state_unlock_after_upgrade(binding *b)
{
    if (b->locked)
        long_lock_release(&b->locked->lock);
    b->locked = NULL;
}

bool state_owns_something(const state *s)
{
    return data_owns_something(s->current->layout, s->keeper->destroy);
}

void state_convert(binding *b)
{
    if (b->conversion != CONVERSION_NOT_BEGUN)
        return;
    state *s = b->locked;
    state_block *old = s->current;
    bool owns_something = state_owns_something(s);
    error_record *saved = error_save();
    memset(b->fresh + 1, 0, b->layout->size);
    b->conversion = CONVERSION_RUNNING;
    b->conversion =
        conversion_run((conversion){b, old->layout, b->fresh + 1, old + 1, owns_something});
    b->module->bindings->has_used_up_data |= owns_something && b->conversion != CONVERSION_DECLINED;
    if (b->conversion != CONVERSION_DONE) {
        b->failure = error_save();
        memset(b->fresh + 1, 0, b->layout->size);
    }
    if (b->conversion == CONVERSION_SPOILED) {
        memset(old + 1, 0, old->layout->size);
        s->keeper = NULL;
        s->is_gone = true;
    }
    error_restore(saved);
}

__attribute__((no_sanitize("thread"))) uint64_t state_digest(const state *s)
{
    const volatile unsigned char *bytes = (const void *)(s->current + 1);
    uint64_t digest = 0;
    for (size_t i = 0; i < s->current->layout->size; i++)
        digest = (digest ^ bytes[i]) * 0x100000001B3U + 1;
    return digest;
}

void state_hand_over(binding *b, state *s)
{
    if (b->conversion == CONVERSION_DONE) {
        b->wrote = true;
        if (binding_extends(b, s->current->layout)) {
            s->current->extension = b->fresh;
            b->fresh->references++;
        } else {
            s->visitors.count = 0;
            /* What it owned is the new block's now, or has been freed. */
            if (state_owns_something(s))
                memset(s->current + 1, 0, s->current->layout->size);
        }
        make_current(s, b->fresh);
        state_join(b, s);
    }
    s->keeper = b;
}

void state_abandon(binding *b)
{
    b->awaits_create = false;
    if (!b->block && b->fresh)
        publish(b, b->fresh);
}

void state_leave(state *s)
{
    if (--s->users > 0)
        return;
    s->builds++; /* the hook lets other threads free builds */
    if (s->keeper && s->keeper->destroy)
        module_run_destructor_unlocked(s->keeper->module, s->keeper->destroy, s->current + 1);
    __atomic_store_n(&s->is_gone, true, __ATOMIC_RELAXED);
    s->keeper = NULL;
    s->builds--;
    free_if_unused(s);
}

state *state_of(const binding *b)
{
    return b->block ? b->block->state : NULL;
}

bool state_keeps_mapped(const binding *b)
{
    const state *s = state_of(b);
    return s && s->keeper &&
           (s->keeper == b ||
            (b->points_into_code && __atomic_load_n(&b->wrote, __ATOMIC_RELAXED)));
}

void state_forget(binding *b)
{
    state *s = state_of(b);
    release_block(b->block);
    release_block(b->fresh);
    if (s) {
        s->builds--;
        free_if_unused(s);
    }
}

static __attribute__((noinline)) state_block *wait_for_block(binding *b)
{
    if (is_changing_thread() && b->awaits_create) {
        if (state_create(b) != TENON_OK)
            tenon_propagate();
        return b->block ? b->block : b->fresh;
    }
    if (is_changing_thread() && b->locked && b->module->bindings->may_convert) {
        state_convert(b);
        if (b->failure)
            tenon_fail_as(TENON_ERROR_UNAVAILABLE, "state '%s' could not be upgraded",
                          b->info->source.id_);
        return b->fresh;
    }
    if (is_changing_thread()) {
        tenon_fail_as(TENON_ERROR_USAGE,
                      "state '%s' cannot be locked while its build is loading; "
                      "use `self` in TENON_ON_CREATE or TENON_ON_UPGRADE",
                      b->info->source.id_);
        return b->fresh;
    }
    lock(LOCK_THREADS);
    while (!b->block)
        lock_wait(LOCK_THREADS, 0);
    unlock(LOCK_THREADS);
    return b->block;
}

static void report_dead_copy(binding *b)
{
    bool is_in_a_call = pins_any() || is_helping_a_call();
    if (!is_in_a_call && b->was_warned)
        return;
    error_record *saved = error_save();
    error_set(TENON_ERROR_UNAVAILABLE,
              "a replaced build of '%s' has locked state '%s' after its upgrade, and was given a "
              "copy that nothing else reads; replace its callbacks in the upgrade hook, or have "
              "them call the plugin's functions",
              tenon_symbol_text(b->module->plugin), b->info->source.id_);
    if (is_in_a_call)
        tenon_propagate();
    else
        tenon_log(TENON_LOG_WARNING, "%s", tenon_error_message());
    b->was_warned |= !is_in_a_call;
    error_restore(saved);
}

/* Takes the lock, and gives the block that b's code should use. */
static inline state_block *enter(binding *b, state_block *block)
{
    state *s = block->state;
    long_lock_take(&s->lock);
    while (__builtin_expect(block->extension != NULL, 0))
        block = block->extension;
    if (__builtin_expect(block != s->current, 0))
        report_dead_copy(b);
    else if (__builtin_expect(!pins_any(), 0) && !is_helping_a_call())
        visitors_note_this_thread(&s->visitors);
    return block;
}

static bool is_constructed(const binding *b, const state_block *block)
{
    const state *s = block->state;
    if (s)
        return block == s->current && !__atomic_load_n(&s->is_gone, __ATOMIC_RELAXED);
    return !b->block && (b->conversion == CONVERSION_RUNNING || b->conversion == CONVERSION_DONE);
}

/* Zeros are harmless in C, but are no C++ object. */
static void *refuse_lock(const binding *b, const state_block *block)
{
    if (block->state)
        long_lock_release(&block->state->lock);
    error_set(TENON_ERROR_UNAVAILABLE,
              "state '%s' of plugin '%s' cannot be locked: it is not constructed yet, as in a load "
              "hook, or has been upgraded or destroyed since this build served",
              b->info->source.id_, tenon_symbol_text(b->module->plugin));
    return NULL;
}

void *tenon_state_lock_(void *bound)
{
    binding *b = bound;
    if (!b || !b->is_state) {
        tenon_fail_as(TENON_ERROR_USAGE, "TENON_LOCK needs the TENON_STATE of a loaded plugin");
        return NULL;
    }
    state_block *block = __atomic_load_n(&b->block, __ATOMIC_ACQUIRE);
    if (!block)
        block = wait_for_block(b);
    if (block->state)
        block = enter(b, block);
    if (b->destruct && !is_constructed(b, block))
        return refuse_lock(b, block);
    if (b->points_into_code)
        __atomic_store_n(&b->wrote, true, __ATOMIC_RELAXED);
    return block + 1;
}

void tenon_state_unlock_(const void *variable)
{
    const state_block *fields;
    memcpy(&fields, variable, sizeof fields);
    if (fields && fields[-1].state)
        long_lock_release(&fields[-1].state->lock);
}
