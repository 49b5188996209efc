"""Recognise work activities from worn sensors."""
