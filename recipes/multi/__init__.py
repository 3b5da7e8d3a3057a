"""The recipe of the shipped model `multi`, which reads about a hundred languages."""
