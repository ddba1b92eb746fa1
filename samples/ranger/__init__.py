"""What `make_ranger.py` builds the sample character from. It is in metres, with Y up, and faces +Z."""
