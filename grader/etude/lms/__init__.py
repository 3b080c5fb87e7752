"""The files that learning management systems give, and those that they take back."""
