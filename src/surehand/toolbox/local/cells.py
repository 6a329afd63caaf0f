"""Make what a small model writes into a cell that runs."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ...support.errors import ToolError

MAX_LENGTH = 50_000
_USUAL = {"pd": "pandas", "np": "numpy", "plt": "matplotlib.pyplot"} | {
    name: name for name in ("math", "statistics", "json", "csv", "re", "os", "random", "itertools", "datetime")
}
_FENCE = re.compile(r"```(?:[\w+-]*[ \t]*\n|(?:python3?|py) )?(.*?)(?:```|\Z)", re.DOTALL)
_NOTEBOOK = re.compile(r"^[ \t]*(%matplotlib\b|[!%]?pip3? install\b).*$", re.MULTILINE)
_QUOTED = re.compile(r"""(?<=['"])[^'"\n]{1,300}(?=['"])""")


@dataclass(frozen=True)
class Cell:
    code: str = ""
    imports: str = ""  # of well-known names that the code uses without importing them
    assigned: str = ""  # the variable that its last line sets; that is its value, if it shows nothing else


def unfence(text: str) -> str:
    blocks = _FENCE.findall(text)
    return "\n".join(filter(str.strip, blocks)) if blocks else text.strip("`")


def _readings(text: str) -> Iterator[str]:
    """Valid code comes first, and so is never changed."""
    yield text
    for source in (text, text.replace("\\n", "\n")):
        code = _NOTEBOOK.sub("", unfence(source))
        if code.lstrip().startswith(">>> "):
            code = "\n".join(line[4:] for line in code.lstrip().splitlines() if line.startswith((">>> ", "... ")))
        yield textwrap.dedent(code)
        yield code.lstrip()


def _parse(text: str) -> tuple[str, ast.Module]:
    errors = []
    for code in _readings(text):
        try:
            with warnings.catch_warnings(action="ignore"):
                return code, ast.parse(code)
        except SyntaxError as error:
            errors.append(error)
        except (ValueError, RecursionError, MemoryError):
            raise ToolError("The code is nested too deeply, or is not text. Write it more simply.") from None
    line = (errors[1].text or "").strip()[:200]
    raise ToolError(f"SyntaxError: {errors[1].msg}\nIn: {line}\nSend only Python code, one statement to a line.")


def prepare(text: str, names: Mapping[str, str]) -> Cell:
    """`names` maps what a model may call a file (its handle, or its name) to its name in the work folder."""

    def rename(match: re.Match[str]) -> str:
        said = match[0].rpartition("/")[2] if match[0].startswith(("/mnt/", "/path/", "path/to/")) else match[0]
        name = names.get(said) or (names.get(said.partition(".")[0]) if re.match(r"[a-z]+_\d{6}\.", said) else None)
        return name.replace("'", "\\'") if name else match[0]

    if len(text) > MAX_LENGTH:
        raise ToolError(f"The code is longer than {MAX_LENGTH:,} characters. Send it in parts.")
    code, tree = _parse(_QUOTED.sub(rename, text.replace("\r\n", "\n")))
    if not tree.body:
        raise ToolError("There is nothing to run, and packages cannot be installed. Send Python code.")
    assigned = ""
    match tree.body[-1]:
        case ast.Assign(targets=[ast.Name(id=assigned)]):
            code += f"\n{assigned}"
        case ast.Return(value=ast.expr() as value):
            code = ast.unparse(ast.Module([*tree.body[:-1], ast.Expr(value)], []))
    nodes = list(ast.walk(tree))
    used = {node.value.id for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    used -= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    used -= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    imports = (f"try: {name}\nexcept NameError: import {_USUAL[name]} as {name}\n" for name in used & _USUAL.keys())
    return Cell(code, "".join(imports), assigned)
