"""Arithmetic without `eval`, bounded in length and in the size of numbers."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from ..core.tools import tool
from ..support.errors import ToolError

MAX_LENGTH = 500
MAX_BITS = 4000  # about 1,200 digits
Number = Fraction | float


def _power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and abs(float(exponent)) * (_bits(base) - 1) > MAX_BITS:
        return float(base) ** float(exponent)
    return base**exponent


def _whole(function: Callable[..., Any], limit: float = math.inf) -> Callable[..., Any]:
    def checked(*numbers: Number) -> Any:
        if any(number != int(number) for number in numbers):
            raise ValueError(f"{function.__name__} takes whole numbers")
        if any(number > limit for number in numbers):
            raise OverflowError
        return function(*map(int, numbers))

    return checked


def _round(number: Number, digits: Number = 0) -> Number:
    """Halves go away from zero, as on paper."""
    scale = Fraction(10) ** max(-300, min(300, int(digits)))
    return math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale * (1 if number >= 0 else -1)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log2", "log10", "floor", "ceil")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees")},
    **{"abs": abs, "min": min, "max": max, "round": _round, "pow": _power, "ln": math.log},
    **{"factorial": _whole(math.factorial, 500), "comb": _whole(math.comb, 2000), "gcd": _whole(math.gcd)},
}
_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _evaluate(node: ast.expr) -> Number:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            value: Any = Fraction(repr(number)) if math.isfinite(number) else math.inf  # 0.1 + 0.2 is 0.3
        case ast.Name(id=name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            value = _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*map(_evaluate, arguments))
        case _:
            raise ValueError(f"{ast.unparse(node)[:40]!r} is not a number")
    if isinstance(value, complex):
        raise ValueError("the result is not a real number")
    value = Fraction(value) if isinstance(value, int) else value
    if isinstance(value, Fraction) and _bits(value) > MAX_BITS:
        value = float(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise OverflowError
    return value


def _as_python(expression: str) -> str:
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", expression)
    text = unicodedata.normalize("NFKC", text).strip().rstrip("=").replace("math.", "")
    text = text.translate(str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"}))
    if not re.search(r"(min|max|round|pow|log|comb|gcd)\s*\(", text):  # there a comma separates arguments
        text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    return re.sub(r"(\d+(?:\.\d+)?)%(?!\s*[\d(])", r"(\1/100)", text)


@tool(effects="read")
def calculator(expression: str) -> int | float:
    """Work out an arithmetic expression.

    Args:
        expression: Numbers with + - * / ** and functions such as sqrt or round.
    """
    if len(expression) > MAX_LENGTH:
        raise ToolError(f"The expression is longer than {MAX_LENGTH} characters. Split it into steps.")
    try:
        value = _evaluate(ast.parse(_as_python(expression), mode="eval").body)
        exact = isinstance(value, Fraction) and value.denominator == 1
        result = int(value) if exact else float(f"{float(value):.15g}")
    except ZeroDivisionError:
        raise ToolError("Division by zero.") from None
    except OverflowError:
        raise ToolError("The result is too large.") from None
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        cause = getattr(error, "msg", error)
        raise ToolError(f"Cannot work that out: {cause}. Use only numbers and operators, without units.") from None
    return int(result) if abs(result) < 1e15 and result == int(result) else result
