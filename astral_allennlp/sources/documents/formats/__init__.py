"""One file for each format, whose `read(data, encoding)` gives its `DocumentContents`."""
