"""`python -m vidlex`."""

from vidlex.cli import main

main()
