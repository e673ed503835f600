"""Runs every check, example and SQL block of the docs in a bare DuckDB, directly and attached."""

import re
import sys
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[1]

questions = [path.read_text() for path in ROOT.glob("sql/examples/*.sql")]
for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
    questions += re.findall(r"^```sql\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
checks = [path.read_text() for path in ROOT.glob("sql/checks/*.sql")]
checks = [check for check in checks if "::bignum" not in check]  # a type that DuckDB 1.1 lacks

for database in sys.argv[1:]:
    attached = duckdb.connect()
    attached.execute(f"attach '{database}' as book (read_only); use book")
    for client in (attached, duckdb.connect(database, read_only=True)):
        for question in questions:
            assert client.execute(question).fetchall(), question
        for check in checks:
            assert not client.execute(check).fetchall(), check
        client.close()
print(f"DuckDB {duckdb.__version__} answers {len(questions)} questions and passes the checks")
