"""A run as HTML. The web app and the self-contained export share these views."""
