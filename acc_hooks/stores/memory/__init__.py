"""The stores of one-fact notes: personal, named and waiting."""
