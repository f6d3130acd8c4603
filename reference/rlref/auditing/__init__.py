"""The audit: watch a training script for a few updates, and name the estimator that it computes."""
