"""Questions about a run: why a value is what it is, how its greedy policy does, why nothing is learned."""
