"""Names that cross between C++ and GCC's own languages."""
