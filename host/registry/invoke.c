#include "registry/invoke.h"

#include "registry/find.h"
#include "runtime/failure.h"

#include <alloca.h>
#include <stdlib.h>

enum { MOST_ON_STACK = 80, MOST_KINDS_SHOWN = 12 };

/* For a function that returned a failure without calling tenon_fail. The thread's error is its
 * reason only if that arose during the call, and no callee that succeeded kept it to itself. */
static tenon_status explain_bare_status(tenon_status status, uint64_t errors_before)
{
    if (status == tenon_error_kind() && error_number() > errors_before &&
        error_is_of_running_call())
        return status;
    return error_set(is_error_kind(status) ? status : TENON_FAILED,
                     "failed with status %d and no message; use tenon_fail", status);
}

static inline bool has_declared_result(const overload *o, tenon_value made)
{
    if (!o->signature || o->text->flags & FUNCTION_TYPED_RESULT)
        return true;
    /* A typed function there may have returned NULL. */
    if (o->text->flags & FUNCTION_REMOTE && !made.kind && o->signature->result_count == 1 &&
        signature_results(o->signature)->kind >= TENON_KIND_POINTER)
        return true;
    return o->signature->result_count == 1 && !signature_results(o->signature)->array &&
           fit_of(signature_results(o->signature), made, 0, FIT_EXACT) == FIT_READY;
}

/* The function that an override stands before. All zero if there is none. */
typedef struct original {
    tenon_function *link;
    body *body; /* with a reference */
} original;

static original original_behind(const body *b)
{
    handle *h = body_may_be_override(b) ? handle_link(b->handle, b->provider) : NULL;
    if (!h || !handle_is_provided(h))
        return (original){0};
    return (original){&h->function, function_acquire(&h->function, true)};
}

static size_t most_parameters(body *b)
{
    size_t most = 0;
    for (overload *o = b->overloads; o < b->overloads + b->count; o++) {
        const signature *s = b->kind == BODY_LAZY ? overload_signature(o) : o->signature;
        size_t count = s ? s->count : TENON_MAX_PARAMETERS;
        most = count > most ? count : most;
    }
    return most;
}

/* A lazy one's signature is parsed first, and nothing fits if that fails. */
static bool fits(const call *c, overload *o, fit least, bound_arguments *bound)
{
    overload parsed = {.text = o->text, .signature = (signature *)overload_signature(o)};
    return parsed.signature && bind_match(c, &parsed, least, bound) != FIT_NONE;
}

/* The next overload after `after` that keeps digits which `o` rounds away, if both fit; or NULL. */
static overload *next_wider(const call *c, body *b, overload *o, overload *after, fit least,
                            bound_arguments *bound)
{
    for (overload *later = after + 1; later < b->overloads + b->count; later++) {
        const signature *s = overload_signature(later), *own = overload_signature(o);
        if (s && own && signature_is_wider(s, own) && fits(c, later, least, bound))
            return fits(c, o, least, bound) ? later : NULL;
    }
    return NULL;
}

/* A search of a body's overloads for the first that takes a call's arguments at least that well. */
typedef struct search {
    const call *call;
    body *body;
    fit least;
    bound_arguments *bound;
    bool (*takes)(struct search *s, overload *o);
    tenon_status status; /* if `takes` runs it */
} search;

/* A list fits any array until it is converted, so a wider overload may turn out not to. */
static overload *search_widest_first(search *s, overload *o)
{
    overload *found = NULL, *wider = o;
    while (!found && (wider = next_wider(s->call, s->body, o, wider, s->least, s->bound)))
        found = search_widest_first(s, wider);
    return found ? found : s->takes(s, o) ? o : NULL;
}

static overload *search_overloads(search *s)
{
    overload *found = NULL;
    for (uint32_t i = 0; !found && i < s->body->count; i++)
        found = search_widest_first(s, &s->body->overloads[i]);
    return found;
}

static bool would_take(search *s, overload *o)
{
    return fits(s->call, o, s->least, s->bound) &&
           (s->body->count == 1 || bind_lists_would_convert(overload_signature(o), s->bound));
}

/* The signature that a call to the body would run, or NULL. */
static const signature *signature_fitting(const call *c, body *b, fit least, bound_arguments *bound)
{
    overload *found = search_overloads(&(search){c, b, least, bound, .takes = would_take});
    return found ? overload_signature(found) : NULL;
}

