"""Prints what a program can see of how its modules were loaded."""

import importlib
import importlib.metadata
import importlib.resources
import inspect
import os
import pkgutil
import subprocess
import sys
import threading
import traceback

import editable
import package.inner
import space.one

for module in (package, package.inner, space.one, editable):
    spec = module.__spec__
    print(module.__file__, spec.origin, spec.parent, type(spec.loader).__name__)
print(package.__path__, list(space.__path__))
print(importlib.resources.files("package").joinpath("data.txt").read_text())
print(pkgutil.get_data("package", "data.txt"))
print([each.name for each in pkgutil.iter_modules(package.__path__)])
print(importlib.metadata.version("package"))
print(inspect.getsource(package.inner.fail))
try:
    package.inner.fail()
except ValueError:
    print(traceback.format_exc())
print(importlib.import_module("package." + "by_name").VALUE, importlib.reload(editable).__name__)
thread = threading.Thread(target=importlib.import_module, args=["package.größe"])
thread.start()
thread.join()
try:
    import later
except ImportError:
    sys.path.append(os.path.join(sys.prefix, "elsewhere"))
    import later
print(later.__file__, sys.executable, sys.prefix, sys.argv[1:], sys.path)
child = "import os, package; print(package.__file__, 'driver' in os.getenv('LD_PRELOAD', ''))"
print(subprocess.check_output([sys.executable, "-c", child]), flush=True)
os._exit(0)
