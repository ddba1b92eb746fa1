"""The window round the tabs: its menus, files and recovery."""
