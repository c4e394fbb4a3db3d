"""Prompt the running agent to save a lesson. We never write a note for it."""
