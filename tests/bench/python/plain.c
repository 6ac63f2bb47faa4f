/* The baselines: extension functions written directly on Python's C API. */
#include <Python.h>

static PyObject *add(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count)
{
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "add takes two integers");
    long long a = PyLong_AsLongLong(args[0]), b = PyLong_AsLongLong(args[1]);
    return (a == -1 || b == -1) && PyErr_Occurred() ? NULL : PyLong_FromLongLong(a + b);
}

static PyObject *add_released(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    PyEval_RestoreThread(PyEval_SaveThread());
    return add(module, args, count);
}

static PyObject *first(PyObject *Py_UNUSED(module), PyObject *array)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(array, &buffer, PyBUF_RECORDS_RO) < 0)
        return NULL;
    double cell = *(const double *)buffer.buf;
    PyBuffer_Release(&buffer);
    return PyFloat_FromDouble(cell);
}

/* The least that a callback from code without the GIL can cost: it checks and converts nothing. */
static PyObject *repeat(PyObject *Py_UNUSED(module), PyObject *args)
{
    PyObject *callback;
    long times;
    if (!PyArg_ParseTuple(args, "Ol", &callback, &times))
        return NULL;
    for (long i = 0; i < times; i++) {
        PyEval_RestoreThread(PyEval_SaveThread());
        PyObject *number = PyLong_FromLong(i & 127);
        PyObject *result = number ? PyObject_CallOneArg(callback, number) : NULL;
        Py_XDECREF(number);
        if (!result)
            return NULL;
        Py_DECREF(result);
    }
    Py_RETURN_NONE;
}

PyMODINIT_FUNC PyInit_plain(void);
PyMODINIT_FUNC PyInit_plain(void)
{
    static PyMethodDef functions[] = {
        {"add", (PyCFunction)(void (*)(void))add, METH_FASTCALL, NULL},
        {"add_released", (PyCFunction)(void (*)(void))add_released, METH_FASTCALL, NULL},
        {"first", first, METH_O, NULL},
        {"repeat", repeat, METH_VARARGS, NULL},
        {0}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "plain",
                                     .m_methods = functions};
    return PyModule_Create(&definition);
}
