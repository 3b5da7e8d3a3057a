"""The bundled rule set `personal`: contact details, numbers, secrets, addresses and dates."""
