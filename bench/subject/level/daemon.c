#include "daemon.h"

gboolean daemon_check(Subject *subject, GError **error)
{
    if (!subject->seen->footprint->left_running)
        return TRUE;
    g_autoptr(Watch) watch = watch_new(&(WatchSettings){.streams = STREAMS_QUIET}, error);
    if (!watch)
        return FALSE;
    Launcher *launcher = watch_launcher(watch);
    launcher_spare_strays_once(launcher);
    launcher_run(launcher, subject->launch, &(LaunchReply){}, nullptr);
    footprint_free(watch_take(watch));
    launcher_run(launcher, subject->launch, &(LaunchReply){}, nullptr);
    g_autoptr(Footprint) second = watch_take(watch);
    if (second->survivors && !second->left_running)
        arm_set_aside(subject->arm, ARM_FAILED,
                      "the program starts a daemon that its later starts use, and every sample "
                      "would pay for starting it anew: start the daemon first, one for each "
                      "of two commands, or measure with the program's option to do without it");
    return TRUE;
}
