#include "registry/find.h"

#include "base/error.h"
#include "base/suggest.h"
#include "registry/precedence.h"
#include "runtime/scope.h"
#include "runtime/symbol_search.h"
#include "runtime/upcalls.h"
#include "types/object.h"

#include <stdlib.h>

enum { METHOD_NAME_SIZE = 1024 };

body *function_acquire(tenon_function *f, bool follow)
{
    thread_pins *t = pins_mine();
    uintptr_t *pin = t ? pin_push(t, (uintptr_t)&no_body) : NULL;
    if (!t)
        error_no_memory();
    if (!pin)
        return NULL;
    body *b = function_pin_body(f, t, pin);
    for (int hops = 0; follow && b->kind == BODY_ALIAS && hops < MAX_ALIAS_HOPS; hops++)
        b = function_pin_body(f = b->alias_of, t, pin);
    bool looped = follow && b->kind == BODY_ALIAS, marker = b->kind == BODY_MARKER;
    if (!looped && !marker)
        body_retain(b);
    pin_pop(t, pin);
    if (looped)
        error_set(TENON_ERROR_LIMIT, "the aliases through '%s' form a loop", handle_of(f)->name);
    else if (marker)
        handle_explain(handle_of(f), b);
    return looped || marker ? NULL : b;
}

/* The explanation is worded only when somebody reads it, and by then the name may be provided. */
static bool was_about_to_be_provided(const char *name)
{
    handle *h = handle_if_any(name);
    return h && (handle_is_provided(h) ||
                 (__atomic_load_n(&h->touched, __ATOMIC_RELAXED) && !is_changing_thread()));
}

static void explain_unknown(const char *name)
{
    if (was_about_to_be_provided(name)) {
        error_set(
            TENON_ERROR_NOT_FOUND,
            "no function was named '%.300s' yet, as when its plugin is still loading; try again",
            name);
        return;
    }
    suggestions near = {.wanted = name};
    char *reason = upcalls.explain_missing_name(name, false);
    for (handle *h = handles_newest(); h; h = h->older)
        if (handle_is_provided(h))
            suggest_consider(&near, h->name);
    error_set(TENON_ERROR_NOT_FOUND, "no function is named '%.300s'%s%s%s", name,
              reason ? ": " : "", reason ? reason : "", suggest_text(&near));
    error_set_field(FIELD_SUGGESTION, near.best[0]);
    free(reason);
}

tenon_status handle_explain(const handle *h, const body *marker)
{
    if (h->named)
        return error_set(TENON_ERROR_NOT_FOUND, "no provider of '%s' is ranked after '%s'", h->name,
                         h->after->name);
    if (marker == &conflict_body)
        return precedence_explain_conflict(h, false);
    const provider *last = __atomic_load_n(&h->last_from, __ATOMIC_RELAXED);
    if (!last)
        return error_defer_missing(h->name, explain_unknown);
    char *reason = upcalls.explain_missing_name(h->name, true);
    error_set(TENON_ERROR_NOT_FOUND, "'%s' is no longer provided by '%s': %s", h->name, last->name,
              reason ? reason : "it was unloaded, or has dropped that function");
    error_set_field(FIELD_MISSING, h->name);
    free(reason);
    return tenon_error_kind();
}

static __attribute__((noinline, cold)) tenon_function *find_or_explain(const char *name)
{
    handle *h = name ? handle_find(name) : NULL;
    if (!h)
        error_defer_missing(name ? name : "(null)", explain_unknown);
    return h ? &h->function : NULL;
}

__attribute__((flatten)) tenon_function *tenon_find(const char *name)
{
    const symbol_record *record = name ? symbol_lookup_inline(name, strlen(name)) : NULL;
    handle *h = record ? __atomic_load_n(&record->handle, __ATOMIC_ACQUIRE) : NULL;
    const body *b = h ? body_of(__atomic_load_n(&h->function.target, __ATOMIC_RELAXED)) : &no_body;
    return b != &no_body && b != &pending_body ? &h->function : find_or_explain(name);
}

tenon_value tenon_find_in(tenon_scope *scope, const char *name)
{
    const symbol_record *record = name ? symbol_lookup(name, strlen(name)) : NULL;
    for (tenon_value bound; record && scope; scope = scope_parent(scope)) {
        tenon_scope_find_local(scope, record->symbol, &bound);
        if (bound.kind == TENON_KIND_FUNCTION)
            return bound;
        tenon_release(bound);
    }
    return tenon_function_value(tenon_find(name));
}

static const char *method_name(char name[METHOD_NAME_SIZE], const type *t, const char *method)
{
    const char *owner = tenon_symbol_text(t->name);
    size_t owner_size = strnlen(owner, METHOD_NAME_SIZE - 2);
    char *dot = mempcpy(name, owner, owner_size);
    *dot = '.';
    *(char *)mempcpy(dot + 1, method, strnlen(method, METHOD_NAME_SIZE - 2 - owner_size)) = '\0';
    return name;
}

tenon_function *type_method(type *t, tenon_symbol method)
{
    tenon_function *known = __atomic_load_n(&t->methods[method], __ATOMIC_ACQUIRE);
    if (known)
        return handle_is_provided(handle_of(known)) ? known : NULL;
    char name[METHOD_NAME_SIZE];
    if (upcalls.find_in_host)
        return upcalls.find_in_host(method_name(name, t, tenon_symbol_text(method)));
    handle *h = handle_find(method_name(name, t, tenon_symbol_text(method)));
    if (h)
        __atomic_store_n(&t->methods[method], &h->function, __ATOMIC_RELEASE);
    return h ? &h->function : NULL;
}

tenon_function *tenon_find_method(tenon_value object, const char *method)
{
    char name[METHOD_NAME_SIZE];
    if (object.kind == TENON_KIND_OBJECT && method)
        return tenon_find(method_name(name, object_type(object), method));
    error_set(TENON_ERROR_ARGUMENT, "only objects have methods, and this is %s",
              tenon_type_name(object));
    return NULL;
}
