"""An ordered list of rules, learned by sequential covering."""
