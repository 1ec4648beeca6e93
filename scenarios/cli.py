"""A small command-line tool that uses argparse and json."""

# startbench: default = yes

import argparse
import json

parser = argparse.ArgumentParser(prog="greet", description="Print a greeting as JSON.")
parser.add_argument("--name", default="world")
parser.add_argument("--times", type=int, default=1)
arguments = parser.parse_args(["--times", "2"])
print(json.dumps({"greetings": [f"hello, {arguments.name}"] * arguments.times}))
