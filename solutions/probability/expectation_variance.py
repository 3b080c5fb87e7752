from etude.problem import Array


def mean(values: Array, chances: Array) -> float:
    # Rounding clears floating-point dust from the worked solution.
    return round(float(chances @ values), 10)


def spread_about(centre: float, values: Array, chances: Array) -> float:
    return mean((values - centre) ** 2, chances)
