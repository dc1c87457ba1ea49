"""Alembic's entry point. `moot.store.database` hands it an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
