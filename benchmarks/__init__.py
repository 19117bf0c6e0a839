"""Speed and memory, each measured beside a target. Run them with `python -m benchmarks [NAME...]`."""
