"""The web app: pages and forms over the service."""
