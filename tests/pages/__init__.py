"""The tests that need a browser. They are one package so that they can share it."""
