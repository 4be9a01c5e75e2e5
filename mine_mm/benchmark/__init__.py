"""Comparison tables: every row of a suite on the same data, split and evaluator."""
