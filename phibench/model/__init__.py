"""The nouns: MDP, Phi, Algorithm, Schedule, Trace."""
