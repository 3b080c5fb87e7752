"""Python reads `1250,5` as two numbers, where a student may have meant one."""

import ast
import re

from etude.problem import Mark
from etude.submissions.statements import SourceStatement


def decimal_comma(statement: SourceStatement | None, size: int) -> Mark | None:
    """Return a mark if commas explain why an answer has more than the `size` numbers asked for."""
    if not (size and statement and (value := _sequence(statement))):
        return None
    commas, count = _commas_between_digits(statement), _count_entries(value)
    has_spaces = bool(re.search(r"\d\]?, ", statement.source))
    is_one_number = size == 1 and isinstance(value, ast.Tuple)
    explained = count - commas <= size if has_spaces or is_one_number else count == 2 * size
    if commas and count > size and explained:
        reason = "A comma may be a decimal mark here. Write decimals with a point."
        return Mark("unreadable", None, reason, typed=statement.source.strip())
    return None


def may_have_decimal_comma(statement: SourceStatement | None) -> bool:
    """Say whether `decimal_comma` could object, for a caller that does not know the size."""
    return bool(statement and _sequence(statement) and _commas_between_digits(statement))


def _sequence(statement: SourceStatement) -> ast.Tuple | ast.List | None:
    value = statement.node.value if isinstance(statement.node, ast.Assign | ast.AnnAssign) else None
    return value if isinstance(value, ast.Tuple | ast.List) else None


def _commas_between_digits(statement: SourceStatement) -> int:
    return len(re.findall(r"(?<=\d),(?=\d)", statement.source))


def _count_entries(node: ast.expr) -> int:
    return sum(map(_count_entries, node.elts)) if isinstance(node, ast.Tuple | ast.List) else 1
