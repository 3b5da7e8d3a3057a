"""The taggers. They share `base`, and differ in their loss."""
