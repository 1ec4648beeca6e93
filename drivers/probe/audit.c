/* An audit hook that can be taken out again.
 *
 * While any hook is installed, each marshalled module is copied for it, which slows every
 * import. CPython cannot remove a hook, but it keeps them in a list. The probe supplies the
 * memory of its own entry, and finds the head of the list in _PyRuntime by that address. */
#include "probe.h"

enum {
    /* The head is within the first few kilobytes; _PyRuntime is larger than this from 3.11 on. */
    SEARCHED_WORDS = 8192
};

static struct {
    void *next;
    void *rest[7];
} entry;
static void **head;
static bool is_linked, is_retired;

static void *give_entry(void *context, size_t size)
{
    return size <= sizeof entry ? &entry : NULL;
}

bool audit_install(int (*hook)(const char *event, PyObject *args, void *data))
{
    PyMemAllocatorEx original;
    PyMem_GetAllocator(PYMEM_DOMAIN_RAW, &original);
    PyMemAllocatorEx own = original;
    own.malloc = give_entry;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &own);
    is_linked = PySys_AddAuditHook(hook, NULL) == 0;
    PyMem_SetAllocator(PYMEM_DOMAIN_RAW, &original);
    for (int i = 0; is_linked && !head && i < SEARCHED_WORDS; i++)
        if (_PyRuntime[i] == &entry)
            head = &_PyRuntime[i];
    return head != NULL;
}

bool audit_pause(void)
{
    if (!is_linked)
        return false;
    *head = entry.next;
    is_linked = false;
    return true;
}

void audit_resume(void)
{
    if (is_linked || is_retired)
        return;
    entry.next = *head;
    *head = &entry;
    is_linked = true;
}

void audit_retire(void)
{
    audit_pause();
    is_retired = true;
}
