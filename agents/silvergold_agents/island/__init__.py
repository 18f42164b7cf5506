"""The policy network on the planes, and its export to ONNX."""
