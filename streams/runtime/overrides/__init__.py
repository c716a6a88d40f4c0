"""Every use of a private Faust or aiokafka name. Both are pinned, and each override has a test that needs it."""
