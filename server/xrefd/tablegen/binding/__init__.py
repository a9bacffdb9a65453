"""TableGen: what each name refers to, in its own files and from C++."""
