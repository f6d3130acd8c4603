"""From comparisons and their causes to the result and its reports."""
