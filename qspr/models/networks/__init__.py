"""The JAX engine that trains the networks, and what the network families share."""
