"""From marks and a policy to the score that counts. All of it is pure functions."""
