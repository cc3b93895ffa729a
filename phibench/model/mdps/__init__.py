"""The MDP, and the forms that it is given in."""
