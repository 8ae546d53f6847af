"""k nearest neighbours: exact search by a kd-tree or by blocks, voting, and the choice of k."""
