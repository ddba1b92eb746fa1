"""Pictures of the window, and comparing them."""
