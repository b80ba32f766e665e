"""Driving the Train screen as a user does."""

import csv

from driving import click, find_button, press, pump, wait_until
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def settled(window):
    wait_until(lambda: window.document.ready and window.screen_widget.board.settled)


def train_fully(window):
    click(find_button(window.screen_widget, "Full speed"))
    wait_until(lambda: window.document.at_end)
    settled(window)


def open_tab(window, title):
    board = window.screen_widget.board
    tabs, at = next(
        (tabs, at)
        for tabs in (board.pictures, board.tables)
        for at in range(tabs.count())
        if tabs.tabText(at) == title
    )
    click(tabs.tabBar(), tabs.tabBar().tabRect(at).center())
    assert tabs.currentIndex() == at
    settled(window)
    return tabs.pane


def type_into(field, text):
    """Replace a field's text. A line end presses Enter."""
    click(field)
    field.setFocus()
    press(field, "Ctrl+A")
    QTest.keyClicks(field, text.rstrip("\n"))
    if text.endswith("\n"):
        press(field, "Return")
    pump()


def rows_of(table):
    model = table.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def cell_at(table, row, column):
    return table.visualRect(table.model().index(row, column)).center()


def copied(table):
    click(table.copy_button)
    wait_until(lambda: table.copy_button.text() == "Copied")
    return list(csv.reader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
