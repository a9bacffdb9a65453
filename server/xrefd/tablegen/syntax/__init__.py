"""TableGen: bytes to a tree of plain data."""
