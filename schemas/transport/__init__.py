"""Records and stored rows of transport tasks."""
