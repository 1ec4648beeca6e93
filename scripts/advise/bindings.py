"""The names that a module's top-level imports bind, and where the module uses each."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field

from .source import (
    IMPORTS,
    Function,
    Import,
    Source,
    bound_name,
    dotted,
    is_for_type_checkers,
    is_future,
    is_within,
    last_name,
    run_on_import,
)

# Decorators and bases that never resolve annotations.
PLAIN_DECORATORS = {
    *"staticmethod classmethod property setter getter deleter cached_property".split(),
    *"abstractmethod overload override final wraps cache lru_cache total_ordering".split(),
    *"contextmanager asynccontextmanager dataclass runtime_checkable".split(),
}
PLAIN_BASES = {"object", "Exception", "ABC", "Generic", "Protocol", "NamedTuple"}
# In a file that says one of these, any annotation may be resolved at run time.
READS_ANNOTATIONS = re.compile(
    r"\b(get_type_hints|get_annotations|__annotations__|annotationlib|singledispatch\w*"
    r"|typer|fastapi|pydantic|cyclopts|msgspec|cattrs|dacite|beartype|typeguard|tyro|defopt)\b"
)


@dataclass
class Binding:
    statement: Import
    alias: ast.alias
    module: str  # absolute
    name: str  # that it binds
    id: str
    in_functions: dict[Function, list[ast.Name]] = field(default_factory=dict)  # outermost ones
    at_top: list[ast.expr] = field(default_factory=list)  # what must have it outside functions
    annotations: list[ast.expr] = field(default_factory=list)  # that are evaluated in vain
    is_typed: bool = False  # a type checker needs it

    def is_used(self) -> bool:
        return bool(self.in_functions or self.at_top or self.is_typed)

    def is_plain_import(self) -> bool:
        """Several of these may bind one name: `import a.b` and `import a.c`."""
        return isinstance(self.statement, ast.Import) and not self.alias.asname


def names_bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, IMPORTS):
        return [bound_name(node, alias) for alias in node.names]
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, ast.alias):
        return []
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return [name] if isinstance(name, str) else []


def bound_in_scope(scope: Function | ast.Module) -> Counter[str]:
    """How often the scope itself binds each name."""
    counts: Counter[str] = Counter()
    pending: list[ast.AST] = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        counts.update(names_bound_by(node))
        if isinstance(node, ast.comprehension):
            pending += [node.iter, *node.ifs]
        elif not isinstance(
            node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
        ):
            pending += ast.iter_child_nodes(node)
    return counts


def _names_in_strings(node: ast.AST) -> list[str]:
    texts = [n.value for n in ast.walk(node) if isinstance(n, ast.Constant)]
    return [name for t in texts if isinstance(t, str) for name in re.findall(r"[^\W\d][\w.]*", t)]


class _UseFinder(ast.NodeVisitor):
    def __init__(self, source: Source, bindings: list[Binding], is_inspected: bool) -> None:
        self.by_name: dict[str, list[Binding]] = {}
        for binding in bindings:
            self.by_name.setdefault(binding.name, []).append(binding)
        futures = [
            a.name for s in source.tree.body if is_future(s) for a in getattr(s, "names", [])
        ]
        self.evaluates_annotations = "annotations" not in futures
        # A file that has names for type checkers alone is not one whose annotations are resolved.
        is_exposed = is_inspected and not any(map(is_for_type_checkers, source.tree.body))
        self.reads_annotations = is_exposed or bool(READS_ANNOTATIONS.search(source.text))
        self.function: Function | None = None
        self.locals: Counter[str] = Counter()
        self.in_plain_class = True
        classes = [each for each in source.nodes if isinstance(each, ast.ClassDef)]
        self.fields = {statement for each in classes for statement in run_on_import(each.body)}

    def bindings_of(self, chain: str) -> list[Binding]:
        """`import a.b` and `import a.c` bind one name, and a.b.x needs only the first."""
        found = self.by_name.get(chain.partition(".")[0], [])
        if not found or found[0].name in self.locals:
            return []
        exact = [each for each in found if is_within(chain, each.alias.name)]
        return [max(exact, key=lambda each: len(each.alias.name))] if exact else found

    def use(self, node: ast.expr) -> None:
        root = next(each for each in ast.walk(node) if isinstance(each, ast.Name))
        for binding in self.bindings_of(dotted(node)):
            if self.function:
                binding.in_functions.setdefault(self.function, []).append(root)
            else:
                binding.at_top.append(root)

    def visit_Name(self, node: ast.Name) -> None:
        self.use(node)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        if dotted(node):
            self.use(node)
        else:
            self.generic_visit(node)

    def mark_typed(self, names: list[str]) -> None:
        for name in names:
            for binding in self.bindings_of(name):
                binding.is_typed = True

    def visit_Subscript(self, node: ast.Subscript) -> None:
        if last_name(node.value)[:1].isupper() or dotted(node.value) in ("list", "dict", "type"):
            self.mark_typed(_names_in_strings(node.slice))
        self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> None:
        if last_name(node) in ("cast", "TypeVar"):
            self.mark_typed(_names_in_strings(node))
        self.generic_visit(node)

    def annotate(self, node: ast.expr | None, *, is_evaluated: bool, is_plain: bool) -> None:
        if node is None:
            return
        bare = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
        for name in {each.partition(".")[0] for each in bare + _names_in_strings(node)}:
            for binding in self.bindings_of(name):
                binding.is_typed = True
                if not is_plain:
                    binding.at_top.append(node)
                elif is_evaluated and name in bare:
                    binding.annotations.append(node)

    def is_plain(self, decorators: list[ast.expr]) -> bool:
        names = {last_name(each) for each in decorators}
        return not self.reads_annotations and names <= PLAIN_DECORATORS

    def visit_FunctionDef(self, node: Function) -> None:
        is_plain = self.is_plain(node.decorator_list)
        arguments = [each for each in ast.walk(node.args) if isinstance(each, ast.arg)]
        for annotation in [node.returns, *(each.annotation for each in arguments)]:
            self.annotate(annotation, is_evaluated=self.evaluates_annotations, is_plain=is_plain)
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        for part in [*node.decorator_list, *defaults, *getattr(node, "type_params", [])]:
            self.visit(part)
        outer = self.function, self.locals, self.in_plain_class
        if not self.function:
            # A function's own `import a.b` does not load the a.c that it also uses.
            plain = [a for s in ast.walk(node) if isinstance(s, ast.Import) for a in s.names]
            packages = Counter(a.name.partition(".")[0] for a in plain if not a.asname)
            self.function, self.locals = node, bound_in_scope(node) - packages
        self.in_plain_class = True
        for statement in node.body:
            self.visit(statement)
        self.function, self.locals, self.in_plain_class = outer

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> None:
        self.visit_FunctionDef(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> None:
        outer = self.in_plain_class
        has_plain_bases = {last_name(base) for base in node.bases} <= PLAIN_BASES
        self.in_plain_class = (
            has_plain_bases and not node.keywords and self.is_plain(node.decorator_list)
        )
        self.generic_visit(node)
        self.in_plain_class = outer

    def visit_AnnAssign(self, node: ast.AnnAssign) -> None:
        # A field's type may be used as it is, as dataclasses.fields gives it.
        is_kept = self.evaluates_annotations and node in self.fields
        self.annotate(
            node.annotation,
            is_evaluated=self.evaluates_annotations and not self.function,
            is_plain=self.in_plain_class and not is_kept,
        )
        self.visit(node.target)
        if node.value:
            self.visit(node.value)

    def visit_If(self, node: ast.If) -> None:
        if self.function or not is_for_type_checkers(node):
            self.generic_visit(node)
            return
        inside = [each for statement in node.body for each in ast.walk(statement)]
        self.mark_typed([each.id for each in inside if isinstance(each, ast.Name)])
        for part in [node.test, *node.orelse]:
            self.visit(part)


def find(source: Source, is_inspected: bool = False) -> list[Binding]:
    """Only those of statements that are not inside an `if` or a `try`. With `is_inspected`, some
    other file resolves annotations."""
    bindings = []
    for statement in source.tree.body:
        if not isinstance(statement, IMPORTS) or is_future(statement):
            continue
        for index, alias in enumerate(statement.names):
            is_from = isinstance(statement, ast.ImportFrom)
            module = source.absolute(statement) if isinstance(statement, ast.ImportFrom) else ""
            bindings.append(
                Binding(
                    statement,
                    alias,
                    module=module if is_from else alias.name,
                    name=bound_name(statement, alias),
                    id=f"defer:{statement.lineno}:{index}",
                )
            )
    finder = _UseFinder(source, bindings, is_inspected)
    finder.visit(source.tree)
    for comment in re.findall(r"#\s*type:(?!\s*ignore)(.*)", source.text):
        finder.mark_typed(re.findall(r"[\w.]+", comment))
    return bindings
