#include "message.h"

#define STDERR_FOLLOWS "; its stderr ends:"

/* Stored results hold two reasons that quote a program within their first line. */
static const struct {
    const char *topic;  /* what such a reason says */
    const char *before; /* what then introduces the quotation */
    const char *ending; /* what takes the place of both */
} inline_quotations[] = {
    {.topic = "behaved differently from stock: std", .before = " is ", .ending = " differs"},
    {.topic = "reported phases that make no sense", .before = ": ", .ending = ""},
};

typedef struct {
    gsize summary_length;
    const char *ending;
    const char *quotation;
} Split;

static Split split(const char *message)
{
    gsize length = strcspn(message, "\n");
    for (gsize i = 0; i < G_N_ELEMENTS(inline_quotations); i++) {
        const char *topic = g_strstr_len(message, (gssize)length, inline_quotations[i].topic);
        if (!topic)
            continue;
        const char *before = inline_quotations[i].before;
        const char *start = g_strstr_len(topic, message + length - topic, before);
        if (start)
            return (Split){.summary_length = start - message,
                           .ending = inline_quotations[i].ending,
                           .quotation = start + strlen(before)};
    }
    const char *rest = message[length] ? message + length + 1 : "";
    return (Split){.summary_length = length, .ending = "", .quotation = rest};
}

char *message_summary(const char *message)
{
    Split parts = split(message);
    g_autofree char *line = g_utf8_make_valid(message, (gssize)parts.summary_length);
    if (g_str_has_suffix(line, STDERR_FOLLOWS))
        line[strlen(line) - strlen(STDERR_FOLLOWS)] = '\0';
    return g_strconcat(line, parts.ending, nullptr);
}

char *message_quotation(const char *message)
{
    const char *quotation = split(message).quotation;
    return *quotation ? g_utf8_make_valid(quotation, -1) : nullptr;
}

char *message_before_stderr(const char *text)
{
    const char *mark = strstr(text, STDERR_FOLLOWS "\n");
    return g_utf8_make_valid(text, mark ? mark - text : -1);
}
