#include "change/retire.h"

#include "backend/backend.h"
#include "change/events.h"
#include "change/orphans.h"
#include "registry/garbage.h"
#include "runtime/descriptors.h"
#include "runtime/scope.h"
#include "worker/worker.h"

#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

enum { EXIT_PATIENCE = MILLISECONDS(2000) };

static build *retired;
static uint64_t next_ticket = 1;
static bool is_ticket_in_use;

/* Empties the scope of a plugin that has dropped its data, unless a build may still read it. */
static void clear_scope_if_unused(plugin *p)
{
    for (const build *b = p->builds; b; b = b->next)
        if (b->phase != BUILD_RESIDENT)
            return;
    if (p->scope && !p->keeps_data)
        scope_clear(p->scope, TENON_KIND_NIL);
}

static bool has_clean_up(const build *b)
{
    /* A worker does not say which hooks its builds have. */
    if (b->module.is_remote || !b->declared)
        return b->module.is_remote;
    EACH (bound, b->bindings.declared)
        if (bound->is_state && bound->destroy)
            return true;
    return descriptors_include(b->declared, TENON_DECLARES_UNLOAD_);
}

void build_await(build *b)
{
    b->awaited_by = next_ticket;
    is_ticket_in_use = true;
}

void plugin_drop_data(plugin *p)
{
    for (build *b = p->builds; b; b = b->next)
        if (b->phase >= BUILD_RETIRED && b->phase != BUILD_RESIDENT && has_clean_up(b))
            build_await(b);
    p->keeps_data = false;
    p->data.usable.count = 0;
    /* Values in its scope may hold its builds. The rest are for the unload hook to read. */
    if (p->scope)
        scope_clear(p->scope, TENON_KIND_LIST);
    clear_scope_if_unused(p);
    /* In the middle of a change, so a destroy hook must not let go of the lock. */
    long_lock_take(&change_lock);
    while (p->data.states.count)
        state_leave(p->data.states.items[--p->data.states.count]);
    long_lock_release(&change_lock);
}

void build_retire(build *b)
{
    ASSERT(is_changing_thread());
    if (b->phase == BUILD_DESCRIBED) {
        build_free(b);
        return;
    }
    build_set_phase(b, BUILD_RETIRED);
    events_unsubscribe_build(&b->module);
    DL_APPEND2(retired, b, prev_retired, next_retired);
    module_drop(&b->module, HOLD_SERVING);
}

/* Other threads may reclaim while the hooks run. */
static void hold_while_finishing(build *b)
{
    ASSERT(b->phase >= BUILD_RETIRED);
    module_hold(&b->module, HOLD_SERVING);
}

static void finish(build *b)
{
    build_set_phase(b, BUILD_FINISHED);
    hold_while_finishing(b);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): misled by module_hold's test for NULL */
    if (b->backend->finish)
        b->backend->finish(b);
    bindings_leave_state(&b->bindings);
    __atomic_store_n(&b->module.finished, true, __ATOMIC_RELEASE);
    module_drop(&b->module, HOLD_SERVING);
}

/* A resident build keeps its record: a thread that it left may still use its module and state. */
static void unmap(build *b)
{
    plugin *p = b->plugin;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it cannot follow the list */
    DL_DELETE2(retired, b, prev_retired, next_retired);
    if (b->backend->unmap && !b->backend->unmap(b)) {
        build_set_phase(b, BUILD_RESIDENT);
    } else {
        lock(LOCK_REGISTRY);
        DL_DELETE(p->builds, b);
        unlock(LOCK_REGISTRY);
        build_free(b);
    }
    clear_scope_if_unused(p);
}

static bool needs_its_code(const build *b)
{
    return module_is_held(&b->module) || module_code_holds(&b->module) ||
           bindings_keep_mapped(&b->bindings);
}

static bool reclaim_unheld(void)
{
    bool progress = false;
    for (build *b = retired, *next; b; b = next) {
        if (b->phase == BUILD_RETIRED && !module_is_held(&b->module)) {
            finish(b);
            progress = true;
        }
        next = b->next_retired;
        if (b->phase == BUILD_FINISHED && !needs_its_code(b)) {
            unmap(b);
            progress = true;
        }
    }
    return progress;
}

/* Its state is gone, so whatever objects and closures are left must not run its code. */
static void outlive(build *b)
{
    __atomic_store_n(&b->module.outlived, true, __ATOMIC_SEQ_CST);
    __atomic_store_n(&b->module.superseded, b->module.gate != NULL, __ATOMIC_SEQ_CST);
}

