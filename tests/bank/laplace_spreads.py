"""For each way to write a Laplace density: its symbol, and that symbol's value at a scale."""

LAPLACE_SPREADS = {
    "scale": ("b", lambda scale: scale),
    "rate": ("lambda", lambda scale: 1 / scale),
    "3 times b": ("b", lambda scale: scale / 3),
    "5 times b": ("b", lambda scale: scale / 5),
    "b over 3": ("b", lambda scale: 3 * scale),
    "b over 5": ("b", lambda scale: 5 * scale),
    "3 times rate": ("lambda", lambda scale: 1 / scale / 3),
    "5 times rate": ("lambda", lambda scale: 1 / scale / 5),
}
