"""TableGen: a root file to the records that it makes, and their names in C++."""
