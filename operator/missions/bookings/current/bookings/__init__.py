"""Turns room bookings into busy spans."""