/* Holds a result to what `b` declares for these arguments, if it takes them. */
static tenon_status bind_results_as(const call *c, body *b, tenon_value *made)
{
    size_t room = c->count + most_parameters(b) + 1;
    tenon_value on_stack[MOST_ON_STACK];
    tenon_value *on_heap = room > MOST_ON_STACK ? reallocarray(NULL, room, sizeof *on_heap) : NULL;
    bound_arguments bound = {.values = room > MOST_ON_STACK ? on_heap : on_stack, .room = room};
    if (!bound.values)
        return error_no_memory();
    const signature *s = signature_fitting(c, b, FIT_EXACT, &bound);
    if (!s)
        s = signature_fitting(c, b, FIT_CONVERTED, &bound);
    tenon_status status = s ? bind_results(c, s, bound.values, bound.count, made) : TENON_OK;
    free(on_heap);
    if (status == TENON_OK)
        return TENON_OK;
    return error_append("; '%s' must return what the function of '%s' that it overrides does",
                        c->body->provider->name, b->provider ? b->provider->name : b->name);
}

/* Callers rely on the original's result types, so those stand in for any that an override leaves
 * open. The original is the last provider of the name. */
static __attribute__((noinline)) tenon_status bind_open_results(const call *c, const overload *o,
                                                                tenon_value *made)
{
    if (o->signature && signature_types_its_results(o->signature))
        return TENON_OK;
    body *last = original_behind(c->body).body, *next;
    /* An alias leads to another name, whose providers may lead back to this one. */
    while (last && last->handle == c->body->handle && (next = original_behind(last).body)) {
        body_release(last);
        last = next;
    }
    tenon_status status = last ? bind_results_as(c, last, made) : TENON_OK;
    body_release(last);
    return status;
}

static inline bool must_decline(const call *c, const overload *o)
{
    return c->flags & CALL_QUICK && !(o->text->flags & FUNCTION_QUICK);
}

static const char *ask_check(const overload *o)
{
    return o->ask ? o->ask(o->available) : o->available();
}

/* A check that fails, or throws, gives its error as the reason. */
static const char *why_unavailable(const call *c, const overload *o)
{
    const char *reason = ask_check(o);
    if (!pin_failed(c->pin))
        return reason;
    failure_collect(c->pin);
    return tenon_error_message();
}

static inline tenon_status run(const call *c, const overload *o, const tenon_value *args,
                               size_t count)
{
    ASSERT(no_lock_is_mine());
    if (must_decline(c, o))
        return TENON_WOULD_WAIT;
    const char *reason = o->available ? why_unavailable(c, o) : NULL;
    if (reason)
        return error_set(TENON_ERROR_UNAVAILABLE, "is unavailable: %s", reason);
    tenon_value made = tenon_nil();
    uint64_t errors_before = errors_so_far;
    tenon_status status = o->call(o->data ? o->data : c->body->data, args, count, &made);
    if (__builtin_expect(pin_failed(c->pin), 0))
        status = failure_collect(c->pin);
    else if (status == CALL_NOT_TAKEN && o->text->flags & FUNCTION_REMOTE)
        return status;
    else if (status != TENON_OK)
        status = explain_bare_status(status, errors_before);
    else if (!has_declared_result(o, made))
        status = bind_results(c, o->signature, args, count, &made);
    if (__builtin_expect(body_may_be_override(c->body), 0) && status == TENON_OK)
        status = bind_open_results(c, o, &made);
    if (__builtin_expect(is_struct(made), 0) && status == TENON_OK)
        status = struct_refuse_keeping(made);
    if (status == TENON_OK)
        *c->result = without_name(made);
    else
        tenon_release(made);
    return status;
}

/* Runs the overload if the arguments fit and convert, or else gives false. */
static bool run_if_taken(search *s, overload *o)
{
    const call *c = s->call;
    bound_arguments *bound = s->bound;
    fit found = bind_match(c, o, s->least, bound);
    if (found == FIT_NONE)
        return false;
    if (found == FIT_READY || must_decline(c, o)) {
        s->status = run(c, o, bound->values, bound->count);
        return true;
    }
    s->status = bind_convert(c, o, bound);
    bool is_converted = s->status == TENON_OK;
    if (is_converted)
        s->status = run(c, o, bound->values, bound->count);
    bind_release(bound);
    return is_converted || s->status == TENON_WOULD_WAIT;
}

