import struct
from collections import Counter, namedtuple
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from etude.sandbox import Malformed, Unsupported, pack, unpack

GOLDEN = [
    (None, "4e"),
    (True, "54"),
    (False, "46"),
    (-2, "69 01000000 fe"),
    (2**64, "69 09000000 000000000000000001"),
    (1.5, "66 000000000000f83f"),
    (2j, "63 0000000000000000 0000000000000040"),
    ("é", "73 02000000 c3a9"),
    (b"\0", "62 01000000 00"),
    ([None, ()], "6c 02000000 4e 74 00000000"),
    ({True, None}, "65 02000000 4e 54"),
    (frozenset(), "7a 00000000"),
    ({True: None, "": False}, "64 02000000 54 4e 73 00000000 46"),
    (
        np.array([[1, 2], [3, 4]], ">i2", order="F"),
        "61 02000000 6932 02000000 02000000 02000000 08000000 0100 0200 0300 0400",
    ),
    (np.array(["a"]), "61 02000000 5531 01000000 01000000 04000000 61000000"),
]

keys = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
plain = st.recursive(
    keys | st.binary() | st.complex_numbers(allow_nan=False) | st.sets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)


@pytest.mark.parametrize(("value", "text"), GOLDEN)
def test_the_stored_format_never_changes(value, text):
    assert pack(value) == bytes.fromhex(text)
    np.testing.assert_equal(unpack(bytes.fromhex(text)), value)


@settings(deadline=None, database=None, max_examples=50)
@given(plain)
def test_plain_data_comes_back_equal(value):
    assert unpack(pack(value)) == value


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "f8", "c16", "U3", "S3"])
@pytest.mark.parametrize("shape", [(3,), (0, 2), (2, 1, 2)])
def test_arrays_keep_their_dtype_and_shape_and_are_writable(dtype, shape):
    array = unpack(pack(np.ones(shape, dtype)))
    np.testing.assert_array_equal(array, np.ones(shape, dtype), strict=True)
    assert array.flags.writeable


class EqualsEverything(np.ndarray):
    def __eq__(self, other):
        return True


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.True_, True),
        (np.str_("a"), "a"),
        (np.array(3), 3),
        (Fraction(1, 4), 0.25),
        (Decimal("0.5"), 0.5),
        (range(2), [0, 1]),
        (map(abs, [-1]), [1]),
        ({1: 2}.items(), [(1, 2)]),
        (Counter("aa"), {"a": 2}),
        (namedtuple("Pair", "x y")(1, 2), (1, 2)),
        (np.array([1, None]), [1, None]),
        (np.array(["a"], dtype="T"), np.array(["a"])),
        (np.ones(2).view(EqualsEverything), np.ones(2)),
        (np.ma.array([1.0, 2.0]), np.array([1.0, 2.0])),
        (pd.Series([1.0, 2.0]), np.array([1.0, 2.0])),
        (pd.DataFrame({"a": [1], "b": [2]}), np.array([[1, 2]])),
    ],
)
def test_near_relatives_become_plain(value, expected):
    result = unpack(pack(value))
    assert type(result) is type(expected)
    np.testing.assert_equal(result, expected)


def test_other_values_are_refused():
    cycle = []
    cycle.append(cycle)
    masked = np.ma.array([1, 2], mask=[0, 1])
    dates = np.array(["2020"], "M8[ns]")
    for value in [object(), len, cycle, masked, np.ma.masked, dates, "\ud800", {range(1): 1}]:
        with pytest.raises(Unsupported):
            pack(value)


def array_bytes(dtype, shape, entries):
    def chunk(body):
        return struct.pack("<I", len(body)) + body

    axes = struct.pack(f"<{len(shape) + 1}I", len(shape), *shape)
    return b"a" + chunk(dtype) + axes + chunk(entries)


HOSTILE = {
    "nothing": b"",
    "trailing bytes": b"NN",
    "a reference": b"xN",
    "a false count": b"l\xff\xff\xff\xff",
    "deep nesting": b"l\1\0\0\0" * 5000 + b"N",
    "a list as a key": b"d\1\0\0\0l\0\0\0\0N",
    "equal hashes": b"e" + pack([n * (2**61 - 1) for n in range(500)])[1:],
    "pointers": array_bytes(b"O", (1,), bytes(8)),
    "a false shape": array_bytes(b"f8", (2,), bytes(8)),
    "endless empty rows": array_bytes(b"f8", (2**31, 0), b""),
    "a bad code point": array_bytes(b"U1", (1,), b"\xff" * 4),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_bytes_are_refused(name):
    with pytest.raises(Malformed):
        unpack(HOSTILE[name])


def test_damaged_bytes_give_plain_data_or_are_refused():
    intact = pack([value for value, _ in GOLDEN])
    for position in range(len(intact)):
        for byte in (0, 1, 97, 255):
            with suppress(Malformed):
                assert pack(unpack(intact[:position] + bytes([byte]) + intact[position + 1 :]))
