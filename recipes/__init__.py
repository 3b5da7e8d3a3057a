"""The recipes that build the shipped models. They are not part of the package.

Each model has a folder, and the files beside the folders are the steps that they share.
"""
