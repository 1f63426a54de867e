"""The reversible transforms that frameworks share."""
