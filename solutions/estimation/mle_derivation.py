from .models import FAMILIES, model, sums_in, t

__all__ = ["FAMILIES", "model", "sums_in", "t"]
