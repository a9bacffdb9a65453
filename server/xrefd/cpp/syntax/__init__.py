"""C and C++: rewrite the bytes so that they parse, keeping every offset, then read the trees."""
