"""Breaks a running installation in every way that a site will, and checks from outside what came of it."""
