"""Reads PDF, Office, HTML, mail and subtitle files as the text that a person would see in them.

file → `reading` → `process` → (in a child process) `parsing` → one of `formats` → `contents`
"""
