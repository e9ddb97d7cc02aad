//! Questions asked of runs: comparison, divergence and search.
