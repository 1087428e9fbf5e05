"""The shape model, its completion by the network, and its fit to a scan."""
