"""The working of a search for itemsets and rules."""
