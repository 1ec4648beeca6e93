#include "host.h"

#include "../launcher/launcher.h"

#include <sys/utsname.h>
#include <unistd.h>

/* On aarch64 the kernel gives only these numbers: see its arch/arm64/include/asm/cputype.h. */
static const struct {
    const char *implementer, *part, *name;
} arm_cores[] = {
    {"0x41", "0xd03", "Arm Cortex-A53"},
    {"0x41", "0xd05", "Arm Cortex-A55"},
    {"0x41", "0xd08", "Arm Cortex-A72"},
    {"0x41", "0xd0b", "Arm Cortex-A76"},
    {"0x41", "0xd0c", "Arm Neoverse N1"},
    {"0x41", "0xd49", "Arm Neoverse N2"},
    {"0x41", "0xd8e", "Arm Neoverse N3"},
    {"0x41", "0xd40", "Arm Neoverse V1"},
    {"0x41", "0xd4f", "Arm Neoverse V2"},
    {"0x41", "0xd84", "Arm Neoverse V3"},
    {"0x6d", "0xd49", "Microsoft Azure Cobalt 100"},
    {"0xc0", "0xac3", "AmpereOne"},
};

/* The first processor's value, or nullptr. Free it. */
static char *cpuinfo_field(const char *cpuinfo, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^%s[ \t]*:[ \t]*(.*\\S)", key);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    return g_regex_match(regex, cpuinfo, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
}

/* Or nullptr. Free it. */
static char *arm_core_name(const char *cpuinfo)
{
    g_autofree char *implementer = cpuinfo_field(cpuinfo, "CPU implementer");
    g_autofree char *part = cpuinfo_field(cpuinfo, "CPU part");
    if (!implementer || !part)
        return nullptr;
    for (gsize i = 0; i < G_N_ELEMENTS(arm_cores); i++)
        if (g_str_equal(implementer, arm_cores[i].implementer) &&
            g_str_equal(part, arm_cores[i].part))
            return g_strdup(arm_cores[i].name);
    return g_strdup_printf("Arm implementer %s, part %s", implementer, part);
}

static void describe_processor(Result *result)
{
    g_autofree char *cpuinfo = nullptr;
    if (!g_file_get_contents("/proc/cpuinfo", &cpuinfo, nullptr, nullptr))
        return;
    /* Only x86 has these flags, so elsewhere it stays unknown whether the host is virtual. */
    g_autofree char *flags = cpuinfo_field(cpuinfo, "flags");
    if (flags)
        result->host.is_virtual = flag_of(strstr(flags, "hypervisor") != nullptr);
    result->host.cpu = arm_core_name(cpuinfo);
    if (!result->host.cpu)
        result->host.cpu = cpuinfo_field(cpuinfo, "model name");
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
