"""Real AMD machine code for a HIP source, with or without ROCm."""
