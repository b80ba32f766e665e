"""The kernel, and everything that replays it: runs, breakpoints and sweeps."""
