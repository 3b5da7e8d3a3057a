"""A folder for each of a user's jobs, and a module for each command. Heavy imports go inside it."""
