"""What every other package builds on: the corpus, files, errors and the device."""
