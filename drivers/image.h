/* The static objects of a driver: a file that scripts/prepare/image.py links for one address. */
#pragma once

#include "compat.h"

#include <stddef.h>

/* The file holds this, the objects, and then the index of each word that points into the
 * interpreter, as a uint32_t. */
typedef struct {
    size_t words, outward_count;
    char *code_type;  /* the first such word: where PyCode_Type was when it was linked */
    PyObject *code[]; /* of each embedded module, or nullptr */
} ImageHead;

/* nullptr if the file cannot be mapped there. */
ImageHead *image_map(const char *file, void *address);
