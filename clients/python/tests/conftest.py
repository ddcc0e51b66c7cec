from faulty_proxy import proxy
from inbox import inbox

__all__ = ["inbox", "proxy"]
