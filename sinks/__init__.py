"""What carries records out of Kafka: Postgres, Redis and the ACS bridge."""
