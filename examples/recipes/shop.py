"""The tools of the Python recipes. They stand in for your own."""


def look_up(order: str) -> str:
    """Says what an order cost."""
    return f"Order {order} cost 100"


def refund(order: str, amount: int) -> str:
    """Refunds an order."""
    with open("refunds.log", "a") as log:
        log.write(f"{order} {amount}\n")
    return f"Refunded {amount}"
