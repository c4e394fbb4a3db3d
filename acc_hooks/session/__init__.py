"""What happens at each moment of an agent's session, for any host."""
