"""The names of this area."""

from ...bridges.registry import Alias, Listing

_HERE = "surehand.toolbox.local"
_FILES = (
    *("list_files", "read_file", "search_files"),
    *("write_file", "edit_file", "copy_file", "move_file", "delete_file", "undo_file"),
)


class _Isolated(Listing):
    """A tool that runs code, and so may lack a sandbox."""

    def lacks(self) -> list[str]:
        from .isolation import bubblewrap_problem, lacking  # noqa: PLC0415 - slow for a mere list of names

        if lack := lacking(("bubblewrap",) if self.name == "terminal" else ("bubblewrap", "monty")):
            return [f"isolation ({lack})", *super().lacks()]
        return [] if bubblewrap_problem() else super().lacks()  # Monty has no use for packages


CATALOGUE: list[Listing | Alias] = [
    _Isolated(
        "python",
        f"{_HERE}.python:make_python",
        extra="data",
        modules=("pandas", "matplotlib"),
        checked="real",
        exposure="private",
    ),
    *(
        Alias(name, "python")
        for name in (
            *("python_repl", "Python_REPL", "python_repl_ast", "code_interpreter", "python_executor"),
            *("PythonInterpreter", "IPythonInterpreter", "IPythonInteractive"),
        )
    ),
    _Isolated("math_problem", f"{_HERE}.maths:make_math_problem", checked="real"),
    Alias("pal-math", "math_problem"),
    _Isolated("object_puzzle", f"{_HERE}.maths:make_object_puzzle", checked="real"),
    Alias("pal-colored-objects", "object_puzzle"),
    Listing("math_question", f"{_HERE}.maths:make_math_question", checked="real"),
    Alias("llm-math", "math_question"),
    _Isolated("terminal", f"{_HERE}.terminal:make_terminal", checked="real", exposure="private"),
    Alias("shell", "terminal"),
    *(Listing(name, f"{_HERE}.files:make_{name}", checked="real", exposure="private") for name in _FILES),
    Alias("list_directory", "list_files"),
    Alias("file_search", "search_files"),
    Alias("file_delete", "delete_file"),
    Listing("human", f"{_HERE}.waiting:make_human", checked="real"),
    Listing("sleep", f"{_HERE}.waiting:make_sleep", checked="real"),
]