static tenon_status try_overloads(const call *c, fit least, bound_arguments *bound)
{
    search s = {c, c->body, least, bound, .takes = run_if_taken};
    return search_overloads(&s) ? s.status : TENON_UNMATCHED_;
}

static tenon_status append_signatures(const body *b)
{
    error_append("%s signature is %s", error_get_field(FIELD_SUGGESTION) ? " Its" : "; its",
                 b->overloads->text->signature);
    for (uint32_t i = 1; i < b->count; i++)
        error_append("; or %s", b->overloads[i].text->signature);
    return tenon_error_kind();
}

static tenon_status explain_only_signature(const call *c, bound_arguments *bound)
{
    bound->explains = true;
    bind_match(c, c->body->overloads, FIT_CONVERTED, bound);
    return append_signatures(c->body);
}

static bool checks_arrays(const body *b)
{
    for (uint32_t i = 0; i < b->count; i++)
        if (b->overloads[i].signature->arrays)
            return true;
    return false;
}

static tenon_status explain_signatures(const call *c)
{
    text_buffer said = {0};
    bool ok = true;
    for (size_t i = 0; i < c->count && i < MOST_KINDS_SHOWN && ok; i++) {
        const char *name = tenon_symbol_text(c->args[i].name);
        bool shows_form = c->args[i].kind == TENON_KIND_TENSOR && checks_arrays(c->body);
        ok = text_add(&said, "%s%s%s", i ? ", " : "", name ? name : "", name ? " = " : "") &&
             (shows_form ? array_add_form(&said, tenon_as_tensor(c->args[i]))
                         : text_append(&said, tenon_type_name(c->args[i])));
    }
    ok = ok && text_add(&said, "%s); it takes", c->count > MOST_KINDS_SHOWN ? ", ..." : "");
    for (uint32_t i = 0; i < c->body->count && ok; i++)
        ok = text_add(&said, "%s %s", i ? "; or" : "", c->body->overloads[i].text->signature);
    if (ok)
        error_set(TENON_ERROR_ARGUMENT, "no signature fits (%s", said.items);
    free(said.items);
    return tenon_error_kind();
}

/* An override answers for the original's callers. Their call is arranged by the original's names
 * and defaults; if it is for a signature that the override does not serve, it goes on down. */
static tenon_status try_as_original(const call *c, original next, fit least, bound_arguments *bound)
{
    bound_arguments theirs = {.values = bound->values + bound->room};
    const signature *wanted = signature_fitting(c, next.body, least, &theirs);
    if (!wanted)
        return TENON_UNMATCHED_;
    bool is_served = false;
    for (uint32_t i = 0; i < c->body->count; i++)
        is_served |= signature_serves(c->body->overloads[i].signature, wanted);
    if (!is_served)
        return c->call_other(next.link, c->args, c->count, c->result, c->flags);
    call arranged = *c;
    arranged.args = theirs.values;
    arranged.count = theirs.count;
    return try_overloads(&arranged, FIT_CONVERTED, bound);
}

/* The first exact fit wins, and then the first that converts. */
static tenon_status choose_and_run(const call *c, original next, bound_arguments *bound)
{
    bool has_choice = c->body->count > 1 || next.body;
    for (fit least = has_choice ? FIT_EXACT : FIT_CONVERTED; least >= FIT_CONVERTED; least--) {
        tenon_status status = try_overloads(c, least, bound);
        if (status == TENON_UNMATCHED_ && next.body)
            status = try_as_original(c, next, least, bound);
        if (status != TENON_UNMATCHED_)
            return status;
    }
    /* The error of a conversion that was tried says more than a list of signatures would. */
    if (bound->failure)
        return bound->failure;
    return c->body->count == 1 ? explain_only_signature(c, bound) : explain_signatures(c);
}

