"""Called by startbench alone: prepare VERB REQUEST, where REQUEST is a file of JSON.

Prints the answer as JSON, or {"error": message}. Progress goes to stderr.
"""

import importlib
import json
import os
import sys

sys.path.append(os.path.realpath(f"{__file__}/../../.."))

from scripts.prepare.errors import BadInput


def answer(verb: str, request_file: str) -> object:
    """Each verb is a module with a `Request` class and an `answer` function."""
    module = importlib.import_module(f"scripts.prepare.{verb}")
    try:
        with open(request_file, "rb") as file:
            return module.answer(module.Request(**json.load(file)))
    except BadInput as error:
        return {"error": str(error)}
    except OSError as error:
        return {"error": f"cannot prepare: {error}"}


text = json.dumps(answer(*sys.argv[1:]), ensure_ascii=False)
sys.stdout.buffer.write(text.encode(errors="replace"))
