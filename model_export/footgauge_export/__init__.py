"""SnowflakeNet in torch, and its conversion to ONNX."""
