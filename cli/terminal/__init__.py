"""The game in a terminal. It knows the product only through the Python client."""
