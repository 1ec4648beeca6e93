"""An empty program given with -c."""

# startbench: launch = command
