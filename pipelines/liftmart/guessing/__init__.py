"""Guessing a project's configuration from its files, for `liftmart init`."""

from liftmart.guessing.document import check_is_new, summary, write_config
from liftmart.guessing.proposal import Hints, Proposal
from liftmart.guessing.propose import propose

__all__ = ["Hints", "Proposal", "check_is_new", "propose", "summary", "write_config"]
