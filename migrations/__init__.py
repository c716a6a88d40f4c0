"""Alembic migrations of the Postgres view."""
