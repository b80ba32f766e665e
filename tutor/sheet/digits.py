"""Numbers as digits. Everything here is in Python's syntax; `notation.number` dresses it for people."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

ALL_DIGITS = 17
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


def _rounded(value: float, digits: int, decimals: bool = False) -> Decimal:
    """Halves go away from zero, as at school, judged on the decimal that a calculator would show."""
    number = Decimal(f"{value:.15g}" if digits < 15 else repr(value))
    return _WIDE.quantize(number, Decimal(1).scaleb(-digits if decimals else number.adjusted() - digits + 1))


def round_to(value: float, digits: int, decimals: bool = False) -> float:
    return float(_rounded(value, digits, decimals)) + 0.0


def significant(value: float, digits: int = 4) -> str:
    """`0.673` where that is the whole value, but `0.7140` where digits were dropped."""
    if not math.isfinite(value):
        return "overflow"
    if value == 0:
        return "0"
    if 10**digits <= abs(value) < 1e7:
        digits = len(str(int(abs(value))))
    number = _rounded(value, digits)
    if len(number.as_tuple().digits) > digits:  # 9.9996 has become 10.000
        number = _rounded(float(number), digits)
    if abs(float(number) - value) <= 1e-15 * abs(value) and (digits < 15 or float(number) == value):
        number = _WIDE.normalize(number)
    return f"{number:f}" if -6 <= number.adjusted() < 7 else f"{number:e}".replace("e+", "e")


def last_unit(text: str) -> float:
    """The worth of a written number's last digit."""
    exponent = Decimal(text).as_tuple().exponent
    return float(f"1e{exponent}")


def unit_at(value: float, digits: int) -> float:
    """The worth of a value's last significant digit."""
    return float(f"1e{Decimal(value).adjusted() - digits + 1}")
