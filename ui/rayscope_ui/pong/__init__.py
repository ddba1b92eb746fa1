"""The Pong tab."""
