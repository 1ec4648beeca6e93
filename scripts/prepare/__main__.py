"""Called by bench/subject/prepare.c alone: prepare VERB REQUEST, where REQUEST is a file of JSON.

Prints the answer as JSON, or {"error": message}. Progress goes to stderr.
"""

import importlib
import json
import os
import sys
from pathlib import Path

sys.path.append(os.path.realpath(f"{__file__}/../../.."))

from scripts.prepare.cache import Cache
from scripts.prepare.errors import BadInput


def answer(verb: str, request_file: str) -> object:
    """Each verb is a module whose `answer` takes the cache, and the request's keys by name."""
    module = importlib.import_module(f"scripts.prepare.{verb}")
    try:
        request = json.loads(Path(request_file).read_bytes())
        cache = Cache(Path(request.pop("cache")))
        return module.answer(cache, **request) | {"entries_made": cache.made}
    except BadInput as error:
        return {"error": str(error)}
    except OSError as error:
        return {"error": f"cannot prepare: {error}"}


text = json.dumps(answer(*sys.argv[1:]), ensure_ascii=False)
sys.stdout.buffer.write(text.encode(errors="replace"))
