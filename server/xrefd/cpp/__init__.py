"""C and C++. The other languages embed it, and make names for it."""
