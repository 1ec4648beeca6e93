"""A Debian system in a folder, with only Python, and commands run in it without root."""

import os
import platform
import shutil
import subprocess

from support import missing, output_of

NOBODY = 65534
HOME = "/home/user"
# The mounts are in a namespace of their own, and end with the command.
ENTER = f"""mount -t proc proc "$0/proc" && mount -t sysfs -o ro sysfs "$0/sys" &&
    exec chroot --userspec={NOBODY}:{NOBODY} "$0" env -i -C {HOME} HOME={HOME} "$@" """


class BareRoot:
    def __init__(self, folder):
        if os.geteuid() != 0 or not shutil.which("mmdebstrap"):
            missing("a bare Debian root needs mmdebstrap, run as root")
        release = platform.freedesktop_os_release()["VERSION_CODENAME"]
        line = "--format=deb $(REPO_URI) $(RELEASE) $(COMPONENT)"
        wanted = [f"Release: {release}", "Identifier: Packages"]
        sources = output_of("apt-get", "indextargets", line, *wanted)
        options = ["--variant=essential", "--include=python3-venv", "--dpkgopt=force-unsafe-io"]
        output_of("unshare", "--mount", "mmdebstrap", *options, release, folder, "-", text=sources)
        self.folder = folder
        self.home = folder / HOME.lstrip("/")
        self.home.mkdir()
        os.chown(self.home, NOBODY, NOBODY)

    def __call__(self, script, status=0):
        """Runs a shell script in the user's home, and gives all that it printed, unwrapped."""
        inside = [f"PATH={HOME}/.local/bin:/usr/bin:/bin", "sh", "-ec", script]
        command = ["unshare", "--mount", "sh", "-c", ENTER, self.folder, *inside]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == status, done.stdout + done.stderr
        return " ".join((done.stdout + done.stderr).split())
