/* In a worker of a pool or cluster, every call first makes sure that the host still resembles the
 * one that it follows. tenon._following does that work. This file knows when it need not be done
 * again, which is nearly always. */
#include "binding.h"

#include <pthread.h>
#include <sys/mman.h>

bool is_follower;
size_t plain_call_limit = FEW_ARGUMENTS + 1;

/* The host is known to be right while these two are equal. */
static uint64_t doubts = 1, doubts_settled;

/* The size of the parent's description, which grows when the parent has more to say. */
static const _Atomic uint64_t *described_size;
static unsigned long long size_read;

static size_t calls;
static _Thread_local size_t own_calls;

static void forget_description(void)
{
    if (described_size)
        munmap((void *)described_size, sizeof *described_size);
    described_size = NULL;
    doubts++;
}

static void look_for_news(void)
{
    if (described_size && *described_size > size_read)
        forget_description();
}

int keep_up(void)
{
    /* A callback is part of a call that has begun, or of the very change that is under way. */
    if (!is_follower || interpreter_depth() > 0)
        return 0;
    for (look_for_news(); doubts_settled != doubts; look_for_news()) {
        uint64_t before = doubts;
        PyObject *answer = call_helper("tenon._following", "before_call", "()");
        if (!answer)
            return -1;
        bool holds_for_later_calls = answer == Py_True;
        Py_DECREF(answer);
        if (!holds_for_later_calls)
            break;
        doubts_settled = before;
    }
    return 0;
}

tenon_status call_as_follower(tenon_function *function, const tenon_value *args, size_t count,
                              tenon_value *result)
{
    if (keep_up() < 0)
        return fail_with(take_exception());
    calls++;
    own_calls++;
    tenon_status status = call_here(function, args, count, result);
    own_calls--;
    calls--;
    return status;
}

static PyObject *follow(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    is_follower = true;
    plain_call_limit = 0;
    doubts++;
    Py_RETURN_NONE;
}

static PyObject *doubt(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    doubts++;
    Py_RETURN_NONE;
}

static PyObject *following_calls(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyLong_FromSize_t(calls);
}

static PyObject *watch_description(PyObject *Py_UNUSED(module), PyObject *args)
{
    int descriptor;
    unsigned long long size;
    if (!PyArg_ParseTuple(args, "iK", &descriptor, &size))
        return NULL;
    void *mapped = mmap(NULL, sizeof *described_size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (mapped == MAP_FAILED)
        return PyErr_SetFromErrno(PyExc_OSError);
    forget_description();
    described_size = mapped;
    size_read = size;
    Py_RETURN_NONE;
}

static PyObject *description_is_current(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    look_for_news();
    return PyBool_FromLong(described_size != NULL);
}

static PyObject *catalogue_version(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyLong_FromUnsignedLongLong(tenon_catalogue_version_());
}

/* For asking about this process's host as it is, which catching up must do too. Only tenon.plugins
 * takes the last argument. */
static PyObject *ask(PyObject *Py_UNUSED(module), PyObject *args)
{
    const char *name, *pattern = NULL;
    int with_bundled = 0;
    if (!PyArg_ParseTuple(args, "s|zp", &name, &pattern, &with_bundled))
        return NULL;
    tenon_function *function = tenon_find(name);
    if (!function)
        return raise_last_error();
    tenon_value given[] = {pattern ? tenon_string(pattern) : tenon_nil(), tenon_bool(with_bundled)},
                result;
    tenon_status status = call_here(function, given, PyTuple_GET_SIZE(args) - 1, &result);
    tenon_release(given[0]);
    return status == TENON_OK ? from_result(result) : raise_last_error();
}

static void forget_other_threads(void)
{
    calls = own_calls;
    doubts++;
}

int following_init(PyObject *module)
{
    static PyMethodDef functions[] = {
        {"follow", follow, METH_NOARGS, NULL},
        {"doubt", doubt, METH_NOARGS, NULL},
        {"following_calls", following_calls, METH_NOARGS, NULL},
        {"watch_description", watch_description, METH_VARARGS, NULL},
        {"description_is_current", description_is_current, METH_NOARGS, NULL},
        {"catalogue_version", catalogue_version, METH_NOARGS, NULL},
        {"ask", ask, METH_VARARGS, NULL},
        {0},
    };
    if (pthread_atfork(NULL, NULL, forget_other_threads) != 0) {
        PyErr_NoMemory();
        return -1;
    }
    return PyModule_AddFunctions(module, functions);
}
