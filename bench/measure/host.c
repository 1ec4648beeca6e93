#include "host.h"

#include "../launcher/launcher.h"

#include <sys/utsname.h>
#include <unistd.h>

static void describe_processor(Result *result)
{
    g_autofree char *text = nullptr;
    if (!g_file_get_contents("/proc/cpuinfo", &text, nullptr, nullptr))
        return;
    result->host.is_virtual = flag_of(strstr(text, " hypervisor") != nullptr);
    char *line = strstr(text, "model name"), *model = line ? strchr(line, ':') : nullptr;
    if (model) {
        model[strcspn(model, "\n")] = '\0';
        result->host.cpu = g_strdup(g_strstrip(model + 1));
    }
}

static void describe_checkout(Result *result)
{
    const char *command[] = {"git", "rev-parse", "HEAD", "--abbrev-ref", "HEAD", nullptr};
    g_autoptr(Launch) launch = launch_new(command);
    g_autoptr(GString) output = launch_for_output(launch, STREAMS_CAPTURE, nullptr);
    g_auto(GStrv) lines = g_strsplit(output ? output->str : "", "\n", 3);
    if (g_strv_length(lines) < 2)
        return;
    texts_set(result->labels, "commit", lines[0]);
    if (!g_str_equal(lines[1], "HEAD"))
        texts_set(result->labels, "branch", lines[1]);
}

void host_describe(Result *result)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    result->created = g_date_time_format(now, "%FT%TZ");
    result->startbench = g_strdup(STARTBENCH_VERSION);
    describe_processor(result);
    struct utsname system;
    uname(&system);
    result->host.cpus = sysconf(_SC_NPROCESSORS_ONLN);
    result->host.machine = g_strdup(system.machine);
    result->host.kernel = g_strdup(system.release);
    describe_checkout(result);
}
