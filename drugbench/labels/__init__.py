"""Responses to cutoffs, and cutoffs to sensitive or resistant."""
