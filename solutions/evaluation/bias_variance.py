from etude.derive import Expr, count, positive, real

mu, total = real("mu S")
sigma = positive("sigma")
n = count("n")


def predictor(weight: int, guess: int) -> Expr:
    """Return the prediction, in terms of the sum of the n training values."""
    return (total + weight * guess) / (n + weight)


# The prediction is affine in the sum, whose mean is n μ and whose variance is n σ².
def bias(prediction: Expr) -> Expr:
    return (prediction.subs(total, n * mu) - mu).factor()


def variance(prediction: Expr) -> Expr:
    return prediction.diff(total) ** 2 * n * sigma**2


def error(bias: Expr, variance: Expr) -> Expr:
    return bias**2 + variance + sigma**2


def terms(weight: int, guess: int, size: int, mean: int, sd: int) -> dict[str, Expr]:
    """Return the three terms of the expected squared error, and their sum, as exact numbers."""
    prediction = predictor(weight, guess)
    offset, spread = bias(prediction), variance(prediction)
    named = {"bias": offset**2, "variance": spread, "noise": sigma**2}
    named["error"] = error(offset, spread)
    return {name: term.subs({n: size, mu: mean, sigma: sd}) for name, term in named.items()}
