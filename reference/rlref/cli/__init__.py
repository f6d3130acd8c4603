"""Arguments and printing, one file for each command. Slow imports wait until a command runs."""
