"""A pytest plugin that applies a plan of flakeodds to one test, which is called the subject. Start reading at plugin.py."""
