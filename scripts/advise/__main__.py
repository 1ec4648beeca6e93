"""Called by bench/subject/variant/own_code.c alone: advise VERB REQUEST, a file of JSON.

Prints the answer as JSON, or {"error": message}. Paths are percent-encoded.
"""

import importlib
import json
import os
import sys
import warnings
from pathlib import Path

sys.path.append(os.path.realpath(f"{__file__}/../../.."))


def answer(verb: str, request_file: str) -> object:
    """Each verb is a module whose `answer` takes the request's keys by name."""
    module = importlib.import_module(f"scripts.advise.{verb}")
    try:
        return module.answer(**json.loads(Path(request_file).read_bytes()))
    except OSError as error:
        return {"error": f"cannot work on the program's source: {error}"}


warnings.simplefilter("ignore")  # those of the user's code
sys.setrecursionlimit(20_000)
print(json.dumps(answer(*sys.argv[1:])))
