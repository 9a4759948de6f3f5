"""What is known of each file before any task is, and the cache that keeps it."""
