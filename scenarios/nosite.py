"""An empty script under -S: the interpreter without site."""

# startbench: default = yes
# startbench: options = -S
