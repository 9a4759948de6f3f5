"""Finding, decoding and masking files."""
