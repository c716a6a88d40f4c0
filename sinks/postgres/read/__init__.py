"""What the API and the console ask of Postgres."""
