"""An empty module run with -m, through runpy."""

# startbench: launch = module
