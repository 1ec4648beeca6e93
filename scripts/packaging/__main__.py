"""python -m scripts.packaging FOLDER: packs what `make wheel-parts` has built, to be published."""

import sys
from pathlib import Path

from . import wheel
from .licences import UnknownLicence

try:
    print(wheel.write_portable(Path(sys.argv[1])))
except UnknownLicence as error:
    sys.exit(f"{error}: build the wheel on Debian or Ubuntu, with their libraries")
