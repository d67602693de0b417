"""Reads `class Meta` on models, in DBWarden's vocabulary, by the names of attributes alone.

The exporter imports this package only if some model has a Meta.
"""
