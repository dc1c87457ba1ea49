"""Which runs the workers owe an outcome and, on PostgreSQL, their queue and notifications."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_NOTIFY = """
CREATE FUNCTION moot_run_moved() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify('moot_runs', OLD.id);
    RETURN NULL;
END $$;
CREATE TRIGGER run_moved AFTER UPDATE OF last_seq OR DELETE ON runs
    FOR EACH ROW EXECUTE FUNCTION moot_run_moved();
"""


def upgrade() -> None:
    op.add_column(
        "runs", sa.Column("queued", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("runs", sa.Column("job", sa.BigInteger))
    op.add_column("runs", sa.Column("crashes", sa.Integer, nullable=False, server_default="0"))
    op.add_column("runs", sa.Column("crash_seq", sa.Integer, nullable=False, server_default="0"))
    op.create_index("runs_queued", "runs", ["queued"])
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        from procrastinate.schema import SchemaManager

        for script in (_NOTIFY, SchemaManager.get_schema()):
            connection.exec_driver_sql(script.replace("%", "%%"))