static void finish_together(const build_list *builds)
{
    const char *name = builds->items[0]->plugin->provider.name;
    EACH (b, *builds)
        hold_while_finishing(*b);
    EACH (b, *builds)
        finish(*b);
    size_t left = 0;
    EACH (b, *builds) {
        outlive(*b);
        left +=
            module_holds(&(*b)->module, HOLD_OBJECTS) + module_holds(&(*b)->module, HOLD_VALUES);
        module_drop(&(*b)->module, HOLD_SERVING);
    }
    if (left)
        tenon_log(TENON_LOG_WARNING,
                  "plugin '%s': %zu of the values in its state outlived it, and will not be "
                  "destroyed; release them in TENON_ON_DESTROY, and set a value to nil once the "
                  "state no longer owns it",
                  name, left);
}

static bool finish_an_orphan(void)
{
    for (build *b = retired; b; b = b->next_retired) {
        build_list builds = orphan_held_only_by_itself(b);
        if (builds.count) {
            finish_together(&builds);
            free(builds.items);
            return true;
        }
    }
    return false;
}

bool builds_reclaim(void)
{
    /* A hook may release another build, or add to the list. */
    while (reclaim_unheld() || finish_an_orphan())
        continue;
    for (const build *b = retired; b; b = b->next_retired)
        if (b->phase == BUILD_RETIRED && b->may_come_free)
            return true;
    return false;
}

bool builds_are_awaited(void)
{
    return is_ticket_in_use;
}

uint64_t builds_take_ticket(void)
{
    uint64_t ticket = is_ticket_in_use ? next_ticket++ : 0;
    is_ticket_in_use = false;
    return ticket;
}

static bool is_called_by_others(const build *b)
{
    return module_holds(&b->module, HOLD_FUNCTIONS) && !garbage_is_pinned_here(&b->module);
}

bool builds_will_be_finished_soon(uint64_t ticket)
{
    for (const build *b = retired; b; b = b->next_retired)
        if (b->awaited_by == ticket &&
            (is_called_by_others(b) || module_holds(&b->module, HOLD_SERVING)))
            return true;
    return false;
}

void builds_stop_awaiting(uint64_t ticket, bool warns)
{
    for (build *b = retired; b; b = b->next_retired) {
        if (b->awaited_by != ticket)
            continue;
        if (warns && is_called_by_others(b))
            tenon_log(TENON_LOG_WARNING,
                      "plugin '%s': a call is still running in it, so its unload and destroy hooks "
                      "will run only when that ends",
                      b->plugin->provider.name);
        b->awaited_by = 0;
    }
}

static pid_t stopped_process;

static void finish_unless_running(plugin *p)
{
    const gate *busy;
    p->data.gate.next = NULL;
    if (gates_shut(&p->data.gate, 0, &busy) == GATES_SHUT) {
        for (build *b = p->builds; b; b = b->next)
            if (b->phase == BUILD_RETIRED)
                finish(b);
        for (build *b = p->builds; b; b = b->next)
            outlive(b);
    }
    gates_open();
}

static bool is_any_being_finished(void)
{
    for (const build *b = retired; b; b = b->next_retired)
        if (module_holds(&b->module, HOLD_SERVING))
            return true;
    return false;
}

/* The janitor may be in the middle of a hook, which the end of the process would cut short. */
static void await_running_hooks(void)
{
    for (int64_t deadline = clock_ns() + EXIT_PATIENCE;
         is_any_being_finished() && clock_ns() < deadline;) {
        long_lock_release(&change_lock);
        sleep_ns(MILLISECONDS(1));
        long_lock_take(&change_lock);
    }
}

void builds_finish_now(void)
{
    if (is_changing_thread())
        return;
    long_lock_take(&change_lock);
    for (build *b = retired; b; b = b->next_retired)
        b->next_search_ns = 0;
    builds_reclaim();
    await_running_hooks();
    long_lock_take(&change_lock); /* twice, so that it stays held through the hooks */
    for (build *b = retired; b; b = b->next_retired)
        if (b->phase == BUILD_RETIRED && !b->plugin->serving && bindings_have_state(&b->bindings))
            finish_unless_running(b->plugin);
    long_lock_release(&change_lock);
    long_lock_release(&change_lock);
}

static void finish_in(worker *w, void *unused)
{
    (void)unused;
    worker_ask(w, (question){.asked = ASKS_FINISH}, NULL);
}

static void finish_at_exit(void)
{
    if (stopped_process != getpid() || is_changing_thread())
        return;
    workers_visit(finish_in, NULL);
    builds_finish_now();
}

void builds_finish_by_exit(void)
{
    lock(LOCK_LEAF);
    bool is_any_left = retired || peers_living();
    unlock(LOCK_LEAF);
    if (is_any_left && (stopped_process || atexit(finish_at_exit) == 0))
        stopped_process = getpid();
}
