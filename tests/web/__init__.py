"""A package, so that its own site stops when its tests end."""
