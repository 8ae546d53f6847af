"""Horn clauses: reading, proving, and generalising a proof."""
