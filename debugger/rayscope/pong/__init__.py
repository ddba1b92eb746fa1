"""A ball's flight as one straight line: flights, rallies and the diagnosis of logs."""
