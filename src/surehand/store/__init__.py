"""Durable runs, in SQLite or Postgres."""

from ..support.errors import StoreError
from .runs import Store, Summary

__all__ = ["Store", "StoreError", "Summary"]
