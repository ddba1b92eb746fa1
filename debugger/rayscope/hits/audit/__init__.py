"""A sweep of a clip for the places where shots go wrong."""

from rayscope.hits.audit.finding import Finding, Kind
from rayscope.hits.audit.sweep import audit

__all__ = ["Finding", "Kind", "audit"]
