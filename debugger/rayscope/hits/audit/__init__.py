"""A sweep of clips for the places where shots go wrong."""

from rayscope.hits.audit.finding import Audit, ZoneFinding
from rayscope.hits.audit.sweep import audit, audit_all_clips

__all__ = ["Audit", "ZoneFinding", "audit", "audit_all_clips"]
