"""Durable runs, in SQLite or Postgres."""

from ..core.errors import StoreError
from .runs import Store, Summary

__all__ = ["Store", "StoreError", "Summary"]
