"""A model served on this machine by llama.cpp, for a user with no key."""
