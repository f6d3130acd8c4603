"""What every subject is made of: operations, stages, cases, claims and samples."""
