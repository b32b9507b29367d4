"""`python -m converter` is the `vttgrid` command."""

from converter.cli import main

if __name__ == "__main__":
    main()
