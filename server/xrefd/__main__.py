"""`python -m xrefd`."""

from xrefd.cli import main

if __name__ == "__main__":
    main()
