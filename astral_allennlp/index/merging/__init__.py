"""Decides which mentions are of one name. Two people made one is worse than one made two."""
