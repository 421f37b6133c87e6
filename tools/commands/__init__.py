"""One module for each command of `./run`, with a `main(arguments) -> status`."""
