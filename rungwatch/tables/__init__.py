"""The one reader and the one writer of tables, however people and spreadsheets saved them."""

from rungwatch.tables.reading import read_table
from rungwatch.tables.table import Table, column_key
from rungwatch.tables.writing import check_table_path, csv_text, write_table

__all__ = ["Table", "check_table_path", "column_key", "csv_text", "read_table", "write_table"]
