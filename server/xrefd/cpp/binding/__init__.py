"""Name lookup and type inference, at query time."""
