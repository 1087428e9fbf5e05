"""The files that apps and SDKs write beside a depth frame, so that nobody retypes their numbers."""
