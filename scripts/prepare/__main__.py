"""Called by startbench alone: prepare VERB REQUEST, where REQUEST is JSON.

Prints the answer as JSON, or {"error": message}. Progress goes to stderr.
"""

import json
import os
import sys

sys.path.append(os.path.realpath(f"{__file__}/../../.."))

from scripts.prepare import plan
from scripts.prepare.errors import BadInput


def answer(verb: str, request: str) -> object:
    try:
        return plan.make_plan(plan.Request(**json.loads(request)))
    except BadInput as error:
        return {"error": str(error)}
    except OSError as error:
        return {"error": f"cannot prepare: {error}"}


text = json.dumps(answer(*sys.argv[1:]), ensure_ascii=False)
sys.stdout.buffer.write(text.encode(errors="replace"))
