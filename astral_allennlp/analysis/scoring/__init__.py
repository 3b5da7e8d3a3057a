"""Precision, recall and F1, their intervals, comparisons and kinds of mistake."""
