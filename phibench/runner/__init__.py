"""Running a suite's jobs, wherever the workers are, and storing each as it ends."""
