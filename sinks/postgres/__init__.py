"""The Postgres view: its tables, what writes them and what reads them."""
