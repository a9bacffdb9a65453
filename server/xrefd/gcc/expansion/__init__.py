"""The names that GCC's generators make, worked out without running them."""
