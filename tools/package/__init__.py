"""The relocatable tree that `./run package` archives, and that the image holds."""
