"""Spending labels well: choosing what to label, and thresholds that hold a precision."""
