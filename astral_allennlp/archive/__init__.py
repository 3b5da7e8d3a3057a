"""Model archives: finding, opening and writing them, and their manifest. No torch."""
