"""A C preprocessor that remembers where each token came from."""
