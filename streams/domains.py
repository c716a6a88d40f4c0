"""The lines of work that a worker runs."""

from streams.cleaning.domain import DOMAIN as CLEANING
from streams.transport.domain import DOMAIN as TRANSPORT

DOMAINS = (TRANSPORT, CLEANING)
