#include "host.h"

#include "launcher.h"

#include <sys/utsname.h>
#include <unistd.h>

static void describe_processor(Result *result)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        return;
    result_set_fact(result, "host", "virtual", json_boolean(strstr(text, " hypervisor")));
    char *line = strstr(text, "model name"), *model = line ? strchr(line, ':') : NULL;
    if (model) {
        model[strcspn(model, "\n")] = '\0';
        result_set_fact(result, "host", "cpu", json_text(g_strstrip(model + 1)));
    }
}

static void describe_checkout(Result *result)
{
    const char *command[] = {"git", "rev-parse", "HEAD", "--abbrev-ref", "HEAD", NULL};
    g_autoptr(GString) output = run_for_output(command, NULL, NULL, STREAMS_CAPTURE, NULL);
    g_auto(GStrv) lines = g_strsplit(output ? output->str : "", "\n", 3);
    if (g_strv_length(lines) < 2)
        return;
    result_set_fact(result, "labels", "commit", json_text(lines[0]));
    if (!g_str_equal(lines[1], "HEAD"))
        result_set_fact(result, "labels", "branch", json_text(lines[1]));
}

void host_describe(Result *result)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *created = g_date_time_format(now, "%FT%TZ");
    json_object_set_new(result->facts, "created", json_string(created));
    json_object_set_new(result->facts, "startbench", json_string(STARTBENCH_VERSION));
    describe_processor(result);
    struct utsname system;
    uname(&system);
    result_set_fact(result, "host", "cpus", json_integer(sysconf(_SC_NPROCESSORS_ONLN)));
    result_set_fact(result, "host", "machine", json_text(system.machine));
    result_set_fact(result, "host", "kernel", json_text(system.release));
    describe_checkout(result);
}
