"""The Redis view of cleaners and their queues: a copy of Postgres that is trusted only while it is vouched for."""
