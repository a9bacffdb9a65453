"""The stored index. It is only a cache: whatever is missing or damaged is made again."""
