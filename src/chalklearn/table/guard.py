"""Keeping text in a CSV file from running as a formula when Excel opens it."""

import polars as pl

# Apostrophes already there are counted in, so that taking one off always undoes the guard.
_FORMULA = r"[\s']*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-][\d\s.,%$¥€£-]*([eE][+-]?\d+)?$"


def guarded(text: pl.Expr) -> pl.Expr:
    """An apostrophe before `=1+1`, `@x` or `+a`, but not before `-5` or a lone `-`."""
    risky = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_SIGNED_NUMBER)
    return pl.when(risky).then("'" + text).otherwise(text).name.keep()


def unguarded(text: pl.Expr) -> pl.Expr:
    """The text without our guard, or the `="007"` by which other programs protect a code."""
    return text.str.replace(rf"""^(?:'({_FORMULA})|="(\d+[Xx]?)"$)""", "${1}${2}")
