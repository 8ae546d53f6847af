"""The loops over baskets. Arrays in, arrays out."""
