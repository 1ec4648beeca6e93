"""An empty script: what every Python program pays."""

# startbench: default = yes
