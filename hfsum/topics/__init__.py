"""Latent Dirichlet allocation over word ids."""
