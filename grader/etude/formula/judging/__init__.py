"""Whether an answer or a derivation agrees with the key and, if not, what is wrong with it."""
