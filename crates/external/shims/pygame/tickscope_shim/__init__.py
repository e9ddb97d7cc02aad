"""Makes an unchanged pygame game speak the worker protocol of docs/reference/protocol.md."""
