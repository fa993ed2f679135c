"""Prints what delta-rs answers to a query of the Delta table t, with the cells of a row joined by |.

Usage: rows.py FOLDER SQL
"""
import sys

from deltalake import DeltaTable, QueryBuilder


def text(cell: object) -> str:
    return "null" if cell is None else str(cell)


folder, sql = sys.argv[1:]
for batch in QueryBuilder().register("t", DeltaTable(folder)).execute(sql):
    for row in zip(*(column.to_pylist() for column in batch.columns)):
        print("|".join(text(cell) for cell in row))
