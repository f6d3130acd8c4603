"""All that runs in the script's own process: stand-ins, hooks and the protection of files."""
