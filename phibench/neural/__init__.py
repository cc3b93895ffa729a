"""ϕ-update with neural networks: the paper's equation (2). Imported only when it is used."""