static __attribute__((noinline)) tenon_status bind_and_run(const call *c)
{
    original next = original_behind(c->body);
    size_t room = c->count + most_parameters(c->body) + 1, sets = 1;
    /* An override needs a second set of values, arranged as the original would have them. */
    if (next.body) {
        room += most_parameters(next.body);
        sets++;
    }
    size_t each = sets * sizeof(tenon_value) + sizeof(bool);
    tenon_value *on_heap = room > MOST_ON_STACK ? reallocarray(NULL, room, each) : NULL;
    tenon_value *values = room > MOST_ON_STACK ? on_heap : alloca(room * each);
    bound_arguments bound = {values, values ? (bool *)(values + sets * room) : NULL, .room = room};
    tenon_status status = values ? choose_and_run(c, next, &bound) : error_no_memory();
    free(on_heap);
    if (next.body)
        body_release(next.body);
    return status;
}

/* Whether next_wider might find another overload, for arguments where they lie. */
static inline bool may_give_way(const call *c, const overload *o)
{
    if (!o->signature || !o->signature->has_narrow_floats)
        return false;
    for (const overload *later = o + 1; later < c->body->overloads + c->body->count; later++)
        if (bind_in_place(later, c->args, c->count) != FIT_NONE)
            return true;
    return false;
}

static inline tenon_status choose_overload(const call *c)
{
    for (const overload *o = c->body->overloads; o < c->body->overloads + c->body->count; o++) {
        bool has_words = c->flags & CALL_WORDS && o->signature;
        fit as_given = has_words ? FIT_EXACT : bind_in_place(o, c->args, c->count);
        if (as_given == FIT_READY && !may_give_way(c, o))
            return run(c, o, c->args, c->count);
        if (as_given != FIT_NONE)
            break;
    }
    return bind_and_run(c);
}

tenon_status invoke(const call *c)
{
    tenon_status status = choose_overload(c);
    return status == CALL_NOT_TAKEN ? TENON_UNMATCHED_ : status;
}

/* An override also takes what its original does. */
static uint32_t kinds_taken(body *b, const char *name)
{
    original next = original_behind(b);
    uint32_t kinds = bind_kinds_taken(b, name);
    if (next.body) {
        kinds |= bind_kinds_taken(next.body, name);
        body_release(next.body);
    }
    return kinds;
}

uint32_t tenon_argument_kinds(tenon_function *f, const char *name)
{
    body *b = f ? function_acquire(f, true) : NULL;
    if (!b)
        return 0;
    uint32_t kinds = kinds_taken(b, name);
    body_release(b);
    return kinds;
}

tenon_symbol tenon_argument_symbol(tenon_function *f, const char *name)
{
    tenon_symbol symbol = tenon_symbol_find(name);
    if (symbol)
        return symbol;
    body *b = f ? function_acquire(f, true) : NULL;
    if (!b)
        return 0;
    if (kinds_taken(b, name)) {
        symbol = tenon_intern(name);
    } else {
        bind_explain_unknown_name(b, name);
        append_signatures(b);
        error_add_to_trace(b->name, body_plugin_to_name(b));
    }
    body_release(b);
    return symbol;
}

typedef struct {
    const body *body;
    tenon_value reason;
} availability;

static void ask_checks(void *data)
{
    availability *asked = data;
    const char *reason = NULL;
    for (uint32_t i = 0; i < asked->body->count; i++) {
        const overload *o = &asked->body->overloads[i];
        if (!o->available || !(reason = ask_check(o)))
            return;
    }
    asked->reason = tenon_string(reason);
}

static tenon_value ask_worker(const body *b)
{
    tenon_value reason = tenon_nil();
    for (const overload *o = b->overloads; o < b->overloads + b->count; o++) {
        tenon_release(reason);
        reason = tenon_nil();
        if (o->text->flags & FUNCTION_CHECKED &&
            o->call(o->data, NULL, CALL_ASKS_IF_AVAILABLE, &reason) != TENON_OK)
            reason = tenon_string(tenon_error_message());
        if (!reason.kind)
            break;
    }
    return reason;
}

tenon_value body_unavailability(body *b)
{
    if (b->kind == BODY_DECLARED && b->module && b->module->is_remote)
        return ask_worker(b);
    availability asked = {b, tenon_nil()};
    /* A check may lock the plugin's state, and would wait for it. */
    bool lacks_state = b->module && __atomic_load_n(&b->module->lacks_state, __ATOMIC_ACQUIRE);
    if (b->count && b->overloads[0].available && !lacks_state &&
        module_run_hook(b->module, ask_checks, &asked) != TENON_OK) {
        tenon_release(asked.reason);
        return tenon_string(tenon_error_message());
    }
    return asked.reason;
}
