"""CUDA workspaces on Kubernetes."""
