"""Prints the least CPU time, in seconds, that DuckDB takes on one thread for the query in the argument."""

import sys
import time
from importlib import import_module


def main() -> None:
    # Only the benchmark needs it, so the type checker must not.
    connection = import_module("duckdb").connect(config={"threads": 1})
    times: list[float] = []
    for _ in range(3):
        start = time.process_time()
        connection.execute(sys.argv[1]).fetchall()
        times.append(time.process_time() - start)
    print(min(times))


if __name__ == "__main__":
    main()
