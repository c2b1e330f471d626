"""A simulated telecom company, written as the ordinary files and configuration of a project."""

from liftmart.demo.company import simulate

__all__ = ["simulate"]
