"""A sweep of a clip for the places where shots go wrong."""

from rayscope.hits.audit.check import ZoneFinding
from rayscope.hits.audit.sweep import Audit, audit

__all__ = ["Audit", "ZoneFinding", "audit"]
