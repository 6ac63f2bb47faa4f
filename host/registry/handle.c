#include "registry/handle.h"

#include "base/error.h"
#include "os/lasting.h"
#include "runtime/symbol.h"

tenon_status leave_to_library(void *target, const tenon_value *args, size_t count,
                              tenon_value *result)
{
    (void)target, (void)args, (void)count, (void)result;
    return TENON_UNMATCHED_;
}

#define MARKER                                                                                  \
    {                                                                                           \
        .target.entries = {leave_to_library, leave_to_library}, .name = "", .kind = BODY_MARKER \
    }
body no_body = MARKER, conflict_body = MARKER, pending_body = MARKER;

static uint64_t commit_word; /* odd while pending handles still mean their `before` */
static handle *newest;

handle *handle_new_hidden(const char *name)
{
    handle *h = lasting_allocate(sizeof *h);
    if (!h) {
        error_no_memory();
        return NULL;
    }
    h->function.target = &no_body.target;
    h->name = name;
    return h;
}

handle *handle_named(const char *name)
{
    symbol_record *record = symbol_intern(name, strlen(name));
    handle *known = record ? __atomic_load_n(&record->handle, __ATOMIC_ACQUIRE) : NULL;
    if (!record || known)
        return known;
    handle *h = handle_new_hidden(record->text);
    if (!h || !__atomic_compare_exchange_n(&record->handle, &known, h, false, __ATOMIC_ACQ_REL,
                                           __ATOMIC_ACQUIRE))
        return known;
    h->older = __atomic_load_n(&newest, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&newest, &h->older, h, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        ;
    return h;
}

handle *handles_newest(void)
{
    return __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
}

handle *handle_link(const handle *h, const provider *after)
{
    handle *link = __atomic_load_n(&h->links, __ATOMIC_ACQUIRE);
    while (link && link->after != after)
        link = link->older;
    return link;
}

handle *handle_make_link(handle *h, const provider *after)
{
    handle *link = handle_link(h, after);
    if (link || !(link = handle_new_hidden(h->name)))
        return link;
    link->named = h;
    link->after = after;
    link->older = h->links;
    __atomic_store_n(&h->links, link, __ATOMIC_RELEASE);
    return link;
}

static body *target_of(const tenon_function *f)
{
    return body_of(__atomic_load_n(&f->target, __ATOMIC_SEQ_CST));
}

/* The thread that is making a change sees it already, so that load hooks can call what they need.
 */
static body *staged_for_me(const handle *h)
{
    const handle *named = h->named ? h->named : h;
    bool is_touched = __atomic_load_n(&named->touched, __ATOMIC_RELAXED);
    return is_touched && is_changing_thread() ? h->staged : NULL;
}

body *function_pin_body(tenon_function *f, const thread_pins *t, uintptr_t *pin)
{
    handle *h = handle_of(f);
    for (body *staged = h ? staged_for_me(h) : NULL;;) {
        uint64_t word = __atomic_load_n(&commit_word, __ATOMIC_SEQ_CST);
        body *seen = target_of(f), *meant = staged ? staged : seen;
        CHECKPOINT("resolve: has read the handle");
        if (h && meant == &pending_body)
            meant = __atomic_load_n(word & 1 ? &h->before : &h->staged, __ATOMIC_SEQ_CST);
        CHECKPOINT("resolve: has chosen a body");
        if (pin)
            pin_set(t, pin, (uintptr_t)meant);
        if (target_of(f) == seen &&
            (seen != &pending_body || __atomic_load_n(&commit_word, __ATOMIC_SEQ_CST) == word))
            return meant;
    }
}

bool handle_is_provided(handle *h)
{
    return function_pin_body(&h->function, NULL, NULL) != &no_body;
}

handle *handle_if_any(const char *name)
{
    const symbol_record *record = symbol_lookup(name, strlen(name));
    return record ? __atomic_load_n(&record->handle, __ATOMIC_ACQUIRE) : NULL;
}

handle *handle_find(const char *name)
{
    handle *h = handle_if_any(name);
    return h && handle_is_provided(h) ? h : NULL;
}

uint64_t tenon_registry_version(void)
{
    return __atomic_load_n(&commit_word, __ATOMIC_SEQ_CST);
}

static void point(handle *h, const body *b)
{
    __atomic_store_n(&h->function.target, (tenon_target_ *)&b->target, __ATOMIC_SEQ_CST);
}

static void mark_pending(handle *h)
{
    body *now = body_of(h->function.target);
    if (now == h->staged)
        return;
    __atomic_store_n(&h->before, now, __ATOMIC_RELEASE);
    point(h, &pending_body);
    CHECKPOINT("commit: has marked a handle");
}

static void settle(handle *h)
{
    if (h->staged->provider)
        __atomic_store_n(&h->last_from, h->staged->provider, __ATOMIC_RELAXED);
    point(h, h->staged);
    CHECKPOINT("commit: has settled a handle");
}

static void each_touched_slot(handle *touched, void (*act)(handle *))
{
    for (handle *h = touched; h; h = h->next_touched) {
        act(h);
        for (handle *link = h->links; link; link = link->older)
            act(link);
    }
}

void handles_commit(handle *touched)
{
    ASSERT(is_changing_thread() && commit_word % 2 == 0);
    __atomic_fetch_add(&commit_word, 1, __ATOMIC_SEQ_CST);
    each_touched_slot(touched, mark_pending);
    __atomic_fetch_add(&commit_word, 1, __ATOMIC_SEQ_CST); /* the moment it all takes effect */
    CHECKPOINT("commit: has taken effect");
    each_touched_slot(touched, settle);
}
