"""Reading the task, and ranking symbols for it."""
