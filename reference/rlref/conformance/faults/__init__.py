"""Known ways of getting the algorithms wrong, each as the smallest edit to a copy of the core."""
