/* The binder fits values to a signature: a call's arguments by position, name and default, and its
 * results. It converts a value only where nothing is lost, but for rounding to a float32. */
#ifndef HOST_REGISTRY_BIND_H
#define HOST_REGISTRY_BIND_H

#include "registry/arrays.h"
#include "registry/body.h"
#include "types/object.h"
#include "types/structs.h"

enum {
    CALL_QUICK = 1,   /* must not wait */
    CALL_WORDS = 2,   /* strings are command-line words, to be parsed */
    CALL_FOR_HOST = 4 /* in a worker: a build that has been superseded gives CALL_NOT_TAKEN */
};

/* What a remote function gives if it has not run, and the call should be made again once its plugin
 * has been brought up. */
#define CALL_NOT_TAKEN ((tenon_status)-2)

/* As the count of a call to a remote function, asks for nil or why it is unavailable. */
#define CALL_ASKS_IF_AVAILABLE SIZE_MAX

/* One call of a body that is pinned. */
typedef struct call {
    body *body;
    const tenon_value *args;
    size_t count;
    tenon_value *result;
    unsigned flags;
    uintptr_t *pin; /* the one that tenon_fail marks */
    /* Makes the further calls that this one needs: conversions, and an override's original. */
    tenon_status (*call_other)(tenon_function *f, const tenon_value *args, size_t count,
                               tenon_value *result, unsigned flags);
    build_label *ran_in; /* may be NULL; changed if a build on trial takes the call */
} call;

/* How well values suit their parameters. That of several is the worst among them. */
typedef enum fit {
    FIT_NONE,
    FIT_CONVERTED, /* it is of another kind, which converts */
    FIT_EXACT,     /* it is of the right kind, but must first be placed, checked or upgraded */
    FIT_READY      /* the function can have it as it is */
} fit;

/* Arguments in the order of a signature's parameters, followed by any extra ones. The caller
 * provides `values` and `owned`, with room for every argument and parameter. */
typedef struct bound_arguments {
    tenon_value *values;
    bool *owned;
    size_t room, count;
    bool explains;        /* a misfit sets an error */
    tenon_status failure; /* of the last conversion that was tried in vain, which has set one */
} bound_arguments;

fit fit_of_other_kind(const parameter *p, tenon_value v, uint32_t function_flags, fit least);
fit fit_of_unready_tensor(const parameter *p, tenon_value v, fit least);

/* Whether a typed function can have this string, object or struct as it is. */
static inline bool reference_is_ready(const parameter *p, tenon_value v)
{
    if (p->kind == TENON_KIND_STRING)
        return v.kind == TENON_KIND_STRING && !text_of(v)->has_nul;
    if (v.kind == TENON_KIND_OBJECT)
        return object_is_ready(v.pointer_, p->layout, p->writable);
    return layout_is_struct(p->layout) && struct_fits(v, p->layout, p->writable);
}

/* The fit of one value, or FIT_NONE if that is worse than `least`. */
static inline fit fit_of(const parameter *p, tenon_value v, uint32_t function_flags, fit least)
{
    if (is_struct(v) && layout_is_struct(p->layout) && struct_fits(v, p->layout, p->writable))
        return FIT_READY;
    if (v.kind != p->kind)
        return p->kind >= KIND_ANY ? FIT_READY : fit_of_other_kind(p, v, function_flags, least);
    bool is_typed = function_flags & FUNCTION_TYPED;
    switch (p->kind) {
    case TENON_KIND_INT:
    case TENON_KIND_FLOAT:
        if (!p->narrow)
            return FIT_READY;
        /* Converting what is out of range gives the error. */
        if (!narrow_holds(p->narrow, v))
            return least <= FIT_CONVERTED ? FIT_CONVERTED : FIT_NONE;
        return p->kind == TENON_KIND_FLOAT && !is_typed ? FIT_EXACT : FIT_READY;
    case TENON_KIND_STRING:
        return function_flags & FUNCTION_TAKES_C_STRINGS && text_of(v)->has_nul ? FIT_EXACT
                                                                                : FIT_READY;
    case TENON_KIND_TENSOR:
        return array_is_ready(p, v) ? FIT_READY : fit_of_unready_tensor(p, v, least);
    case TENON_KIND_OBJECT:
        if (object_type(v) != p->type)
            return fit_of_other_kind(p, v, function_flags, least);
        return is_typed && !object_is_ready(v.pointer_, p->layout, p->writable) ? FIT_EXACT
                                                                                : FIT_READY;
    default:
        return FIT_READY;
    }
}

static inline const parameter *parameter_at(const signature *s, size_t i)
{
    return &s->items[i < s->count ? i : s->count];
}

/* The fit of the arguments where they lie, without conversions. FIT_EXACT here means only that
 * bind_match must decide. */
static inline fit bind_in_place(const overload *o, const tenon_value *args, size_t count)
{
    const signature *s = o->signature;
    if (!s)
        return FIT_READY;
    if (count > s->count && !s->variadic)
        return FIT_NONE;
    fit worst = FIT_READY;
    for (size_t i = 0; i < count && worst != FIT_NONE; i++) {
        const parameter *p = parameter_at(s, i);
        if (args[i].name && (s->count || p->kind != KIND_NAMED))
            return FIT_EXACT;
        fit one = fit_of(p, args[i], o->text->flags, FIT_EXACT);
        worst = one < worst ? one : worst;
    }
    if (s->arrays && worst == FIT_READY && count >= s->count)
        return arrays_find_misfit(s, args, count, false) ? FIT_NONE : FIT_READY;
    if (count >= s->count || worst == FIT_NONE)
        return worst;
    return s->items[count].optional ? FIT_EXACT : FIT_NONE;
}

/* Puts each argument in its parameter's place and defaults in the gaps, and gives their fit, or
 * FIT_NONE if that is worse than `least`. Runs no plugin code. */
fit bind_match(const call *c, const overload *o, fit least, bound_arguments *bound);

/* As tenon_argument_kinds, for one body's own signatures. */
uint32_t bind_kinds_taken(body *b, const char *name);

/* Sets the error for an argument whose name none of the body's parameters has. */
void bind_explain_unknown_name(body *b, const char *name);

/* Adds to the error which parameter it is about, and gives its kind. */
tenon_status bind_blame(const parameter *p);

/* Whether the value is of the parameter's kind and, if it is an object, of its type. */
bool bind_is_of_type(const parameter *p, tenon_value v);

/* Makes matched arguments ready. Call bind_release afterwards, however it went. */
tenon_status bind_convert(const call *c, const overload *o, bound_arguments *bound);
void bind_release(bound_arguments *bound);

/* Whether the matched lists can become the arrays that the signature wants. It leaves the arguments
 * and the thread's error as they are, and says yes if it lacks the memory to tell. */
bool bind_lists_would_convert(const signature *s, const bound_arguments *bound);

/* Makes what a function returned for these bound arguments into what it declares, or fails. Either
 * way `made` stays owned. */
tenon_status bind_results(const call *c, const signature *s, const tenon_value *args, size_t count,
                          tenon_value *made);

#endif
