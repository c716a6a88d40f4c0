"""Records and stored rows of cleaning orders."""
