"""What importing a module does to others, as far as its source shows."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping

from .bindings import names_bound_by
from .source import DEFINITIONS, Function, Source, dotted, last_name, run_on_import

ANYTHING = ""  # in place of the module that is changed
# Importing these changes how the program behaves, and their source does not show it.
KNOWN = {
    *"readline rlcompleter gnureadline this antigravity site sitecustomize usercustomize".split(),
    *"setuptools _distutils_hack gevent eventlet pretty_errors faulthandler truststore".split(),
    *"matplotlib.backends pkg_resources.extern".split(),
}
REGISTERS = re.compile(r"regist|install|patch|connect|subscribe|add_?(command|hook|codec)", re.I)
# Calls that leave nothing behind, or only output, which is compared anyway.
HARMLESS = ("time.", "re.", "math.", "hashlib.", "warnings.warn", "gc.collect", "sys.stdout.write")
BUILT_IN_EFFECTS = {"setattr", "delattr", "exec", "eval", "__import__", "open"}
# What these return depends on when they are called.
MOMENTARY = {
    *"os.getcwd pathlib.Path.cwd time.time time.monotonic time.perf_counter".split(),
    "datetime.datetime.now",
}
CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}
MUTATES = {"append", "add", "insert", "extend", "update", "setdefault"}
WATCHES_SUBCLASSES = re.compile(r"__init_subclass__|__subclasses__|metaclass=(?!(abc\.)?ABCMeta)")


def _root(node: ast.AST) -> ast.AST:
    """`a.b` for a.b[c].d(e)."""
    while not dotted(node) and isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node


def _assigned(statement: ast.stmt) -> list[ast.expr]:
    """Its targets that are part of another object."""
    targets = getattr(statement, "targets", [getattr(statement, "target", None)])
    return [each for each in targets if isinstance(each, ast.Attribute | ast.Subscript)]


def _changes_shared_state(definition: ast.stmt) -> bool:
    """Whether calling it stores anything outside its own variables and the object that it makes."""
    if isinstance(definition, ast.ClassDef):
        makers = (each for each in definition.body if getattr(each, "name", "") in CONSTRUCTORS)
        return any(map(_changes_shared_state, makers))
    nodes = list(ast.walk(definition))
    local = {name for node in nodes for name in names_bound_by(node)} - {"cls"}
    changed = [target for node in nodes if isinstance(node, ast.stmt) for target in _assigned(node)]
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
        if REGISTERS.search(last_name(call)):
            return True
        if method in MUTATES:
            changed.append(call)
    owners = {dotted(_root(each)).partition(".")[0] for each in changed}
    return bool(owners - local) or any(isinstance(node, ast.Global) for node in nodes)


class Effects:
    def __init__(self, own: Mapping[str, Source]) -> None:
        self.own = own
        self.packages = {name.partition(".")[0] for name in own}
        self.asks_for_subclasses = {
            name
            for each in own.values()
            for name in re.findall(r"(\w+)\.__subclasses__", each.text)
        }

    def definition(self, name: str, depth: int = 0) -> tuple[Source, ast.stmt | None] | None:
        """The own module that a full name is from, through any re-exports, and its `def`."""
        module, attribute = name, ""
        while module and module not in self.own:
            module, _, attribute = module.rpartition(".")
        if not module:
            return None
        source = self.own[module]
        if attribute in source.imported and depth < 5:
            return self.definition(source.imported[attribute], depth + 1)
        is_whole = name == f"{module}.{attribute}"
        named = (each for each in source.tree.body if getattr(each, "name", None) == attribute)
        return source, next(named, None) if is_whole else None

    def owner(self, name: str) -> str:
        found = self.definition(name)
        return found[0].module if found else ANYTHING

    def of_definition(self, source: Source, statement: Function | ast.ClassDef) -> Iterator[str]:
        for name in filter(None, (source.resolved(_root(d)) for d in statement.decorator_list)):
            if found := self.definition(name):
                if not found[1] or _changes_shared_state(found[1]):
                    yield found[0].module
            elif REGISTERS.search(name.rpartition(".")[2]) or name.endswith(".receiver"):
                yield ANYTHING
        for name in filter(
            None, (source.resolved(_root(b)) for b in getattr(statement, "bases", []))
        ):
            if found := self.definition(name):
                is_asked = name.rpartition(".")[2] in self.asks_for_subclasses
                if is_asked or WATCHES_SUBCLASSES.search(found[0].text):
                    yield found[0].module

    def of_call(self, source: Source, call: ast.Call) -> Iterator[str]:
        root = _root(call)
        if name := source.resolved(root):
            if not name.startswith(HARMLESS):
                yield self.owner(name)
        elif isinstance(root, ast.Name) and root is call.func:
            # The file's own function counts if it reaches for anything imported.
            named = [each for each in source.tree.body if getattr(each, "name", None) == root.id]
            inner = [
                node for each in named for node in ast.walk(each) if isinstance(node, ast.stmt)
            ]
            for statement in inner:
                yield from self.of_statement(source, statement, follows_calls=False)
            if root.id in BUILT_IN_EFFECTS or not (named or hasattr(builtins, root.id)):
                yield ANYTHING

    def of_statement(self, source: Source, node: ast.stmt, follows_calls: bool) -> Iterator[str]:
        for target in _assigned(node):
            if name := source.resolved(_root(target)):
                yield self.owner(name)
        call = getattr(node, "value", None)
        if isinstance(node, DEFINITIONS):
            yield from self.of_definition(source, node)
        elif isinstance(call, ast.Call):
            is_for_effect = isinstance(node, ast.Expr) or REGISTERS.search(last_name(call))
            if is_for_effect and (follows_calls or source.resolved(_root(call))):
                yield from self.of_call(source, call)
            elif follows_calls:
                yield from self.of_value(source, call)

    def of_value(self, source: Source, call: ast.Call) -> Iterator[str]:
        """Of a call whose result is kept."""
        name = source.resolved(call.func)
        found = self.definition(name)
        if found and found[1] and _changes_shared_state(found[1]):
            yield found[0].module
        if any(source.resolved(node) in MOMENTARY for node in ast.walk(call)):
            yield ANYTHING

    def of_own(self, source: Source) -> set[str]:
        """The modules that importing it changes."""
        statements = run_on_import(source.tree.body)
        changed = {name for s in statements for name in self.of_statement(source, s, True)}
        return changed - {source.module}


def changes_others(dependency: Source) -> bool:
    """Libraries set much up for themselves, so this asks for more proof than Effects does."""
    package = dependency.module.partition(".")[0]
    for statement in run_on_import(dependency.tree.body):
        changed = [dependency.resolved(_root(target)) for target in _assigned(statement)]
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.Call) and REGISTERS.search(last_name(call)):
            changed.append(dependency.resolved(_root(call)))
        harmless = (f"{package}.", "sys.modules", "atexit.", "copyreg.", "collections.", "os.reg")
        if any(name and not name.startswith(harmless) for name in changed):
            return True
    return False
