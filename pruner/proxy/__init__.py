"""Compaction between an agent and its model."""
