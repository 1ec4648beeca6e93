/* An audit hook that can be taken out again.
 *
 * While any hook is installed, each marshalled module is copied for it, which slows every
 * import. CPython cannot remove a hook, but it keeps them in a list. The probe supplies the
 * memory of its own entry, and finds the head of the list in _PyRuntime by that address. */
#include "probe.h"

#include <string.h>

enum {
    /* The head is within the first few kilobytes of _PyRuntime, which is small on 3.10. */
    SEARCHED_WORDS = 8192,
    SEARCHED_WORDS_ON_3_10 = 256,
};

static struct {
    void *next;
    void *rest[7];
} entry;
static void **head;
static bool is_linked, is_retired;
static AuditHook own_hook;
static PyMemAllocatorEx original;

static void *give_entry(void *context, size_t size)
{
    return size <= sizeof entry ? &entry : nullptr;
}

static void free_all_but_entry(void *context, void *block)
{
    if (block != &entry)
        original.free(context, block);
}

/* An entry whose list was not found stays in it. It does nothing, and must not be freed. */
static int forward(const char *event, PyObject *args, void *data)
{
    if (head)
        return own_hook(event, args, data);
    if (strcmp(event, "cpython._PySys_ClearAuditHooks") == 0) {
        PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &original);
        PyMemAllocatorEx sparing = original;
        sparing.free = free_all_but_entry;
        PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &sparing);
    }
    return 0;
}

bool audit_install(AuditHook hook, int minor_version)
{
    own_hook = hook;
    PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &original);
    PyMemAllocatorEx own = original;
    own.malloc = give_entry;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &own);
    bool added = PySys_AddAuditHook(forward, nullptr) == 0;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &original);
    int words = minor_version == 10 ? SEARCHED_WORDS_ON_3_10 : SEARCHED_WORDS;
    for (int i = 0; added && !head && i < words; i++)
        if (_PyRuntime[i] == &entry)
            head = &_PyRuntime[i];
    is_linked = head != nullptr;
    return is_linked;
}

bool audit_pause()
{
    if (!is_linked)
        return false;
    *head = entry.next;
    is_linked = false;
    return true;
}

void audit_resume()
{
    if (is_linked || is_retired)
        return;
    entry.next = *head;
    *head = &entry;
    is_linked = true;
}

void audit_retire()
{
    audit_pause();
    is_retired = true;
}
