from inbox import inbox
from proxy import proxy

__all__ = ["inbox", "proxy"]
