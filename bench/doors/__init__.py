"""Each feature through gRPC and the CLI, beside a peer or a floor. See bench/README.md."""
