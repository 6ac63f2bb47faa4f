/* The half of the binder that changes values: it converts matched arguments, and results. */
#include "base/error.h"
#include "registry/bind.h"
#include "registry/find.h"

#include <stdlib.h>
#include <string.h>

static tenon_status convert_by_method(const call *c, const parameter *p, tenon_value from,
                                      tenon_value *to)
{
    bool is_to_tensor = p->kind == TENON_KIND_TENSOR;
    type *t = is_to_tensor ? object_type(from) : p->type;
    tenon_symbol method = is_to_tensor                     ? TENON_SYM_TO_TENSOR
                          : from.kind == TENON_KIND_STRING ? TENON_SYM_PARSE
                                                           : TENON_SYM_FROM_TENSOR;
    tenon_status status =
        c->call_other(type_method(t, method), &from, 1, to, c->flags & CALL_QUICK);
    if (status != TENON_OK || bind_is_of_type(p, *to))
        return status;
    error_set(TENON_ERROR_ARGUMENT, "%s.%s gave %s", tenon_symbol_text(t->name),
              tenon_symbol_text(method), tenon_type_name(*to));
    tenon_release(*to);
    return TENON_ERROR_ARGUMENT;
}

static tenon_status convert_text(const parameter *p, tenon_value from, tenon_value *to)
{
    const char *text;
    if (tenon_to_string(from, &text) != TENON_OK)
        return tenon_error_kind();
    if (p->kind == TENON_KIND_STRING)
        *to = tenon_string(text);
    else if (p->kind == TENON_KIND_SYMBOL)
        *to = tenon_symbol_value(tenon_intern(text));
    else
        *to = tenon_function_value(tenon_find(text));
    return to->int_ ? TENON_OK : tenon_error_kind();
}

static tenon_status convert_to_tensor(const call *c, const parameter *p, tenon_value from,
                                      tenon_value *to)
{
    if (from.kind != TENON_KIND_OBJECT)
        return array_convert(p, from, to);
    tenon_value tensor;
    tenon_status status = convert_by_method(c, p, from, &tensor);
    if (status != TENON_OK)
        return status;
    status = array_convert(p, tensor, to);
    tenon_release(tensor);
    return status;
}

/* Lists of numbers become an object by way of a tensor. */
static tenon_status convert_lists(const call *c, const parameter *p, tenon_value from,
                                  tenon_value *to)
{
    tenon_value tensor;
    tenon_status status =
        tensor_from_lists((tenon_dtype){TENON_DTYPE_FLOAT, 64, 1}, 0, from, &tensor);
    if (status != TENON_OK)
        return status;
    status = convert_by_method(c, p, tensor, to);
    tenon_release(tensor);
    return status;
}

/* On success, `to` is an owned value of p's type. */
static tenon_status convert(const call *c, const parameter *p, tenon_value from, tenon_value *to)
{
    *to = value_of(p->kind, NULL);
    if (p->narrow)
        return narrow_convert(p->narrow, from, to);
    switch (p->kind) {
    case TENON_KIND_INT:
        return tenon_to_int(from, &to->int_);
    case TENON_KIND_FLOAT:
        return tenon_to_float(from, &to->float_);
    case TENON_KIND_BYTES:
        to->pointer_ = tenon_retain(from).pointer_;
        return TENON_OK;
    case TENON_KIND_TENSOR:
        return convert_to_tensor(c, p, from, to);
    case TENON_KIND_OBJECT:
        if (layout_is_struct(p->layout))
            return struct_from_map(p->layout, from, to);
        return (from.kind == TENON_KIND_LIST ? convert_lists : convert_by_method)(c, p, from, to);
    default:
        return convert_text(p, from, to);
    }
}

/* Checks and adjusts a value of the right type for what the function's code takes for granted. */
static tenon_status make_ready(const call *c, const parameter *p, bool is_typed, tenon_value *v)
{
    if (v->kind == TENON_KIND_TENSOR && !array_is_ready(p, *v))
        return array_explain(p, *v);
    if (v->kind == TENON_KIND_FLOAT && p->narrow)
        return narrow_convert(p->narrow, *v, v);
    if (!is_typed)
        return TENON_OK;
    const char *text;
    if (v->kind == TENON_KIND_STRING)
        return tenon_to_string(*v, &text);
    if (v->kind == TENON_KIND_NIL && p->kind >= TENON_KIND_POINTER) {
        *v = value_of(p->kind, NULL);
    } else if (v->kind == TENON_KIND_OBJECT) {
        void *fields = object_fields(*v, p->layout, p->writable ? c->body->module : NULL);
        if (!fields)
            return tenon_error_kind();
        v->pointer_ = fields;
    }
    return TENON_OK;
}

