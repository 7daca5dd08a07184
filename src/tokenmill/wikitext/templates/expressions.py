"""The arithmetic of {{#expr:}}, with MediaWiki's operators, precedence and printing."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

from tokenmill.wikitext.templates.errors import ExpansionError

MAX_OPERATOR_DEPTH = 100

_TOKEN = re.compile(r"[0-9.]+|[a-z]+|<=|>=|<>|!=|[^ \t\r\n]")
_SPELLINGS = {"&lt;": "<", "&gt;": ">", "&minus;": "-", "\u2212": "-"}
_DECIMALS = Context(prec=700, rounding=ROUND_HALF_UP)


def _round_half_up(value: float, digits: float) -> float:
    """Round half away from zero, using the decimal value: 1.005 is not its nearest double."""
    if not math.isfinite(value):
        return value
    unit = Decimal(1).scaleb(-max(-330, min(int(digits), 330)))
    return float(_DECIMALS.quantize(Decimal(f"{value:.15g}"), unit))


def _compute_power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except OverflowError:
        return math.inf


_MATH_FUNCTIONS = "sin cos tan asin acos atan exp sqrt floor ceil trunc"
_CONSTANTS = {"e": math.e, "pi": math.pi}
# Each operator's precedence and function.
_UNARY: dict[str, tuple[int, Callable[..., float]]] = {
    "-": (10, operator.neg),
    "+": (10, operator.pos),
    "not": (9, operator.not_),
    "abs": (9, abs),
    "ln": (9, math.log),
    **{name: (9, getattr(math, name)) for name in _MATH_FUNCTIONS.split()},
}
_BINARY: dict[str, tuple[int, Callable[..., float]]] = {
    "e": (10, lambda left, right: left * _compute_power(10, right)),
    "^": (8, _compute_power),
    "*": (7, operator.mul),
    "/": (7, operator.truediv),
    "div": (7, operator.truediv),
    "mod": (7, lambda left, right: math.fmod(int(left), int(right)) + 0.0),
    "fmod": (7, math.fmod),
    "+": (6, operator.add),
    "-": (6, operator.sub),
    "round": (5, _round_half_up),
    "=": (4, operator.eq),
    "<": (4, operator.lt),
    ">": (4, operator.gt),
    "<=": (4, operator.le),
    ">=": (4, operator.ge),
    "<>": (4, operator.ne),
    "!=": (4, operator.ne),
    "and": (3, lambda left, right: bool(left and right)),
    "or": (2, lambda left, right: bool(left or right)),
}


def evaluate_expression(expression: str) -> float | None:
    """Return the value of `expression`, or None if it is empty."""
    for spelling, sign in _SPELLINGS.items():
        expression = expression.replace(spelling, sign)
    try:
        return _evaluate_tokens(_TOKEN.findall(expression.lower()))
    except (ArithmeticError, ValueError, LookupError) as error:
        raise ExpansionError from error


def format_value(value: float) -> str:
    """Format `value` as PHP does, with 14 significant digits."""
    mantissa, _, exponent = f"{value:.14G}".partition("E")
    if not exponent:
        return mantissa
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent):+}"


def _evaluate_tokens(tokens: list[str]) -> float | None:
    values: list[float] = []
    operator_stack: list[
        tuple[int, Callable[..., float], int]
    ] = []  # precedence, function, operands

    def apply_operators(precedence: int) -> None:
        while operator_stack and operator_stack[-1][0] >= precedence:
            _, function, operand_count = operator_stack.pop()
            values[-operand_count:] = [float(function(*values[-operand_count:]))]

    expects_operand = True
    for token in tokens:
        if len(operator_stack) > MAX_OPERATOR_DEPTH:
            raise ExpansionError
        if not expects_operand:
            if token == ")":
                apply_operators(0)
                operator_stack.pop()
            else:
                apply_operators(_BINARY[token][0])
                operator_stack.append((*_BINARY[token], 2))
                expects_operand = True
        elif token == "(":
            operator_stack.append((-1, float, 1))
        elif token in _UNARY:
            operator_stack.append((*_UNARY[token], 1))
        else:
            values.append(_parse_number(token) if token[0] in "0123456789." else _CONSTANTS[token])
            expects_operand = False
    if tokens and expects_operand:
        raise ExpansionError
    apply_operators(0)
    if operator_stack:
        raise ExpansionError
    return values[0] if values else None


def _parse_number(token: str) -> float:
    """Parse a number, ignoring everything from a second decimal point on."""
    return float("0" + ".".join(token.split(".")[:2]))
