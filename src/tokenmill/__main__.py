"""The entry point of `tokenmill` and `python -m tokenmill`."""

from tokenmill.errors import exit_on_error

with exit_on_error():  # Ctrl-C can arrive during the import
    from tokenmill.cli import main

if __name__ == "__main__":
    main()
