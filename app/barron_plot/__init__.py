"""Figures from the result files of barron and barron-reference."""
