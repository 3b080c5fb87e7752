"""From variants and marks to text, handouts and pages."""
