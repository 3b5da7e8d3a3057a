"""One file for each format. Its `read(data, encoding)` maps a library's output to `Contents`."""
