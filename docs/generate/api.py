"""The public names, read from the source. Types at run time print differently in each version of Python."""

import ast
import functools
import importlib.util
import re
from pathlib import Path

GUIDES = {
    "surehand": "[agents](agents.md), [tools](tools.md), [pictures and sound](media.md)",
    "surehand.events": "[streaming](agents.md#streaming)",
    "surehand.models": "[models](models.md)",
    "surehand.strategies": "[strategies](strategies.md#your-own)",
    "surehand.store": "[stored runs](runs.md)",
    "surehand.bridges": "[MCP and OpenAPI](bridges.md)",
    "surehand.server": "[the server](server.md), [the tool hub](hub.md), [workers](deployment.md#workers)",
}
# Surehand's packages call these on each other. They are no part of the interface.
INTERNAL = {
    "EmbeddedModel": {"runner"},
    "File": {"among", "from_record", "record", "suffixes"},
    "Run": {"__init__"},
    "Tool": {"bind", "briefing", "is_late", "media", "mend", "needs_approval", "pauses_on_doubt"},
}
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


class Source:
    """A module's text and tree."""

    def __init__(self, name):
        self.spec = importlib.util.find_spec(name)
        self.text = Path(self.spec.origin).read_text("utf-8")
        self.tree = ast.parse(self.text)

    def find(self, name):
        """The module that defines a name, and the definitions: several for an overloaded function."""
        if nodes := [node for node in self.tree.body if named(node) == name]:
            return self, nodes
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ImportFrom) and node.level and name in (alias.name for alias in node.names):
                module = importlib.util.resolve_name("." * node.level + (node.module or ""), self.spec.parent)
                return source(module).find(name)
        return self, []

    def code(self, node):
        return " ".join(ast.get_source_segment(self.text, node).split())

    def hint(self, node):
        """Without the quotes of forward references."""
        return self.code(node) if "Literal[" in self.code(node) else self.code(node).replace('"', "")

    def parameter(self, name, hint, default):
        value = self.code(default) if default else ""
        if value.startswith("field("):
            value = "".join(f"{factory}()" for factory in re.findall(r"default_factory=([\w.]+)", value))
        return f"{name}: {self.hint(hint)}" + (f" = {value}" if value else "")

    def parameters(self, function):
        given, found = function.args, []
        positional = [*given.posonlyargs, *given.args]
        for item, default in zip(
            positional, [None] * (len(positional) - len(given.defaults)) + given.defaults, strict=True
        ):
            found += [self.parameter(item.arg, item.annotation, default)] if item.annotation else []  # not `self`
            found += ["/"] if given.posonlyargs[-1:] == [item] else []
        found += (
            [f"*{given.vararg.arg}: {self.hint(given.vararg.annotation)}"]
            if given.vararg
            else ["*"] * bool(given.kwonlyargs)
        )
        for item, default in zip(given.kwonlyargs, given.kw_defaults, strict=True):
            found.append(self.parameter(item.arg, item.annotation, default))
        return found + ([f"**{given.kwarg.arg}: {self.hint(given.kwarg.annotation)}"] if given.kwarg else [])

    def remark(self, node, following):
        """An attribute is described by a comment on its line, or by a string below it."""
        if isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant):
            return following.value.value
        return self.text.splitlines()[node.end_lineno - 1].partition("  # ")[2]


source = functools.cache(Source)


def named(node):
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
    return getattr(target, "name", None) or getattr(target, "id", None) or getattr(target, "attr", "_")


def marks(node):
    return {re.split(r"[.(]", ast.unparse(mark).removeprefix("functools."))[0] for mark in node.decorator_list}


def signature(name, parameters, result=""):
    line = f"{name}({', '.join(parameters)}){result}"
    return line if len(line) <= 100 else "\n".join([f"{name}(", *(f"    {item}," for item in parameters), f"){result}"])


def block(*lines):
    return "\n".join(["```text", *lines, "```"])


def bullet(code, about):
    return f"- `{code}`" + (f": {' '.join(about.split())}" if about else "")


def attributes(module, body):
    for node, following in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, ast.AnnAssign | ast.Assign):
            yield node, module.remark(node, following)


def is_setting(node):
    """A documented attribute of an agent, as in `store = _Setting[Store | None]()`."""
    return named(node) in ("handoffs", "store") and ast.unparse(node.value or node).startswith("_Setting[")


def describe_class(module, node):
    def public(item):
        return not named(item).startswith("_") and named(item) not in INTERNAL.get(node.name, ())

    methods = {item.name: item for item in node.body if isinstance(item, FUNCTIONS)}
    init, members = methods.get("__init__"), []
    yield ast.get_docstring(node)
    parents = [base.id for base in node.bases if isinstance(base, ast.Name)]  # not `Generic[T]`
    if bases := [name for name in parents if not name.startswith("_") and name != "ABC"]:
        yield f"A kind of {' and '.join(f'`{base}`' for base in bases)}."
    if init and "__init__" not in INTERNAL.get(node.name, ()):
        yield block(signature(node.name, module.parameters(init)))
    for item, about in attributes(module, node.body):
        if public(item) and isinstance(item, ast.AnnAssign):
            members.append(bullet(module.parameter(named(item), item.annotation, item.value), about))
        elif is_setting(item):
            members.append(bullet(module.parameter(named(item), item.value.func.slice, None), about))
    for item, about in attributes(module, init.body) if init else ():
        if public(item) and isinstance(item, ast.AnnAssign):
            members.append(bullet(module.parameter(named(item), item.annotation, None), about))
    for item in filter(public, methods.values()):
        if marks(item) & {"property", "cached_property"}:
            code = f"{item.name}: {module.hint(item.returns)}"
        else:
            owner = f"{node.name}." if marks(item) & {"classmethod", "staticmethod"} else ""
            call = f"{owner}{item.name}({', '.join(module.parameters(item))}) -> {module.hint(item.returns)}"
            code = "async " * isinstance(item, ast.AsyncFunctionDef) + call
        members.append(bullet(code, ast.get_docstring(item)))
    yield "\n".join(members)


def describe(module, nodes):
    if isinstance(last := nodes[-1], ast.ClassDef):
        return list(describe_class(module, last))
    if isinstance(last, FUNCTIONS):
        forms = [signature(f.name, module.parameters(f), f" -> {module.hint(f.returns)}") for f in nodes[:-1] or nodes]
        return [ast.get_docstring(last), block(*forms)]
    return [block(module.code(last))]


def page():
    yield "# API reference"
    yield (
        "What it leaves out is private, and may change. Events and other classes that list only fields are frozen\n"
        "dataclasses, made from those fields in order."
    )
    exported = {name: ast.literal_eval(source(name).find("__all__")[1][0].value) for name in GUIDES}
    aliases = {}
    for package, names in exported.items():
        yield from (f"## {package}", ast.get_docstring(source(package).tree) + f" Guide: {GUIDES[package]}.")
        for name in names:
            module, nodes = source(package).find(name)
            yield f"### {name}"
            yield from (parts := describe(module, nodes))
            for word in re.findall(r"(?<=[ \[])[A-Z]\w*|(?<== )_[A-Z]+", " ".join(filter(None, parts))):
                home, found = module.find(word)
                if found and isinstance(found[0], ast.Assign) and not any(word in own for own in exported.values()):
                    aliases[word] = home.code(found[0])
    yield from ("## Shorthands", "The signatures above use these names, which are not exported.")
    yield block(*(aliases[name] for name in sorted(aliases)))
