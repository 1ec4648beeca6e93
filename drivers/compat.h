/* Python.h, with every version test and private declaration that the drivers need.
 * Define WITH_INTERNALS first to get the object layouts that static objects are made of. */
#pragma once

#define PY_SSIZE_T_CLEAN
#ifdef WITH_INTERNALS
#define Py_BUILD_CORE
#endif
#include <Python.h>
#include <marshal.h>

#define PYTHON_AT_LEAST(minor) (PY_MINOR_VERSION >= (minor))

#if PYTHON_AT_LEAST(11)
PyAPI_DATA(const struct _frozen *) _PyImport_FrozenBootstrap;
#endif

/* It was removed and brought back, each time between two releases. */
// NOLINTNEXTLINE(readability-redundant-declaration)
[[gnu::weak]] PyAPI_FUNC(PyStatus) _Py_InitializeMain();

static inline PyStatus compat_initialize_main(PyConfig *config)
{
    config->_init_main = 1;
    return _Py_InitializeMain ? _Py_InitializeMain() : Py_InitializeFromConfig(config);
}

/* 3.10 freezes the import bootstrap alone, as byte arrays already: there is nothing to replace. */
static inline void compat_replace_frozen(PyConfig *config, const struct _frozen *table)
{
#if PYTHON_AT_LEAST(11)
    config->use_frozen_modules = 0;
    _PyImport_FrozenBootstrap = table;
#endif
}

#ifdef WITH_INTERNALS

#include <internal/pycore_gc.h>
#include <internal/pycore_long.h>
#include <internal/pycore_runtime.h>

#include <internal/pycore_code.h>
#include <internal/pycore_frame.h>
#if PYTHON_AT_LEAST(14)
#include <internal/pycore_interpframe.h>
#endif

// clang-format off
#if PYTHON_AT_LEAST(12)
#define IMMORTAL_HEAD(type) PyObject_HEAD_INIT(type)
#define STRING_STATE .compact = 1, .statically_allocated = 1
#define LONG_FIELDS(digits) uintptr_t tag; digit value[digits];
#define LONG_SIZE(sign, digits) ((1 - (sign)) | ((digits) << 3))
#define COMPAT_CODE_FIELDS(locals_plus, stack, plain_cells) \
    .co_framesize = (locals_plus) + (stack) + FRAME_SPECIALS_SIZE
#define compat_set_code_version(code, version) ((code)->co_version = (version))
#define compat_forget_plain_code(code) Py_CLEAR((code)->_co_cached->_co_code)
#else
#define IMMORTAL_HEAD(type) {999999999, type},
#define STRING_STATE .compact = 1, .ready = 1
#define LONG_FIELDS(digits) Py_ssize_t size; digit value[digits];
#define LONG_SIZE(sign, digits) ((sign) * (digits))
#define COMPAT_CODE_FIELDS(locals_plus, stack, plain_cells) \
    .co_warmup = QUICKENING_INITIAL_WARMUP_VALUE, .co_nplaincellvars = (plain_cells)
#define compat_set_code_version(code, version) ((void)(version))
#define compat_forget_plain_code(code) Py_CLEAR((code)->_co_code)
#endif

#if PYTHON_AT_LEAST(14)
#define TUPLE_HASH_FIELD Py_hash_t hash;
#define TUPLE_HASH_UNSET -1,
#else
#define TUPLE_HASH_FIELD
#define TUPLE_HASH_UNSET
#endif
// clang-format on

#endif
