"""Search by name, with OpenGrok's queries."""
