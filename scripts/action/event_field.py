"""Prints a field of the job's event, or an empty line: event_field.py merge_group.base_sha"""

import json
import os
import sys
from pathlib import Path

value = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
for key in sys.argv[1].split("."):
    value = (value or {}).get(key)
print(value or "")
