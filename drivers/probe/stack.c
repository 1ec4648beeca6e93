/* Python's stack as text, in the form that record.h describes. */
#include "probe.h"

#include <string.h>

enum {
    MOST_FRAMES = 64
};

static const char IMPORTLIB[] = "<frozen importlib._bootstrap";

/* Borrowed from `code`, which holds the string. */
static const char *text_in_code(PyObject *code, PyObject **key, const char *name)
{
    if (!*key)
        *key = PyUnicode_InternFromString(name);
    PyObject *value = *key ? PyObject_GetAttr(code, *key) : nullptr;
    const char *text = value ? PyUnicode_AsUTF8(value) : nullptr;
    Py_DecRef(value);
    if (!text)
        PyErr_Clear();
    return text ? text : "";
}

static const char *file_of(PyObject *code)
{
    static PyObject *key;
    return text_in_code(code, &key, "co_filename");
}

static bool is_named(PyObject *code, const char *name)
{
    static PyObject *key;
    return strcmp(text_in_code(code, &key, "co_name"), name) == 0;
}

static bool is_module_body(PyObject *code)
{
    return is_named(code, "<module>");
}

bool frame_is_module_body(PyObject *frame)
{
    PyObject *code = PyFrame_GetCode(frame);
    bool is_body = is_module_body(code);
    Py_DecRef(code);
    return is_body;
}

static void add_frame(Stack *stack, PyObject *code, int line)
{
    const char *file = file_of(code);
    if (stack->length + strlen(file) + NUMBER_BYTES + sizeof "m \n" > sizeof stack->text)
        return;
    char *end = stack->text + stack->length;
    *end++ = is_module_body(code) ? FRAME_OF_MODULE : FRAME_OF_FUNCTION;
    end += strlen(text_of_number(line > 0 ? line : 0, end));
    *end++ = ' ';
    end = stpcpy(stpcpy(end, file), "\n");
    stack->length = end - stack->text;
}

/* Python notices a signal as a function begins, when the time has gone to its caller. */
static bool has_just_begun(PyObject *code, int line)
{
    PyObject *first = PyObject_GetAttrString(code, "co_firstlineno");
    bool is_first = first && PyLong_AsLong(first) == line;
    Py_DecRef(first);
    return is_first && !is_module_body(code);
}

const char *stack_capture(Stack *stack, StackPurpose purpose)
{
    stack->length = 0;
    *stack->text = '\0';
    PyObject *frame = PyEval_GetFrame();
    Py_IncRef(frame);
    bool is_done = false;
    for (int depth = 0; frame && !is_done && depth < MOST_FRAMES; depth++) {
        PyObject *code = PyFrame_GetCode(frame);
        if (strncmp(file_of(code), IMPORTLIB, strlen(IMPORTLIB)) == 0) {
            /* That is how `from package import name` reaches the package's __getattr__. */
            is_done = purpose != STACK_OF_IMPORT ||
                      (stack->length && !is_named(code, "_handle_fromlist"));
        } else {
            int line = PyFrame_GetLineNumber(frame);
            if (depth || purpose != STACK_OF_SAMPLE || !has_just_begun(code, line))
                add_frame(stack, code, line);
        }
        Py_DecRef(code);
        PyObject *caller = is_done ? nullptr : PyFrame_GetBack(frame);
        Py_DecRef(frame);
        frame = caller;
    }
    Py_DecRef(frame);
    PyErr_Clear();
    return stack->text;
}

const char *stack_of_one_frame(Stack *stack, PyObject *code, int line)
{
    stack->length = 0;
    *stack->text = '\0';
    add_frame(stack, code, line);
    return stack->text;
}
