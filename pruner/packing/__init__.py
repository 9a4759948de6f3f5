"""Levels of detail, the packer, and rendering."""
