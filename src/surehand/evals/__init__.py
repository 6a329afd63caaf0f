"""Measure how many tasks an agent solves, and how fast. Used through `surehand eval`."""