tenon_status bind_convert(const call *c, const overload *o, bound_arguments *bound)
{
    memset(bound->owned, 0, bound->count);
    for (size_t i = 0; i < bound->count; i++) {
        const parameter *p = parameter_at(o->signature, i);
        tenon_value *v = &bound->values[i];
        fit now = fit_of(p, *v, o->text->flags, FIT_EXACT);
        tenon_status status = TENON_OK;
        if (now < FIT_EXACT) {
            status = convert(c, p, *v, v);
            bound->owned[i] = status == TENON_OK;
        }
        if (now < FIT_READY && status == TENON_OK)
            status = make_ready(c, p, o->text->flags & FUNCTION_TYPED, v);
        if (status != TENON_OK)
            return status == TENON_WOULD_WAIT ? status : (bound->failure = bind_blame(p));
    }
    const signature *s = o->signature;
    const parameter *misfit =
        s->arrays ? arrays_find_misfit(s, bound->values, bound->count, true) : NULL;
    return misfit ? (bound->failure = bind_blame(misfit)) : TENON_OK;
}

void bind_release(bound_arguments *bound)
{
    for (size_t i = 0; i < bound->count; i++) {
        if (bound->owned[i] && is_struct(bound->values[i]))
            struct_free(bound->values[i]);
        else if (bound->owned[i])
            tenon_release(bound->values[i]);
    }
}

static bool is_list_for_array(const signature *s, const bound_arguments *bound, size_t i)
{
    return bound->values[i].kind == TENON_KIND_LIST &&
           parameter_at(s, i)->kind == TENON_KIND_TENSOR;
}

bool bind_lists_would_convert(const signature *s, const bound_arguments *bound)
{
    size_t done = 0;
    while (done < bound->count && !is_list_for_array(s, bound, done))
        done++;
    tenon_value *made = done < bound->count ? calloc(bound->count, sizeof *made) : NULL;
    if (!made)
        return true;
    error_record *saved = error_save();
    for (done = 0; done < bound->count; done++) {
        if (!is_list_for_array(s, bound, done))
            made[done] = bound->values[done];
        else if (array_convert(parameter_at(s, done), bound->values[done], &made[done]) != TENON_OK)
            break;
    }
    bool fits = done == bound->count && !(s->arrays && arrays_find_misfit(s, made, done, false));
    while (done-- > 0)
        if (is_list_for_array(s, bound, done))
            tenon_release(made[done]);
    free(made);
    error_restore(saved);
    return fits;
}

static tenon_status blame_result(size_t position)
{
    if (tenon_error_kind() == TENON_ERROR_MEMORY)
        return TENON_ERROR_MEMORY;
    return error_set(TENON_FAILED, "result %zu is not as declared: %s", position,
                     tenon_error_message());
}

/* As a typed function's NULL is nil, nil may stand for any result but a bool or a number. */
static tenon_status bind_result(const call *c, const parameter *declared, size_t position,
                                tenon_value *v)
{
    bool is_absent = v->kind == TENON_KIND_NIL && declared->kind > TENON_KIND_FLOAT;
    fit now = is_absent ? FIT_READY : fit_of(declared, *v, 0, FIT_CONVERTED);
    if (now == FIT_READY)
        return TENON_OK;
    call patient = *c; /* the function has run, so it is too late to decline */
    patient.flags = 0;
    tenon_status status = TENON_OK;
    if (now == FIT_NONE && v->kind == TENON_KIND_TENSOR && declared->array) {
        status = array_explain(declared, *v);
    } else if (now == FIT_NONE) {
        status = error_set(TENON_FAILED, "expected %s, got %s", parameter_exact_type_text(declared),
                           tenon_type_name(*v));
    } else if (now == FIT_CONVERTED) {
        tenon_value converted;
        status = convert(&patient, declared, without_name(*v), &converted);
        if (status == TENON_OK) {
            tenon_release(*v);
            *v = converted;
        }
    }
    if (status == TENON_OK && make_ready(c, declared, false, v) == TENON_OK)
        return TENON_OK;
    return blame_result(position);
}

static tenon_status bind_each_result(const call *c, const signature *s, tenon_value *made)
{
    const parameter *declared = signature_results(s);
    /* A script may end with `return f(x)`, or be a lambda, without meaning to give a result. */
    bool is_script = c->body->overloads->text->flags & FUNCTION_SCRIPT;
    if (is_script && s->result_count == 1 && declared->kind == TENON_KIND_NIL) {
        tenon_release(*made);
        *made = tenon_nil();
    }
    if (s->result_count == 1)
        return bind_result(c, declared, 1, made);
    if (made->kind != TENON_KIND_LIST || tenon_size(*made) != s->result_count)
        return error_set(TENON_FAILED, "it declares %d results, but did not return a list of %d",
                         s->result_count, s->result_count);
    tenon_value *items = list_items_to_change(made);
    if (!items)
        return tenon_error_kind();
    for (size_t i = 0; i < s->result_count; i++) {
        if (bind_result(c, &declared[i], i + 1, &items[i]) != TENON_OK)
            return tenon_error_kind();
        items[i].name = declared[i].name;
    }
    return TENON_OK;
}

tenon_status bind_results(const call *c, const signature *s, const tenon_value *args, size_t count,
                          tenon_value *made)
{
    tenon_status status = bind_each_result(c, s, made);
    if (status != TENON_OK || !s->arrays)
        return status;
    const tenon_value *results = s->result_count == 1 ? made : tenon_items(*made);
    const parameter *misfit = arrays_find_misfit_result(s, args, count, results);
    return misfit ? blame_result((size_t)(misfit - signature_results(s)) + 1) : TENON_OK;
}
