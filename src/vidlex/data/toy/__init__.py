"""The built-in data: seeded scenes, rendered to video files and described in words."""
